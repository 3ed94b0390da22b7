// Which entries of a branch the model sees now, and which have been replaced.
import type { Effort, Entry, EntryOf, Feature, Frame, Part, ToolCall, ToolSchema } from './entries';

export type Result = EntryOf<'result'>;
export type Shrunk = EntryOf<'fold' | 'compaction'>;

/** A reply with the results of its calls. A call has none when its turn was killed. */
export interface Step {
  type: 'step';
  id: string;
  reply: EntryOf<'reply'>;
  calls: { call: ToolCall; result?: Result }[];
  /** The epoch in which it was made. Its thinking is valid in no other. */
  epoch: string;
}

export type Message = EntryOf<'prompt' | 'note'> | Step;

export interface Context {
  /** Undefined before the first prompt. */
  frame: Frame | undefined;
  /** Deferred tools that arrived since the frame was frozen; a later one replaces its namesake. */
  lateTools: ToolSchema[];
  /** Every fold and compaction that has not been undone. */
  shrinks: Shrunk[];
  compaction: EntryOf<'compaction'> | undefined;
  /** Those made since the compaction. */
  folds: EntryOf<'fold'>[];
  /** The whole branch. Those before `summarised` are in the summary, and the rest before `live` in folds. */
  messages: Message[];
  summarised: number;
  live: number;
  /** How many messages there were when the compaction was made. */
  compactedAt: number;
  /** Changes whenever earlier bytes change. */
  epoch: string;
  /** Ids of prompts, replies and calls. */
  pins: Set<string>;
  /** The effort that the context began with, and the one in force at each prompt. */
  baseEffort: Effort | null;
  efforts: Map<string, Effort | null>;
}

/** Dropping one of these changes bytes that thinking signatures cover. */
const NEW_EPOCH: Feature[] = ['oldThinking', 'deferredTools', 'effortMessages', 'images'];

export function contextOf(branch: readonly Entry[]): Context {
  const messages: Message[] = [];
  const shrinks: { entry: Shrunk; cut: number; at: number; tools: number }[] = [];
  const [pins, efforts] = [new Set<string>(), new Map<string, Effort | null>()];
  const tools: ToolSchema[] = [];
  let frame: Frame | undefined;
  let step: Step | undefined;
  let effort: Effort | null = null;
  let baseEffort: Effort | null = null;
  let stripped = '';
  const epoch = () => `${shrinks.at(-1)?.entry.id ?? ''}.${stripped}`;

  for (const entry of branch) {
    switch (entry.type) {
      case 'frame':
        frame = entry.frame;
        break;
      case 'tools':
        tools.push(...entry.tools);
        break;
      case 'prompt':
        efforts.set(entry.id, effort);
        messages.push(entry);
        break;
      case 'note':
        messages.push(entry);
        break;
      case 'reply': {
        const calls = entry.content.filter((block) => block.type === 'tool_use').map((call) => ({ call }));
        messages.push((step = { type: 'step', id: entry.id, reply: entry, calls, epoch: epoch() }));
        break;
      }
      case 'result': {
        const slot = step?.calls.find(({ call }) => call.id === entry.callId);
        if (slot) slot.result ??= entry;
        break;
      }
      case 'fold':
      case 'compaction': {
        const kept =
          entry.keepFrom === null ? messages.length : messages.findLastIndex(({ id }) => id === entry.keepFrom);
        const cut = Math.max(kept, shrinks.at(-1)?.cut ?? 0);
        shrinks.push({ entry, cut, at: messages.length, tools: tools.length });
        break;
      }
      case 'undo': {
        const index = shrinks.findIndex((shrink) => shrink.entry.id === entry.target);
        if (index >= 0) shrinks.length = index;
        break;
      }
      case 'pin':
        pins[entry.pinned ? 'add' : 'delete'](entry.target);
        break;
      case 'choices':
        // "The model's default" cannot be said in a message, so going back to it takes the effort messages out.
        if (entry.effort === null && effort !== null && messages.length) {
          efforts.clear();
          stripped = entry.id;
        }
        effort = entry.effort;
        if (!efforts.size && (effort === null || !messages.length)) baseEffort = effort;
        break;
      case 'dropped':
        if (NEW_EPOCH.includes(entry.feature)) stripped = entry.id;
        break;
      default:
    }
  }

  const index = shrinks.findLastIndex(({ entry }) => entry.type === 'compaction');
  const compacted = shrinks[index];
  const compaction = compacted?.entry.type === 'compaction' ? compacted.entry : undefined;
  return {
    frame: compaction?.frame ?? frame,
    lateTools: tools.slice(compacted?.tools ?? 0),
    shrinks: shrinks.map(({ entry }) => entry),
    compaction,
    folds: shrinks.slice(index + 1).flatMap(({ entry }) => (entry.type === 'fold' ? [entry] : [])),
    messages,
    summarised: compacted?.cut ?? 0,
    live: shrinks.at(-1)?.cut ?? 0,
    compactedAt: compacted?.at ?? 0,
    epoch: epoch(),
    pins,
    baseEffort,
    efforts,
  };
}

/**
 * The parts that the message at `index` adds. A compaction reads instruction files afresh,
 * so the copies in the steps that it kept are left out.
 */
export function partsAt(context: Context, index: number): readonly Part[] {
  const message = context.messages[index];
  const parts = message && message.type !== 'step' ? (message.parts ?? []) : [];
  return index < context.compactedAt ? parts.filter((part) => !part.file) : parts;
}

/** Every part that the model sees, in wire order. */
export function visibleParts(context: Context): Part[] {
  const { frame, compaction, folds, messages, live } = context;
  return [
    ...(frame?.parts ?? []),
    ...(compaction?.carried ?? []),
    ...folds.flatMap((fold) => fold.carried),
    ...messages.slice(live).flatMap((_, i) => partsAt(context, live + i)),
  ];
}

export const resultsOf = (messages: readonly Message[]): Result[] =>
  messages.flatMap((message) => (message.type === 'step' ? message.calls.flatMap(({ result }) => result ?? []) : []));

export const textOf = (content: readonly { type: string; text?: string }[]): string =>
  content.flatMap((block) => (block.type === 'text' && block.text ? [block.text] : [])).join('\n');

export const referencesIn = (results: readonly Result[]): string[] =>
  results.flatMap(({ content }) =>
    content.flatMap((block) => (block.type === 'tool_reference' ? [block.tool_name] : [])),
  );
