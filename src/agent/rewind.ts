// Going back: to an earlier prompt, to a branch that was left, or for one file.
import { PartialRestore } from '../checkpoints/checkpoints';
import type { Entry, EntryOf } from '../conversation/entries';
import { promptTokens, usdOf } from '../model/prices';
import { guidancePart } from '../prompt/parts';
import { filesRestored } from '../prompt/wording';
import { shortPath } from '../tools/target';
import type { RewindPlan, RewindPoint, RewindRequest } from '../view/api';
import { plural } from '../view/format';
import type { Session } from './session';
import { turnIdOf } from './turn';

const NO_CHECKPOINTS = 'Checkpoints are turned off by fileCheckpointingEnabled, so no file can be restored.';

/** Newest first. */
export function rewindPoints({ thread, host }: Session): RewindPoint[] {
  const { layout, tokens } = thread.prompt;
  const frameKey = layout.blocks.findLast(({ zone }) => zone === 'frame')?.key ?? layout.head.key;
  const stable = thread.ledger.get(frameKey)?.tokens ?? 0;
  const isWarm = (key?: string) => thread.ledger.warmth(key, host.now()).state === 'warm';
  const points: RewindPoint[] = [];
  let at: { key?: string; tokens: number } = { key: frameKey, tokens: stable };
  for (const entry of thread.log.branch) {
    if (entry.type === 'fold' || entry.type === 'compaction') at = { tokens: entry.after };
    const undone = entry.type === 'undo' ? thread.log.get(entry.target) : undefined;
    if (undone && 'before' in undone) at = { tokens: undone.before };
    if (entry.type === 'request' && entry.purpose === 'step') {
      const key = entry.model === thread.choices.model ? entry.markers.at(-1)?.key : undefined;
      at = { key, tokens: promptTokens(entry.usage) + entry.usage.output };
    }
    if (entry.type !== 'prompt' || entry.queued) continue;
    const read = Math.min(at.tokens, isWarm(at.key) ? at.tokens : isWarm(frameKey) ? stable : 0);
    const prices = thread.prices(at.tokens);
    points.push({
      id: entry.id,
      text: entry.text.slice(0, 200).toWellFormed(),
      at: entry.at,
      cache: thread.ledger.warmth(at.key, host.now()).state,
      frees: Math.max(0, tokens - at.tokens),
      usd: prices && usdOf({ read, write5m: at.tokens - read }, prices),
    });
  }
  return points.reverse();
}

function promptAt({ thread }: Session, id: string): EntryOf<'prompt'> {
  const prompt = thread.log.last('prompt', (entry) => entry.id === id && !entry.queued);
  if (!prompt) throw new Error('That message is no longer in this conversation.');
  return prompt;
}

/** Files have one history, whatever branch the conversation was on: every turn and restore from `entry` on. */
function turnsSince({ thread: { log } }: Session, entry: Entry): string[] {
  return log.all.slice(log.all.indexOf(entry)).flatMap((later) => {
    if (later.type === 'prompt') return later.queued ? [] : [turnIdOf(later)];
    return later.type === 'rewind' ? (later.restore ?? []) : [];
  });
}

export async function rewindPlan(session: Session, id: string): Promise<RewindPlan> {
  const { checkpoints, project } = session.workspace;
  return project.settings.checkpoints
    ? checkpoints.plan(turnsSince(session, promptAt(session, id)))
    : { files: [], cannotUndo: [NO_CHECKPOINTS] };
}

interface Move {
  /** The entry under which the conversation goes on; the head when only files are restored. */
  to?: string | null;
  turns: string[];
  /** Asks the user about conflicts when absent. */
  overwrite?: readonly string[];
  onlyPath?: string;
}

async function move(session: Session, { to, turns, overwrite, onlyPath }: Move): Promise<void> {
  const { thread, workspace, host, asks } = session;
  const short = (path: string) => shortPath(path, workspace.cwd);
  const { files, cannotUndo } = turns.length
    ? await workspace.checkpoints.plan(turns, onlyPath)
    : { files: [], cannotUndo: [] };
  const conflicts = files.filter(({ conflict }) => conflict);
  const detail = conflicts.map(({ path, conflict }) => `${short(path)}: ${conflict ?? ''}`).join('\n');
  const agreed =
    !overwrite &&
    conflicts.length &&
    host.interactive &&
    (await asks.confirm('Restore these files too?', detail, 'Restore'));
  const forced = overwrite ?? (agreed ? conflicts.map(({ path }) => path) : []);
  const restored = files.filter(({ path, conflict }) => !conflict || forced.includes(path)).map(({ path }) => path);

  const problems = [
    ...cannotUndo,
    ...conflicts
      .filter(({ path }) => !forced.includes(path))
      .map(({ path, conflict }) => `${short(path)} was left alone: ${conflict ?? ''}`),
  ];
  const restore = restored.length
    ? await workspace.checkpoints.restore(turns, forced, host.files, onlyPath).catch((error: unknown) => {
        if (!(error instanceof PartialRestore)) throw error;
        problems.push(error.message);
        return error.id;
      })
    : undefined;

  const from = thread.log.all.at(-1)?.id ?? '';
  if (to !== undefined || restore) thread.log.append({ type: 'rewind', from, restore }, to);
  if (to === undefined && restore) session.add([guidancePart('Restored files', filesRestored(restored))]);
  if (turns.length) thread.notify('info', [`${plural(restored.length, 'file')} restored.`, ...problems].join('\n'));
}

export async function rewind(
  session: Session,
  { id, restore, overwrite }: Omit<RewindRequest, 'overwrite'> & { overwrite?: string[] },
) {
  const prompt = promptAt(session, id);
  const { checkpoints } = session.workspace.project.settings;
  const turns = restore !== 'conversation' && checkpoints ? turnsSince(session, prompt) : [];
  await move(session, { to: restore === 'files' ? undefined : prompt.parent, turns, overwrite });
  if (restore !== 'conversation' && !checkpoints) session.thread.notify('warning', NO_CHECKPOINTS);
  if (restore !== 'files') session.giveBack({ text: prompt.text, images: prompt.images ?? [] });
}

/** Takes a rewind back, and with it whatever was done to files since. */
export function returnTo(session: Session, id: string): Promise<void> {
  const entry = session.thread.log.get(id);
  if (entry?.type !== 'rewind') throw new Error('There is no rewind to take back.');
  const movedHead = entry.from !== entry.parent;
  const turns = !entry.restore ? [] : movedHead ? turnsSince(session, entry) : [entry.restore];
  return move(session, { to: movedHead ? entry.from : undefined, turns });
}

export const revertFile = (session: Session, turn: string, path: string): Promise<void> =>
  move(session, { turns: [turn], onlyPath: path });
