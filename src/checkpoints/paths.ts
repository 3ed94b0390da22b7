// Records hold real paths, so that one file has one name. Callers get the spelling of their own roots back.
import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { codeOf } from '../system/errors';

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const isGitData = (path: string): boolean => path.split(sep).some((part) => part.toLowerCase() === '.git');

/** Where a write to `path` would land, even if neither the file nor its folders exist yet. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (dirname(path) === path) return path;
    const entry = realEntry(path);
    if (codeOf(error) !== 'ENOENT') return entry;
    try {
      return realPath(resolve(dirname(entry), readlinkSync(entry)));
    } catch {
      return entry; // Missing, and not a dangling link either.
    }
  }
}

/** Like `realPath`, but a link names itself and not its target. */
export const realEntry = (path: string): string => join(realPath(dirname(path)), basename(path));

export class Roots {
  readonly real: string[];

  constructor(private readonly given: readonly string[]) {
    this.real = given.map(realPath);
  }

  spell(path: string): string {
    for (const [index, root] of this.real.entries()) {
      if (isWithin(root, path)) return join(this.given[index] ?? root, relative(root, path));
    }
    return path;
  }

  /** For messages. */
  short(path: string): string {
    const [first] = this.real;
    return first !== undefined && isWithin(first, path) ? relative(first, path) : path;
  }
}
