// Scripted calls and checks that the tests of the loop share.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Call, Reply } from '../../src/fake/types';
import type { Rig } from './agent';
import { until } from './files';

export const calling = (...calls: Call[]): Reply => ({ thinking: 'A tool will do.', calls });
export const bash = (command: string): Call => ['Bash', { command }];
export const write = (file_path: string, content = 'new\n'): Call => ['Write', { file_path, content }];
export const read = (file_path: string): Call => ['Read', { file_path }];

/** Only the header, which is all that anything checks. */
export function png(width: number, height: number, bytes = 64): Buffer {
  const data = Buffer.alloc(bytes);
  data.write('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
  data.writeUInt32BE(width, 16);
  data.writeUInt32BE(height, 20);
  return data;
}

export const imageOf = (bytes: Buffer) =>
  ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data: bytes.toString('base64') } }) as const;

/** A process that is dead but not yet reaped does not count. */
export const isRunning = (pid: number): boolean =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout);

/** Starts a child, writes its id to the file `pid`, and waits for it. */
export const LINGERING = bash('sleep 100 & echo $! > pid.tmp; mv pid.tmp pid; wait');

export async function lingeringIn(folder: string): Promise<number> {
  await until(() => existsSync(join(folder, 'pid')), 'the command to start');
  return Number(readFileSync(join(folder, 'pid'), 'utf8'));
}

/** The next message is answered, and the API has refused `rejections` requests in all. */
export async function goesOn(rig: Rig, rejections = 0) {
  const errors = rig.errors().length;
  rig.api.reply('Going on.');
  await rig.agent.send('Go on.');
  assert.deepEqual(rig.errors().slice(errors), []);
  assert.deepEqual(rig.logged('reply').at(-1)?.content, [{ type: 'text', text: 'Going on.' }]);
  assert.equal(rig.api.rejections.length, rejections, rig.api.rejections.join('\n'));
  assert.equal(rig.agent.state().activity.state, 'idle');
}

/** Whole numbers below a bound, the same for the same seed. */
export function seeded(seed: number) {
  return (below: number) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * below);
  };
}
