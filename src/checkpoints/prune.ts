// Keeps the storage bounded: the oldest turns go first.
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { TurnRecord } from './records';
import { statOf } from './versions';

export interface Limits {
  turns: number;
  /** For the turns together, and again for the old versions that pile up beside each root's snapshot. */
  bytes: number;
  days: number;
}

export const LIMITS: Limits = { turns: 1000, bytes: 256 * 1024 * 1024, days: 30 };

const remove = (dir: string) => rm(dir, { recursive: true, force: true });

/** Newest first. */
async function foldersIn(parent: string): Promise<{ dir: string; days: number }[]> {
  const folders = [];
  for (const name of await readdir(parent).catch(() => [])) {
    const dir = join(parent, name);
    const stats = await statOf(dir);
    if (stats) folders.push({ dir, days: (Date.now() - stats.mtimeMs) / 86_400_000 });
  }
  return folders.sort((a, b) => a.days - b.days);
}

export async function unendedTurns(parent: string): Promise<TurnRecord[]> {
  const unended = [];
  for (const { dir } of await foldersIn(parent)) {
    const record = new TurnRecord(dir);
    if (!(await record.hasEnded()) && (await record.journal())) unended.push(record);
  }
  return unended;
}

/** Turns that are running and the last one that ended are kept whatever their size. */
export async function pruneTurns(parent: string, limits: Limits): Promise<void> {
  let turns = 0;
  let bytes = 0;
  for (const { dir, days } of await foldersIn(parent)) {
    const record = new TurnRecord(dir);
    if (days > limits.days) {
      await remove(dir);
    } else if (await record.hasEnded()) {
      turns++;
      bytes += await record.size();
      if (turns > 1 && (turns > limits.turns || bytes > limits.bytes)) await remove(dir);
    }
  }
}

/** Removes the snapshots of roots that are no longer opened, and those whose removal was interrupted. */
export async function pruneShadows(parent: string, limits: Limits): Promise<void> {
  for (const { dir, days } of await foldersIn(parent)) {
    if (days > limits.days || dir.endsWith('.old')) await remove(dir);
  }
}
