// The state of one file, and how to read it from and put it on the disk.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { chmod, lstat, mkdir, readFile, readlink, rm, rmdir, symlink, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { codeOf } from '../system/errors';
import { replaceFile } from '../system/files';
import { realEntry } from './paths';

export const MAX_FILE_BYTES = 10 * 1024 * 1024;

/**
 * Null stands for no file. `id` is git's name for the content. An `opaque` file is too large or cannot be read:
 * no copy exists, and its `id` only tells whether it has changed.
 */
export const Version = z
  .object({ type: z.enum(['file', 'link', 'opaque']), id: z.string(), mode: z.number() })
  .nullable();
export type Version = z.infer<typeof Version>;

export interface Content {
  version: Version;
  bytes?: Uint8Array;
  /** The bytes are an editor's and differ from the disk's. */
  unsaved?: boolean;
}

/** Gives a file as the user sees it, unsaved changes included. */
export type ReadBuffer = (path: string) => Promise<Uint8Array>;

export const blobId = (bytes: Uint8Array): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');

export const sameVersion = (a: Version, b: Version): boolean =>
  a?.type === b?.type && a?.id === b?.id && a?.mode === b?.mode;

export const permissionsOf = (stats: Stats): number => stats.mode & 0o7777;

export const opaqueVersion = (stats: Stats): Version => ({
  type: 'opaque',
  id: `${stats.size}@${stats.mtimeMs}`,
  mode: 0,
});

export async function statOf(path: string): Promise<Stats | undefined> {
  try {
    return await lstat(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** If one of a real path's folders has since become a link, what lies there now is some other file. */
const isDiverted = (path: string): boolean => realEntry(path) !== path;

export async function readContent(path: string, readBuffer?: ReadBuffer): Promise<Content> {
  const stats = await statOf(path);
  if (!stats || stats.isDirectory() || isDiverted(path)) return { version: null };
  if (stats.isSymbolicLink()) {
    const bytes = await readlink(path, 'buffer');
    return { version: { type: 'link', id: blobId(bytes), mode: 0 }, bytes };
  }
  const saved = stats.isFile() && stats.size <= MAX_FILE_BYTES && (await readFile(path).catch(() => undefined));
  if (!saved) return { version: opaqueVersion(stats) };
  const bytes = (await readBuffer?.(path)) ?? saved;
  return {
    version: { type: 'file', id: blobId(bytes), mode: permissionsOf(stats) },
    bytes,
    unsaved: !saved.equals(bytes),
  };
}

/** Replaces whatever is at `path` in one step, so that a kill leaves the old file or the new one. */
export async function putFile(path: string, version: NonNullable<Version>, bytes: Uint8Array): Promise<void> {
  if (isDiverted(path)) throw new Error('one of its folders is now a link');
  await mkdir(dirname(path), { recursive: true });
  if ((await statOf(path))?.isDirectory()) await rmdir(path);
  await replaceFile(path, async (draft) => {
    if (version.type === 'link') return symlink(Buffer.from(bytes), draft);
    await writeFile(draft, bytes, { flag: 'wx', mode: 0o600 });
    await chmod(draft, version.mode);
  });
}

/** Removes a file, and the folders made at or after `since` that this leaves empty. */
export async function removeFile(path: string, since: number, keep: readonly string[]): Promise<void> {
  await rm(path, { force: true });
  try {
    for (let folder = dirname(path); !keep.includes(folder); folder = dirname(folder)) {
      if ((await lstat(folder)).birthtimeMs < since) return;
      await rmdir(folder);
    }
  } catch {
    // The folder holds something else.
  }
}
