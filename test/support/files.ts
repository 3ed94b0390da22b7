import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export type Tree = Record<string, string | Uint8Array | { symlink: string }>;

export function writeTree(root: string, tree: Tree) {
  for (const [name, content] of Object.entries(tree)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'object' && 'symlink' in content) symlinkSync(content.symlink, path);
    else writeFileSync(path, content);
  }
}

/** A new folder holding `tree`. It is removed when the test run ends. */
export function scratchDir(tree: Tree = {}) {
  const root = mkdtempSync(join(tmpdir(), 'dir-'));
  writeTree(root, tree);
  return root;
}

/** Waits until `check` gives something truthy, and returns it. */
export async function until<T>(check: () => T | Promise<T>, what = String(check)) {
  for (let tries = 0; tries < 1500; tries++) {
    const value = await check();
    if (value) return value;
    await setTimeout(20);
  }
  throw new Error(`Gave up waiting for ${what}`);
}
