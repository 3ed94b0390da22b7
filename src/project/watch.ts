// Watches exactly what loading looked at, found or not: each folder on the way is watched alone, for the names that matter.
// An event is only a hint to compare stamps, so bursts, atomic saves and changes made while arming all come out right.
import { lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { stampOf } from './disk';
import type { Project } from './types';

/** Longer than the 50 ms within which chokidar drops a file's second change. */
const SETTLE_MS = 80;
/** For when the system refuses a watch, as it does once its limit of them is reached. */
const POLL_MS = 700;
const EVERY_NAME = '*';

interface Folder {
  /** Tells a folder from one made later under the same name. */
  identity: string;
  /** In lower case, since the file system may ignore case. */
  names: Set<string>;
}

/** The real folders whose entries decide where `paths` lead, through every link, as far as they exist. */
function foldersFor(paths: Iterable<string>, listed: Iterable<string>): Map<string, Folder> {
  const folders = new Map<string, Folder>();
  const reached = new Map<string, { dir: string; identity: string } | undefined>();
  const want = (dir: string, name: string) => {
    const real = follow(dir);
    if (!real) return undefined;
    const folder = folders.get(real.dir) ?? { identity: real.identity, names: new Set() };
    folder.names.add(name.toLowerCase());
    folders.set(real.dir, folder);
    return join(real.dir, name);
  };
  const step = (path: string) => {
    const entry = dirname(path) === path ? path : want(dirname(path), basename(path));
    const stats = entry && lstatSync(entry, { throwIfNoEntry: false });
    if (!entry || !stats) return undefined;
    if (stats.isSymbolicLink()) return follow(resolve(dirname(entry), readlinkSync(entry)));
    return stats.isDirectory() ? { dir: entry, identity: `${stats.ino} ${stats.birthtimeMs}` } : undefined;
  };
  function follow(path: string): ReturnType<typeof reached.get> {
    if (reached.has(path)) return reached.get(path);
    // Set first, so that a loop of links ends here.
    reached.set(path, undefined);
    try {
      reached.set(path, step(path));
    } catch {
      // What cannot be reached cannot be read either; the folder above it is watched.
    }
    return reached.get(path);
  }
  for (const path of paths) follow(path);
  for (const dir of listed) want(dir, EVERY_NAME);
  return folders;
}

export interface ProjectWatcher {
  /** `lazy` holds the paths of the scoped and nested files that the model has. */
  update(project: Project, lazy: readonly string[]): void;
  close(): Promise<void>;
}

class Watcher implements ProjectWatcher {
  #project: Project | undefined;
  #stamps = new Map<string, string>();
  #listed: string[] = [];
  /** By a key that holds all that a watcher was set up with. */
  readonly #watchers = new Map<string, FSWatcher>();
  #timer: NodeJS.Timeout | undefined;
  #polling = false;
  #closed = false;

  constructor(private readonly onChange: () => void) {}

  update(project: Project, lazy: readonly string[]): void {
    if (this.#closed) return;
    const { catalog } = project;
    const nested = lazy.filter((path) => !catalog.disk.stamps.has(path)).flatMap((path) => catalog.nestedAbove(path));
    const disks = [catalog.disk, ...new Set(nested.map(({ disk }) => disk))];
    const stamps = new Map(disks.flatMap((disk) => [...disk.stamps]));
    for (const path of lazy) if (!stamps.has(path)) stamps.set(path, stampOf(path));
    // What was already announced for this project is not announced again.
    if (project === this.#project)
      for (const [path, stamp] of this.#stamps) if (stamps.has(path)) stamps.set(path, stamp);
    [this.#project, this.#stamps, this.#listed] = [project, stamps, disks.flatMap((disk) => [...disk.listed])];
    this.#arm();
    this.#hint();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    await Promise.allSettled([...this.#watchers.values()].map((watcher) => watcher.close()));
  }

  #arm(): void {
    const outdated = new Map(this.#watchers);
    for (const [dir, { identity, names }] of foldersFor(this.#stamps.keys(), this.#listed)) {
      const key = JSON.stringify([dir, identity, names.has(EVERY_NAME) || [...names].sort()]);
      if (!outdated.delete(key)) this.#watchers.set(key, this.#watchFolder(dir, names));
    }
    for (const [key, watcher] of outdated) {
      this.#watchers.delete(key);
      watcher.close().catch(() => undefined);
    }
  }

  #watchFolder(dir: string, names: Set<string>): FSWatcher {
    const ignored = (path: string) =>
      resolve(path) !== dir && !names.has(EVERY_NAME) && !names.has(basename(path).toLowerCase());
    const options = {
      depth: 0,
      followSymlinks: false,
      atomic: false,
      ignoreInitial: true,
      ignorePermissionErrors: true,
    };
    return watch(dir, { ...options, ignored })
      .on('all', () => this.#hint())
      .on('ready', () => this.#hint())
      .on('error', () => {
        this.#polling = true;
        this.#hint();
      });
  }

  #hint(delay = SETTLE_MS): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => this.#check(), delay);
  }

  #check(): void {
    this.#timer = undefined;
    // A new folder on the way to a file changes no stamp, but has to be watched from now on.
    this.#arm();
    const before = this.#stamps;
    this.#stamps = new Map([...before.keys()].map((path) => [path, stampOf(path)]));
    if (this.#polling) this.#hint(POLL_MS);
    if ([...before].some(([path, stamp]) => this.#stamps.get(path) !== stamp)) this.onChange();
  }
}

/** Calls `onChange` when loading again might give another result. The caller then reloads, and calls `update`. */
export function watchProject(project: Project, onChange: () => void): ProjectWatcher {
  const watcher = new Watcher(onChange);
  watcher.update(project, []);
  return watcher;
}
