// One line of a transcript. The format is internal to Claude Code, so every field may be absent or of another type.
import * as z from 'zod';
import type { TextBlock, ToolCall, Usage } from '../conversation/entries';
import { jsonIn } from '../system/values';
import { replyContent, userContent, type Content, type StoredResult } from './blocks';

/** One line of an API response, which is written as a line for each content block. */
export interface ResponseLine {
  kind: 'response';
  messageId: string;
  requestId: string;
  model: string;
  usage: Usage | undefined;
  content: (TextBlock | ToolCall)[];
}

type Body =
  | ResponseLine
  | { kind: 'user'; role: 'typed' | 'injected' | 'summary'; content: Content; results: StoredResult[] }
  | {
      kind: 'boundary';
      trigger: string | undefined;
      before: number;
      after: number;
      /** The messages kept verbatim; the older form names only the first and the last. */
      preserved: string[];
    }
  /** Of several titles, the one with the highest rank is shown. */
  | { kind: 'title'; title: string; rank: number }
  /** These two say nothing to us, but may be links in the chain. */
  | { kind: 'bookkeeping' }
  | { kind: 'unknown' };

export type TranscriptRecord = Body & {
  uuid: string | undefined;
  parent: string | undefined;
  at: number | undefined;
  cwd: string | undefined;
  /** The subagent or side question that it belongs to. */
  sidechain: string | undefined;
};

/** Older transcripts do not tell one sidechain from another. */
export const UNNAMED_AGENT = 'unnamed';

const BOOKKEEPING = new Set(
  `system attachment progress file-history-snapshot file-history-delta queue-operation permission-mode mode pr-link
  worktree-state api-request api-request-blob api-request-route api-request-shape call-started tools-used
  atis-latch`.split(/\s+/),
);

/** Record types that can name a conversation, with the field that does it, the least preferred first. */
const TITLES = [
  ['last-prompt', 'lastPrompt'],
  ['summary', 'summary'],
  ['agent-name', 'agentName'],
  ['ai-title', 'aiTitle'],
  ['custom-title', 'customTitle'],
] as const;

const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const text = maybe(z.string());
const flag = maybe(z.boolean());
const count = z.int().nonnegative().default(0).catch(0);

const usage = z
  .object({
    input_tokens: count,
    cache_creation_input_tokens: count,
    cache_read_input_tokens: count,
    output_tokens: count,
    cache_creation: maybe(z.object({ ephemeral_1h_input_tokens: count })),
  })
  .transform((raw): Usage => {
    const write1h = Math.min(raw.cache_creation?.ephemeral_1h_input_tokens ?? 0, raw.cache_creation_input_tokens);
    return {
      input: raw.input_tokens,
      read: raw.cache_read_input_tokens,
      write5m: raw.cache_creation_input_tokens - write1h,
      write1h,
      output: raw.output_tokens,
    };
  });

const envelope = z.object({
  type: text,
  subtype: text,
  uuid: text,
  parentUuid: text,
  logicalParentUuid: text,
  timestamp: text,
  cwd: text,
  requestId: text,
  agentId: text,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  isApiErrorMessage: flag,
  lastPrompt: text,
  summary: text,
  agentName: text,
  aiTitle: text,
  customTitle: text,
  message: maybe(z.object({ id: text, model: text, content: z.unknown().optional(), usage: maybe(usage) })),
  data: maybe(z.object({ type: text, agentId: text, message: z.unknown().optional() })),
  compactMetadata: maybe(
    z.object({
      trigger: text,
      preTokens: count,
      postTokens: count,
      preservedMessages: maybe(z.object({ uuids: z.array(z.string()) })),
      preservedSegment: maybe(z.object({ headUuid: z.string(), tailUuid: z.string() })),
    }),
  ),
});
type Envelope = z.infer<typeof envelope>;

function bodyOf(raw: Envelope): Body {
  const { type, message } = raw;
  if (type === 'assistant' && message) {
    if (message.model === '<synthetic>' || raw.isApiErrorMessage) return { kind: 'bookkeeping' };
    return {
      kind: 'response',
      messageId: message.id ?? raw.requestId ?? raw.uuid ?? '',
      requestId: raw.requestId ?? '',
      model: message.model ?? 'unknown',
      usage: message.usage,
      content: replyContent(message.content),
    };
  }
  if (type === 'user' && message) {
    const origin = raw.isMeta ? 'injected' : 'typed';
    const role = raw.isCompactSummary ? 'summary' : origin;
    return { kind: 'user', role, ...userContent(message.content) };
  }
  if (type === 'system' && raw.subtype === 'compact_boundary') {
    const { trigger, preTokens = 0, postTokens = 0, preservedMessages, preservedSegment } = raw.compactMetadata ?? {};
    const ends = preservedSegment ? [preservedSegment.headUuid, preservedSegment.tailUuid] : [];
    return {
      kind: 'boundary',
      trigger,
      before: preTokens,
      after: postTokens,
      preserved: preservedMessages?.uuids ?? ends,
    };
  }
  for (const [rank, [titleType, field]] of TITLES.entries()) {
    if (type === titleType) return { kind: 'title', title: raw[field] ?? '', rank };
  }
  return { kind: BOOKKEEPING.has(type ?? '') ? 'bookkeeping' : 'unknown' };
}

const recordOf = (raw: Envelope): TranscriptRecord => ({
  ...bodyOf(raw),
  uuid: raw.uuid,
  parent: raw.logicalParentUuid ?? raw.parentUuid,
  at: Date.parse(raw.timestamp ?? '') || undefined,
  cwd: raw.cwd,
  sidechain: raw.isSidechain ? (raw.agentId ?? UNNAMED_AGENT) : undefined,
});

const wellFormed = (_key: string, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value);

/** Half a surrogate pair fails a request. It can only be here as an escape, and a reviver is too slow for all lines. */
const parseJson = (line: string) => jsonIn(line, /\\ud[89a-f]/i.test(line) ? wellFormed : undefined);

/** The line's record, then any subagent's message that it reports. Nothing for a broken line. */
export function parseLine(line: string): TranscriptRecord[] {
  const raw = envelope.safeParse(parseJson(line)).data;
  if (!raw) return [];
  const inner = raw.data?.type === 'agent_progress' ? envelope.safeParse(raw.data.message).data : undefined;
  if (inner?.type !== 'assistant') return [recordOf(raw)];
  return [recordOf(raw), recordOf({ ...inner, isSidechain: true, agentId: raw.data?.agentId })];
}
