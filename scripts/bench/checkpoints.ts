// What checkpoints add to a turn, in a small workspace and in one of 100,000 files.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { Checkpoints } from '../../src/checkpoints/checkpoints';
import { median, timed } from './support/measure';

const SIZES = [100, 100_000];
const TURNS = 7;
/** A short first reply from a real model. */
const REPLY_MS = 1500;

async function measure(scratch: string, size: number): Promise<Map<string, number[]>> {
  const root = join(scratch, 'workspace');
  const fileAt = (n: number) => join(root, `d${Math.floor(n / 100)}`, `f${n}.ts`);
  for (let n = 0; n < size; n++) {
    if (n % 100 === 0) mkdirSync(join(fileAt(n), '..'), { recursive: true });
    writeFileSync(fileAt(n), `export const value${n} = ${n};\n`.repeat(10));
  }
  const samples = new Map<string, number[]>();
  const time = async (row: string, work: () => Promise<unknown>) => {
    const ms = await timed(work);
    samples.set(row, [...(samples.get(row) ?? []), ms]);
  };
  const launch = { cwd: root, env: { PATH: process.env.PATH }, platform: process.platform };
  const checkpoints = new Checkpoints({ roots: [root], dir: join(scratch, 'store'), launch });
  const stalls = monitorEventLoopDelay({ resolution: 1 });
  stalls.enable();

  await time('First snapshot ever, in the background', async () => {
    const turn = checkpoints.begin('first');
    await time('A command at the very start of it', () => turn.beforeCommand('make'));
    await turn.end();
    await checkpoints.idle();
  });
  for (let n = 0; n < TURNS; n++) {
    const turn = checkpoints.begin(`turn ${n}`);
    await setTimeout(REPLY_MS);
    await time('Before an edit', () => turn.beforeEdit(fileAt(n)));
    await writeFile(fileAt(n), 'edited');
    await time("Before a turn's first command, after a 1.5 s reply", () => turn.beforeCommand('make'));
    await time('Before a later command', () => turn.beforeCommand('make'));
    await writeFile(fileAt(n + TURNS), 'changed by a command');
    await time('End of a turn with commands', () => turn.end());
    await time('Restoring its two files', () =>
      checkpoints.restore([`turn ${n}`], [], { read: readFile, write: writeFile }),
    );
  }
  for (let n = 0; n < TURNS; n++) {
    const turn = checkpoints.begin(`instant ${n}`);
    await time("Before a turn's first command, after an instant reply", () => turn.beforeCommand('make'));
    await turn.end();
  }
  const turn = checkpoints.begin('edits');
  await turn.beforeEdit(fileAt(0));
  await time('End of a turn with edits only', () => turn.end());
  await checkpoints.idle();
  stalls.disable();
  return samples.set('Longest stall of the event loop', [stalls.max / 1e6]);
}

async function main(): Promise<void> {
  const columns: Map<string, number[]>[] = [];
  for (const size of SIZES) {
    const scratch = mkdtempSync(join(tmpdir(), 'strata-bench-'));
    try {
      columns.push(await measure(scratch, size));
    } finally {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    }
  }
  console.log(
    `| Checkpoints, median ms | ${SIZES.map((size) => `${size.toLocaleString('en')} files`).join(' | ')} |\n|---|--:|--:|`,
  );
  for (const row of columns[0]?.keys() ?? []) {
    console.log(`| ${row} | ${columns.map((column) => median(column.get(row) ?? []).toFixed(1)).join(' | ')} |`);
  }
}

void main();
