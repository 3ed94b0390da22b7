import assert from 'node:assert/strict';
import type { Reply } from '../../src/fake/types';
import { type Setup, startAgent } from './agent';

export const source = (name: string, lines = 150) =>
  Array.from({ length: lines }, (_, i) => `export const ${name}${i} = compute(${i}, "some ordinary text");`).join('\n');

/** A conversation of one turn: `reads` steps that each read a file, and one that answers. */
export async function worked(setup: Setup = {}, reads = 3) {
  const names = Array.from({ length: reads }, (_, i) => `f${i}.ts`);
  const files = {
    'CLAUDE.md': source('rule', 40),
    ...Object.fromEntries(names.map((name, i) => [name, source(`v${i}_`)])),
  };
  const rig = await startAgent({ ...setup, files: { ...files, ...setup.files } });
  const steps = names.map((name): Reply => ({ thinking: 'Look.', calls: [['Read', { file_path: rig.path(name) }]] }));
  rig.api.reply(...steps, 'Read.');
  await rig.agent.send('Read the files.');
  return rig;
}

export const near = (actual: number, expected: number, share: number) =>
  assert.ok(Math.abs(actual - expected) <= share * expected, `${actual} is not within ${share * 100}% of ${expected}`);
