// Where Claude Code keeps things, and path arithmetic in the style of the place's platform. Pure.
import { type PlatformPath, posix, win32 } from 'node:path';
import type { Place } from './types';

type Platform = Pick<Place, 'platform'>;

export const pathsOf = ({ platform }: Platform): PlatformPath => (platform === 'win32' ? win32 : posix);

export const cwdOf = (place: Place): string => place.roots[0] ?? place.home;

/** `path` made absolute, from `base` or, after `~/`, from the home folder. */
export const resolveFrom = (place: Place, base: string, path: string): string =>
  /^~([/\\]|$)/.test(path) ? pathsOf(place).join(place.home, path.slice(1)) : pathsOf(place).resolve(base, path);

export const configDir = (place: Place): string =>
  resolveFrom(place, cwdOf(place), place.env.CLAUDE_CONFIG_DIR || '~/.claude');

export function managedDir(place: Place): string {
  if (place.managedDir) return place.managedDir;
  if (place.platform === 'win32') return 'C:\\Program Files\\ClaudeCode';
  return place.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
}

/** The way from `folder` to `path` with forward slashes, or undefined when `path` lies outside it. */
export function within(place: Platform, folder: string, path: string): string | undefined {
  const paths = pathsOf(place);
  const way = paths.relative(folder, path).replaceAll(paths.sep, '/');
  return way === '..' || way.startsWith('../') || paths.isAbsolute(way) ? undefined : way;
}

export const isInside = (place: Platform, folder: string, path: string): boolean =>
  within(place, folder, path) !== undefined;

export const samePath = (place: Platform, a: string, b: string): boolean => within(place, a, b) === '';

/** Every folder from the file system's root down to `folder` itself. */
export function lineage(place: Platform, folder: string): string[] {
  const parent = pathsOf(place).dirname(folder);
  return parent === folder ? [folder] : [...lineage(place, parent), folder];
}
