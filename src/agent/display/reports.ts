// The meter, the cache view and the previews: one measure of the context, shared by every surface.
import { KEPT_STEPS } from '../../context/fold';
import { decide, foldThreshold, skipUsd } from '../../context/policy';
import { writeKind } from '../../model/prices';
import { stableKeyOf } from '../../prompt/layout';
import { layerSizes } from '../../view/context-report';
import type { ActionPreview, CacheView, ContextReport, Meter, PlannedShrink } from '../../view/context-types';
import type { Session } from '../session/session';
import { autoCompactAt, keepOnRequest, planCompaction, SUMMARY_TOKENS } from '../shrink/compaction';
import { measureFold, situationOf } from '../shrink/folding';
import { reportedTokens, sizingOf, treeOf } from '../thread/sizes';
import type { Prompt, Thread } from '../thread/thread';

/** The share of the way to a compaction from which the meter warns. */
const NEAR = 0.9;

export const NOTHING_TO_FOLD = `Nothing to fold yet: the last ${KEPT_STEPS} steps always stay.`;
export const NOTHING_TO_COMPACT = 'Nothing to compact yet.';

/** What the next message will do and cost, from the same policy that will then decide. */
export function outlookOf(session: Session): { meter: Meter; cache: CacheView; planned: PlannedShrink | null } {
  const { thread, host, busy, skipShrink } = session;
  const { layout, can } = thread.prompt;
  const compactAt = autoCompactAt(session);
  const { situation, fold } = situationOf(thread, busy, compactAt);
  const sizing = sizingOf(thread);
  const tokens = sizing.total;

  const foldAt = situation.mayFold ? tokens + Math.max(0, foldThreshold(situation) - situation.frees) : Infinity;
  const limits = [
    { kind: 'fold' as const, tokens: Math.round(foldAt) },
    { kind: 'compact' as const, tokens: compactAt ?? Infinity },
    { kind: 'full' as const, tokens: can.window },
  ];
  const limit = limits.reduce((nearest, next) => (next.tokens < nearest.tokens ? next : nearest));
  const decision = busy ? undefined : decide(situation);
  const nearCompaction = decision?.kind === 'compact' || tokens >= NEAR * (compactAt ?? can.window);
  const meter = {
    tokens,
    estimated: reportedTokens(thread) === undefined,
    window: can.window,
    layers: layerSizes(sizing),
    limit,
    nearCompaction,
  };

  const compaction = decision?.kind === 'compact' ? compactPreview(session) : undefined;
  const frees = compaction?.frees ?? situation.frees;
  const planned = decision ? { ...decision, frees, skipUsd: skipUsd(situation, frees), skipped: skipShrink } : null;

  const now = host.now();
  const history = thread.historyWarmth();
  const stableKey = stableKeyOf(layout);
  const priceOf = (shrink: typeof decision, at: number) => {
    if (skipShrink || !shrink) return inputUsd(thread, thread.prompt, at);
    return shrink.kind === 'fold' && fold
      ? inputUsd(thread, thread.promptWith(fold('')), at)
      : (compaction?.usd ?? null);
  };
  const nextUsd = priceOf(decision, now);
  const coldUsd =
    history.state === 'warm'
      ? priceOf(busy ? undefined : decide({ ...situation, cold: true }), history.until + 1)
      : nextUsd;
  const cache = {
    history,
    stable: thread.ledger.warmth(stableKey, now),
    nextUsd,
    coldUsd,
    keepWarm: busy ? null : session.keepWarm.view,
  };
  return { meter, cache, planned };
}

/** The next message will carry the moving marker, so whatever follows the last marker now will be written too. */
export function inputUsd(thread: Thread, prompt: Prompt, at?: number) {
  const { usage } = thread.forecast(prompt, at);
  const moving = [...thread.marks(prompt).values()].at(-1);
  const kind = writeKind(thread.around.cacheSetting());
  return thread.cost(moving ? { ...usage, input: 0, [kind]: usage[kind] + usage.input } : usage, prompt.can.model);
}

const extra = (after: number | null, before: number | null) =>
  after === null || before === null ? null : Math.max(0, after - before);

function foldPreview({ thread }: Session): ActionPreview {
  const { frees, data } = measureFold(thread);
  if (!data) return { frees: 0, usd: 0, unavailable: NOTHING_TO_FOLD };
  return {
    frees: Math.max(0, frees),
    usd: extra(inputUsd(thread, thread.promptWith(data(''))), inputUsd(thread, thread.prompt)),
  };
}

function compactPreview(session: Session): ActionPreview {
  const { thread } = session;
  const { plan } = planCompaction(session, '', keepOnRequest(thread));
  if (!plan) return { frees: 0, usd: 0, unavailable: NOTHING_TO_COMPACT };
  const { tokens } = thread.prompt;
  const { read } = thread.forecast().usage;
  const summary = Math.min(SUMMARY_TOKENS, Math.round(Math.max(0, tokens - plan.floor.tokens) / 4));
  const asking = thread.cost({ input: tokens - read, read, write5m: 0, write1h: summary, output: summary });
  const rewriting = inputUsd(thread, plan.floor);
  return {
    frees: Math.max(0, tokens - plan.floor.tokens - summary),
    usd: asking === null ? null : asking + (rewriting ?? 0),
  };
}

function clearPreview({ thread }: Session): ActionPreview {
  const fresh = thread.promptOf({
    ...thread.context,
    frame: undefined,
    compaction: undefined,
    folds: [],
    messages: [],
    live: 0,
    epoch: '',
  });
  const frees = Math.max(0, sizingOf(thread).total - fresh.tokens);
  return thread.context.messages.length
    ? { frees, usd: inputUsd(thread, fresh) }
    : { frees: 0, usd: 0, unavailable: 'Nothing to clear yet.' };
}

export const contextReport = (session: Session): ContextReport => ({
  layers: treeOf(session.thread),
  actions: { fold: foldPreview(session), compact: compactPreview(session), clear: clearPreview(session) },
});
