// From a turn's journal and the files as they are now to what the turn changed.
import { dirname } from 'node:path';
import { messageOf } from '../system/errors';
import { type Change, type Event, HEARTBEAT_MS, type Outcome, type Snapshot, type TurnRecord } from './records';
import type { Difference, Shadow } from './shadow';
import { readContent, sameVersion, statOf } from './versions';

/** File times come from a coarser clock than `Date.now`. */
export const CLOCK_SLACK_MS = 20;

const ofType = <T extends Event['type']>(events: readonly Event[], type: T) =>
  events.filter((event): event is Extract<Event, { type: T }> => event.type === type);

/** For a file that is gone, when its folder last changed. */
async function changedAt(path: string): Promise<number> {
  return (await statOf(path))?.ctimeMs ?? (dirname(path) === path ? 0 : changedAt(dirname(path)));
}

async function changedSince(base: Snapshot, shadow: Shadow, record: TurnRecord): Promise<Difference[]> {
  const differences = await shadow.differences(base, await shadow.snapshot());
  const needed = differences.flatMap(({ before }) => (before && before.type !== 'opaque' ? before.id : []));
  await shadow.copyOut(needed, record.dir);
  return differences;
}

/** `stoppedAt` is the last sign of life of a turn that never ended. Never rejects. */
export async function outcomeOf(
  { events, stoppedAt }: { events: readonly Event[]; stoppedAt?: number },
  record: TurnRecord,
  shadowOf: (root: string) => Shadow,
): Promise<Outcome> {
  const gaps = ofType(events, 'gap').map(({ text }) => text);
  const changes = new Map<string, Change>();
  const [base] = ofType(events, 'base');

  for (const snapshot of base?.snapshots ?? []) {
    try {
      for (const change of await changedSince(snapshot, shadowOf(snapshot.root), record))
        changes.set(change.path, change);
    } catch (error) {
      gaps.push(`What commands changed in ${snapshot.root} was not recorded: ${messageOf(error)}.`);
    }
  }

  const edits = ofType(events, 'edit');
  const editedFirst = new Set(base ? events.slice(0, events.indexOf(base)) : events);
  for (const edit of edits) {
    const { path } = edit;
    // A snapshot may have caught an early edit and never sees a buffer, but it alone predates the commands.
    const byCommand = editedFirst.has(edit) || edit.unsaved ? undefined : changes.get(path);
    try {
      changes.set(path, byCommand ?? { path, before: edit.before, after: (await readContent(path)).version });
    } catch (error) {
      gaps.push(`The change to ${path} was not recorded: ${messageOf(error)}.`);
    }
  }

  const edited = new Set(edits.map(({ path }) => path));
  const saved = new Set(ofType(events, 'userSaved').map(({ path }) => path));
  const conflictOf = async ({ path, after }: Change): Promise<string | undefined> => {
    if (saved.has(path)) return 'You saved it during the turn';
    const at = await changedAt(path).catch(() => 0);
    if (stoppedAt !== undefined && at > stoppedAt + 2 * HEARTBEAT_MS)
      return 'It changed after the turn was interrupted';
    const whileIdle = base && after && !edited.has(path) && at > base.takenAt && at < base.at - CLOCK_SLACK_MS;
    return whileIdle ? 'It changed before the agent ran any command' : undefined;
  };
  const real = [...changes.values()].filter(({ before, after }) => !sameVersion(before, after));
  for (const change of real) change.conflict = await conflictOf(change);

  return {
    startedAt: ofType(events, 'start')[0]?.at ?? 0,
    changes: real.sort((a, b) => (a.path < b.path ? -1 : 1)),
    commands: ofType(events, 'command').map(({ command }) => command),
    ignored: base?.snapshots.flatMap(({ ignored }) => ignored) ?? [],
    gaps,
  };
}
