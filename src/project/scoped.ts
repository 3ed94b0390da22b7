// Which instructions a file calls for.
import { pathsOf, within } from '../system/paths';
import type { Unit } from './folders';
import { cwdOf } from './paths';
import { type Candidates, candidatesOf, matchingPattern } from './patterns';
import type { Activation, Place, Project } from './types';

/**
 * The paths that the patterns of a rule in `folder` are tried on; none for a file outside its reach.
 * A rule above or below the root may be written from either place, so both are tried.
 */
export function pathsToMatch(place: Place, folder: string | undefined, root: string | undefined, file: string) {
  const fromFolder = folder === undefined ? undefined : within(place, folder, file);
  if (folder !== undefined && fromFolder === undefined) return [];
  const ways = new Set([fromFolder, root === undefined ? undefined : within(place, root, file)]);
  return [...ways].flatMap((way) => way ?? []);
}

/** Scoped rules, nested instructions and those of another root, each once and never one of the start sources. */
export function activationsFor({ place, catalog }: Project, file: string): Activation[] {
  const absolute = pathsOf(place).resolve(cwdOf(place), file);
  const { root, path = absolute } = catalog.locate(absolute) ?? {};
  const byFolder = new Map<string | undefined, Candidates>();
  const patternOf = ({ folder, patterns, label }: Unit) => {
    const candidates = byFolder.get(folder) ?? candidatesOf(pathsToMatch(place, folder, root, path));
    byFolder.set(folder, candidates);
    if (patterns) return matchingPattern(patterns, candidates);
    return candidates.paths.length > 0 ? label : undefined;
  };
  const activations = new Map<string, Activation>();
  for (const unit of [...catalog.units, ...catalog.nestedAbove(path).flatMap(({ units }) => units)]) {
    const pattern = patternOf(unit);
    if (pattern === undefined) continue;
    for (const [identity, source] of catalog.lazySources(unit)) {
      if (!activations.has(identity)) activations.set(identity, { source, pattern, file });
    }
  }
  return [...activations.values()];
}
