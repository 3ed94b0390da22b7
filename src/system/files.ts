// Looking at files that may not be there.
import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { codeOf } from './errors';

/** Undefined if the path cannot be reached, for whatever reason. */
export const statsOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

/** Undefined if there is no such file. Any other failure is passed on. */
export const unlessMissing = <T>(attempt: Promise<T>): Promise<T | undefined> =>
  attempt.catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
