// Finds what in a folder differs from an index, at a cost in Node that follows the number of differences.
import { accessSync, constants, lstatSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { inSlices } from '../system/slices';
import type { Git } from './git';
import { isWithin } from './paths';
import { blobId, MAX_FILE_BYTES, opaqueVersion, permissionsOf, type Version } from './versions';

/** Git enters a nested repository only if the index has an entry inside it, so each gets this imaginary one. */
export const DOORSTOP = '.strata-nested-repository';
const EMPTY_BLOB = blobId(new Uint8Array());

/** Names are relative to the root, with forward slashes. */
export interface Scan {
  changed: { name: string; size: number; mode: number; isLink: boolean }[];
  gone: string[];
  opaque: Record<string, Version>;
  /** Ignored folders, which are never entered. Ignored files outside them, such as `.env`, count like any other. */
  ignored: string[];
}

export const removal = (name: string): string => `0 ${EMPTY_BLOB}\t${name}`;

async function untracked(git: Git, entered = new Set<string>()): Promise<{ files: string[]; ignored: string[] }> {
  const status = await git(['status', '--porcelain', '-z', '-uall', '--ignored=matching', '--no-renames']);
  const files: string[] = [];
  const ignored: string[] = [];
  const nested: string[] = [];
  await inSlices(`\0${status}`.matchAll(/\0([?!])\1 ([^\0]+)/g), ([, mark, name = '']) => {
    if (!name.endsWith('/')) files.push(name);
    else if (mark === '!' || entered.has(name)) ignored.push(name);
    else nested.push(name);
  });
  if (nested.length === 0) return { files, ignored };
  await git(
    ['update-index', '--replace', '-z', '--index-info'],
    nested.map((name) => `100644 ${EMPTY_BLOB}\t${name}${DOORSTOP}`),
  );
  return untracked(git, new Set([...entered, ...nested]));
}

function inspect(path: string): { stats: Stats; storable: boolean } | undefined {
  let stats: Stats | undefined;
  try {
    stats = lstatSync(path);
    if (stats.isSymbolicLink()) return { stats, storable: true };
    if (!stats.isFile()) return undefined;
    accessSync(path, constants.R_OK);
    return { stats, storable: stats.size <= MAX_FILE_BYTES };
  } catch {
    return stats && { stats, storable: false };
  }
}

export async function scan(git: Git, root: string, exclude: readonly string[]): Promise<Scan> {
  // diff-files goes by timestamps, so unlike status it also sees a change of permissions.
  const [tracked, { files, ignored }] = await Promise.all([git(['diff-files', '--name-status', '-z']), untracked(git)]);
  const found: Scan = { changed: [], gone: [], opaque: {}, ignored };
  const indexed = new Set<string>();
  await inSlices(tracked.matchAll(/(\w)\0([^\0]+)\0/g), ([, status, name = '']) => {
    if (status !== 'D') indexed.add(name);
    else if (!name.endsWith(DOORSTOP)) found.gone.push(name);
  });

  await inSlices([...indexed, ...files], (name) => {
    const path = join(root, name);
    if (exclude.some((folder) => isWithin(folder, path))) return;
    const file = inspect(path);
    if (file?.storable) {
      const { stats } = file;
      found.changed.push({ name, size: stats.size, mode: permissionsOf(stats), isLink: stats.isSymbolicLink() });
    } else {
      if (file) found.opaque[name] = opaqueVersion(file.stats);
      if (indexed.has(name)) found.gone.push(name);
    }
  });
  return found;
}
