// Compaction from start to end. Until its one entry is appended, nothing has changed.
import { carriedOver, filesInUse } from '../context/compact';
import { cutKeeping, KEPT_STEPS } from '../context/fold';
import { referencesIn, resultsOf } from '../conversation/context';
import type { EntryData, Frame } from '../conversation/entries';
import { RequestFailed } from '../model/failures';
import { toolsOf } from '../prompt/layout';
import { hookPart } from '../prompt/parts';
import { summaryBlock, summaryRequest } from '../prompt/wording';
import { plural } from '../view/format';
import { rulesFor } from './additions';
import { inToolTurn } from './folding';
import { runHook } from './hooks';
import type { Session } from './session';
import { culpritIn } from './sizes';
import { summarise } from './summaries';
import type { Thread } from './thread';

type CompactionData = Extract<EntryData, { type: 'compaction' }>;

/** What a summary is expected to take. */
export const SUMMARY_TOKENS = 3000;

/** A compaction that ends this close to its trigger would only be followed by the next. */
const ROOM = 0.85;

export function compactionSize({ host, workspace, thread }: Session): number {
  const { window } = thread.prompt.can;
  // Claude Code's two settings can only bring it earlier.
  const { autoCompactWindow = window, autoCompactPercent = 100 } = workspace.project.settings;
  const sizes = [window * host.options().compactAtPercent, Math.min(window, autoCompactWindow) * autoCompactPercent];
  return Math.floor(Math.min(...sizes) / 100);
}

export const autoCompactAt = (session: Session): number | undefined =>
  session.workspace.project.settings.autoCompact ? compactionSize(session) : undefined;

/** A tool that the history refers to has to stay declared, even if its server has gone. */
function nextFrame(session: Session): Frame {
  const { context, can } = session.thread.prompt;
  const frame = session.draftFrame();
  const loaded = new Set(referencesIn(resultsOf(context.messages)));
  const declared = new Set(frame.tools.map(({ name }) => name));
  const gone = toolsOf(context, context.frame ?? frame, can).filter(
    ({ name }) => loaded.has(name) && !declared.has(name),
  );
  return gone.length ? { ...frame, tools: [...frame.tools, ...gone] } : frame;
}

/** The compaction that keeps the last `steps` steps, or undefined if nothing is older than those. */
function draft(session: Session, steps: number, reason: string) {
  const { thread, workspace } = session;
  const { context, can, tokens } = thread.prompt;
  const cut = cutKeeping(context, steps);
  if (!cut) return undefined;
  const tokensOf = (text: string) => thread.estimator.text(text);
  const { keepFrom, messages, files, carried, shortened } = carriedOver(context, cut, {
    cwd: workspace.cwd,
    window: can.window,
    tokensOf,
  });
  const frame = nextFrame(session);
  const rules = rulesFor(workspace, filesInUse(context, cut), frame.parts);
  const withSummary = (summary: string) => {
    const text = summaryBlock(summary, messages, files);
    const data: CompactionData = {
      type: 'compaction',
      frame,
      keepFrom,
      summary,
      text,
      carried: [...rules, ...carried],
      reason,
      before: tokens,
      after: 0,
    };
    const prompt = thread.promptWith(data);
    return { data: { ...data, after: prompt.tokens }, prompt };
  };
  return { withSummary, shortened, floor: withSummary('').prompt };
}

/** How many recent steps to keep, in order of preference: fewer only where more would leave no room. */
export const KEEP = {
  usual: [KEPT_STEPS, 3, 1, 0],
  /** The model should get to see the result that it has just asked for. */
  midTurn: [KEPT_STEPS, 3, 1],
  none: [0],
};

/** Someone who asks to compact a history of a few steps wants those steps gone. */
export const keepOnRequest = ({ context }: Thread): number[] =>
  cutKeeping(context, KEPT_STEPS) ? KEEP.usual : KEEP.none;

export function planCompaction(session: Session, reason: string, keep: readonly number[]) {
  const { thread } = session;
  const room = compactionSize(session) * ROOM - Math.min(SUMMARY_TOKENS, thread.prompt.can.window / 20);
  const needsThinking = inToolTurn(thread) && !thread.prompt.can.features.has('midTurnFolds');
  let plan: ReturnType<typeof draft>;
  for (const steps of needsThinking ? KEEP.none : keep) {
    plan = draft(session, steps, reason) ?? plan;
    if (plan && plan.floor.tokens < room) return { plan, fits: true };
  }
  return { plan, fits: false };
}

export interface Compacting {
  signal: AbortSignal;
  reason: string;
  /** Set for a compaction that the user asked for, which they get to review. */
  manual?: { focus: string };
  keep: readonly number[];
}

export async function compact(session: Session, { signal, reason, manual, keep }: Compacting): Promise<void> {
  const { thread, workspace } = session;
  const [trigger, focus] = [manual ? 'manual' : 'auto', manual?.focus ?? ''];
  session.activity = { state: 'compacting' };
  await workspace.reload();
  const { plan, fits } = planCompaction(session, reason, keep);
  if (!plan || (!fits && !manual)) {
    throw new RequestFailed('other', `Compacting cannot free enough. ${culpritIn(thread, plan?.floor)}`);
  }
  const before = await runHook(session, 'PreCompact', { trigger, custom_instructions: focus || null }, signal);
  if (before.blocked !== undefined)
    throw new RequestFailed('other', `A PreCompact hook stopped the compaction: ${before.blocked}`);

  const { summary, usd } = await summarise(thread, summaryRequest([focus, ...before.context].join('\n').trim()), {
    purpose: 'summary',
    signal,
    onRetry: (retry) => session.showRetry(retry, 'compacting'),
    folded: !manual && thread.historyWarmth().state === 'cold',
  });
  let { data } = plan.withSummary(summary);
  if (manual) {
    const answer = await session.asks.ask(
      { kind: 'summary', summary, before: data.before, after: data.after, usd },
      signal,
    );
    if (!answer.accept) return thread.notify('info', 'The compaction was cancelled, and nothing was changed.');
    if (answer.text?.trim()) data = plan.withSummary(answer.text.trim().toWellFormed()).data;
  }
  signal.throwIfAborted();
  thread.log.append(data);
  if (plan.shortened) {
    thread.notify(
      'warning',
      `Your messages outgrew a tenth of the window, so ${plural(plan.shortened, 'message')} became recall handles, long pastes first. Pin one to keep it whole.`,
    );
  }
  await runHook(session, 'PostCompact', { trigger, compact_summary: data.summary }, signal);
  const started = await runHook(session, 'SessionStart', { source: 'compact' }, signal);
  session.add(started.context.map((text) => hookPart('SessionStart', text)));
}
