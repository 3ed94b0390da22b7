// Looking at files that may not be there, and replacing one in a single step.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { codeOf } from './errors';

/** Undefined if the path cannot be reached, for whatever reason. */
export const statsOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** Undefined if there is no such file. Any other failure is passed on. */
export const unlessMissing = <T>(attempt: Promise<T>): Promise<T | undefined> =>
  attempt.catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });

/** The name is the same each time, so that what a kill left behind can be found and removed. */
export const draftOf = (path: string): string =>
  join(dirname(path), `.strata-${createHash('sha1').update(basename(path)).digest('hex').slice(0, 12)}`);

/** `make` creates the new file beside the old, so that a kill leaves one or the other. A link at `path` is replaced too. */
export async function replaceFile(path: string, make: (draft: string) => Promise<void>): Promise<void> {
  const draft = draftOf(path);
  await rm(draft, { force: true });
  try {
    await make(draft);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

/** With its links resolved, or as it is if it cannot be reached. */
export const resolvedPath = (path: string): Promise<string> => realpath(path).catch(() => path);
