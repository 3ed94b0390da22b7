// Sends one request: retries it, drops a feature that the endpoint rejects, and records what it cost.
import type { Feature, Miss, RequestRecord } from '../conversation/entries';
import { type Answered, attempt } from '../model/client';
import { rejectedFeature, RequestFailed, type Retry, withRetries } from '../model/failures';
import { forecast, type Prefix, settle } from '../model/forecast';
import { missOf } from '../model/misses';
import { promptTokens } from '../model/prices';
import { piecesOf } from '../prompt/layout';
import { requestOf } from '../prompt/request';
import type { Prompt, Thread } from './thread';

export const NO_KEY = 'There is no API key. Run "Strata: Set API Key", or set ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL.';

export interface Exchange {
  purpose: RequestRecord['purpose'];
  signal: AbortSignal;
  /** Called for each try, since a dropped feature changes the prompt. `cacheUpTo` is a block's index. */
  prepare?: () => { prompt: Prompt; cacheUpTo?: number };
  onDelta?: (kind: 'text' | 'thinking', text: string) => void;
  /** Called before each wait, and with undefined as each try begins. */
  onRetry?: (retry: Retry | undefined) => void;
}

const DROPPED: Record<Feature, string> = {
  caching: 'cache markers',
  longTtl: 'the 1-hour cache',
  thinking: 'thinking settings',
  thinkingDisplay: 'thinking summaries',
  effort: 'the effort setting',
  effortMessages: 'changing the effort within a conversation',
  deferredTools: 'loading tools on demand',
  diagnostics: 'cache diagnostics',
  pings: 'keeping the cache warm',
  images: 'images',
  midTurnFolds: 'folding within a turn',
  thinkingBinding: 'thinking that no longer matches the history',
  oldThinking: 'earlier thinking',
};

export function dropFeature(thread: Thread, feature: Feature, why: string): void {
  const drop = { feature, model: thread.choices.model };
  thread.log.append({ type: 'dropped', ...drop });
  // These three are about one conversation's history; the others are about the endpoint.
  if (!['thinkingBinding', 'oldThinking', 'images'].includes(feature)) thread.around.catalog()?.rejected.push(drop);
  thread.notify('warning', `The endpoint rejected ${DROPPED[feature]}, so Strata goes on without. It said: ${why}`);
}

function uses({ can, layout }: Prompt, purpose: Exchange['purpose'], feature: Feature): boolean {
  if (feature === 'oldThinking') return piecesOf(layout).some(({ kind }) => kind === 'thinking');
  if (feature === 'thinkingBinding' && (can.thinkingBudget || !can.features.has('thinking'))) return false;
  return can.features.has(feature) && (feature !== 'pings' || purpose === 'ping');
}

export async function exchange(thread: Thread, options: Exchange): Promise<Answered> {
  const { purpose, signal, onRetry = () => undefined } = options;
  for (;;) {
    try {
      return await withRetries(() => sendOnce(thread, options), signal, onRetry);
    } catch (error) {
      if (!(error instanceof RequestFailed)) throw error;
      const window = /> (\d+) maximum/.exec(error.message)?.[1];
      if (window && error.kind === 'tooLong')
        thread.around.catalog()?.windows.set(thread.choices.model, Number(window));
      const feature =
        error.kind === 'invalid' && rejectedFeature(error.message, (feature) => uses(thread.prompt, purpose, feature));
      if (!feature) throw error;
      dropFeature(thread, feature, error.message);
      if (feature === 'pings') throw error;
    }
  }
}

const lastStep = (thread: Thread) =>
  thread.log.all.findLastIndex((entry) => entry.type === 'request' && entry.purpose === 'step');

export function bodyOf(thread: Thread, prompt: Prompt, marks = thread.marks(prompt)) {
  const previous = thread.log.all[lastStep(thread)];
  return requestOf(prompt.layout, prompt.can, marks, (previous?.type === 'request' && previous.messageId) || null);
}

async function sendOnce(thread: Thread, { purpose, signal, prepare, onDelta, onRetry }: Exchange): Promise<Answered> {
  const catalog = thread.around.catalog();
  if (!catalog) throw new RequestFailed('other', NO_KEY);
  onRetry?.(undefined);
  const { prompt, cacheUpTo } = prepare?.() ?? { prompt: thread.prompt };
  const marks = thread.marks(prompt, cacheUpTo);
  const body = { ...bodyOf(thread, prompt, marks), ...(purpose === 'ping' && { max_tokens: 0 }) };
  const startedAt = thread.around.host.now();

  const record = (answer: Answered) => {
    const { usage, messageId, firstTokenMs, headroom } = answer;
    const prefixes = thread.prefixes(prompt, marks);
    if (headroom.length) catalog.headroom = headroom;
    thread.log.append({
      type: 'request',
      purpose,
      model: body.model,
      messageId,
      startedAt,
      firstTokenMs,
      usage,
      ...settle(prefixes, thread.ledger, usage),
      expected: { tokens: prompt.tokens, read: forecast(prefixes, thread.ledger, startedAt).usage.read },
      miss: missIn(thread, prompt, prefixes, answer, startedAt),
      ...(purpose === 'step' && {
        measure: { epoch: prompt.layout.lineage, ...prompt.size },
        spared: prompt.context.shrinks.reduce((sum, { before, after }) => sum + before - after, 0),
      }),
    });
    return answer;
  };
  return record(await attempt(catalog.client, body, { signal, onDelta, onPartial: record }));
}

function missIn(
  thread: Thread,
  prompt: Prompt,
  prefixes: Prefix[],
  answer: Answered,
  startedAt: number,
): Miss | undefined {
  const { ledger, log } = thread;
  const { usage } = answer;
  if (!ledger.observed || !prefixes.some(({ ttl }) => ttl)) return undefined;
  const index = lastStep(thread);
  const last = log.all[index];
  const previous = last?.type === 'request' ? last : undefined;
  const before = previous?.markers.at(-1) ?? ledger.inherited.at(-1);
  const wasWarm = ledger.warmth(before?.key, startedAt).state === 'warm';
  if (!before || (!previous && !wasWarm)) return undefined;

  // Ids count upwards, so a block was sent before if its entry is older than the branch's last step.
  const sentUpTo = Number.parseInt(log.last('request', ({ purpose }) => purpose === 'step')?.id ?? '0', 36);
  const { blocks, head, lineage } = prompt.layout;
  const sent = blocks.filter(({ zone, from }) => zone === 'frame' || (from && Number.parseInt(from, 36) < sentUpTo));
  const estimate =
    (thread.tokensOf([head, ...sent].flatMap(({ pieces }) => pieces)) / thread.estimator.tokens(prompt.size)) *
    promptTokens(usage);
  const sameLineage = previous?.measure?.epoch === lineage;
  const exact = sameLineage ? ledger.get(sent.findLast(({ role }) => role === 'user')?.key ?? '')?.tokens : undefined;
  const { model } = prompt.can;
  const evidence = { ...answer, model, previous, wasWarm, sameLineage, since: log.all.slice(index + 1) };
  return missOf(
    { ...evidence, sentBefore: exact ?? Math.min(estimate, before.tokens) },
    thread.prices(promptTokens(usage), model),
  );
}
