// The typed entries of a conversation log. docs/storage.md describes the format.

export const FORMAT = 1;

export interface Header {
  format: number;
  id: string;
  cwd: string;
  createdAt: number;
}

export type Layer = 'L1' | 'L2' | 'L3' | 'L4' | 'L5';
export type Ttl = '5m' | '1h';
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];
export const MODES = ['default', 'acceptEdits', 'plan', 'bypassPermissions'] as const;
export type Mode = (typeof MODES)[number];

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
}

export interface ToolCall {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

/** Stored exactly as received, fields and block types not named here included, since it is sent back unchanged. */
export type ReplyBlock =
  | TextBlock
  | ToolCall
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string };

export type ResultBlock = TextBlock | ImageBlock | { type: 'tool_reference'; tool_name: string };

export interface ToolSchema {
  name: string;
  description: string;
  input_schema: { type: 'object'; [key: string]: unknown };
  /** The model sees only its name until ToolSearch loads it. */
  deferred?: boolean;
}

export type PartKind =
  | 'instructions'
  | 'rule'
  | 'memory'
  | 'knowledge'
  | 'listing'
  | 'server'
  | 'facts'
  | 'editor'
  | 'mention'
  | 'change'
  | 'skill'
  | 'hook'
  | 'pin'
  | 'guidance';

/** A piece of prompt text that Strata adds, with where it came from. */
export interface Part {
  kind: PartKind;
  layer: Layer;
  /** A file's path, or a name for what is not a file. */
  label: string;
  /** Exactly what the model reads. Empty when the part only records a file that the agent itself wrote. */
  text: string;
  /** Takes the place of `text` once the call that made it needless is folded. */
  onceFolded?: string;
  images?: ImageBlock[];
  /** For a file that is watched: its content as loaded (null once deleted), which pending changes compare with. */
  file?: { path: string; content: string | null };
  /** For a scoped rule: what activated it. */
  trigger?: { pattern: string; file: string };
}

/** L1 to L4 as they were frozen, so that a reload or an upgrade sends the same bytes. */
export interface Frame {
  system: string;
  tools: ToolSchema[];
  parts: Part[];
}

export interface FileTouch {
  path: string;
  action: 'read' | 'edited' | 'written';
  /** Of the whole file's content after the call. */
  hash: string;
  /** Of the content before an edit or a write, if the file existed. */
  before?: string;
  /** The first and last line read or changed, and how many lines the file has. */
  lines?: { from: number; to: number; of: number };
}

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

export interface ToolResult {
  callId: string;
  /** What the model reads, already capped. */
  content: ResultBlock[];
  isError: boolean;
  /** A few words for the chat and for a fold's record: `lines 1-80 of 200`, `exit 2: last error line`. */
  outcome: string;
  /** What the user said in answer to the call. It is kept like their messages. */
  said?: string;
  files?: FileTouch[];
  /** The file that holds the whole output, when `content` was cut. */
  spill?: string;
  /** A unified diff of an edit, for the chat only. */
  diff?: string;
  todos?: Todo[];
  /** What a subagent spent, and the tokens that it kept out of this context. */
  subagent?: { steps: number; usd: number | null; keptOut: number };
}

export interface Usage {
  input: number;
  read: number;
  write5m: number;
  write1h: number;
  output: number;
}

/** Optional API features. One that an endpoint rejects is dropped for the rest of the conversation. */
export type Feature =
  | 'caching'
  | 'longTtl'
  | 'thinking'
  | 'thinkingDisplay'
  | 'effort'
  | 'effortMessages'
  | 'deferredTools'
  | 'diagnostics'
  | 'pings'
  | 'images'
  | 'midTurnFolds'
  | 'thinkingBinding'
  | 'oldThinking';

/** The events after which a request need not extend the one before it. */
export type BreakEvent =
  'fold' | 'compact' | 'undo' | 'rewind' | 'clear' | 'model' | 'effort' | 'feature' | 'dropBlock';
/** `unexplained` is for Claude Code's transcripts, which do not show what was sent. */
export type MissCause = BreakEvent | 'expired' | 'server' | 'unexplained';

export interface Miss {
  cause: MissCause;
  /** Tokens that were paid for again. */
  tokens: number;
  /** What they cost above a cache read; null for a model without prices. */
  usd: number | null;
  /** The API's own comparison with the request before, where it found a difference. */
  diagnosis?: string;
}

/** A cache marker as sent. Two with the same key end the same bytes. */
export interface Marker {
  key: string;
  ttl: Ttl;
  tokens: number;
}

export interface RequestRecord {
  purpose: 'step' | 'summary' | 'recap' | 'ping' | 'subagent';
  model: string;
  messageId: string;
  startedAt: number;
  firstTokenMs: number;
  usage: Usage;
  markers: Marker[];
  /** The key of the longest prefix that the cache served. */
  hit?: string;
  /** Tokens that folds and compactions kept out of this request. */
  spared?: number;
  /** What Strata predicted before sending. */
  expected?: { tokens: number; read: number };
  /** The prompt's size as the token estimator measures it, for calibration. */
  measure?: { epoch: string; counts: number[]; known: number };
  miss?: Miss;
}

export interface Choices {
  model: string;
  /** Null leaves it to the model's default. */
  effort: Effort | null;
  mode: Mode;
}

/** Replaces the live history before the entry `keepFrom` (all of it when null) with `text` and `carried`. */
export interface Shrink {
  keepFrom: string | null;
  text: string;
  carried: Part[];
  reason: string;
  /** The context's size in tokens. */
  before: number;
  after: number;
}

export type EntryData =
  /** Opens the first context. A compaction carries its own frame. */
  | { type: 'frame'; frame: Frame }
  /** Deferred tools that arrived after the frame was frozen. */
  | { type: 'tools'; tools: ToolSchema[] }
  | {
      type: 'prompt';
      text: string;
      images?: ImageBlock[];
      /** Rules, facts and attachments, sent as one block before the text. */
      parts?: Part[];
      /** The active file and the mentioned ones. */
      files?: string[];
      /** It joined a running turn. */
      queued?: boolean;
      /** The id of its checkpoint. */
      turn?: string;
    }
  /** One text block of the next user message. */
  | { type: 'note'; parts: Part[] }
  | { type: 'reply'; content: ReplyBlock[]; model: string; thinkingTokens: number }
  | ({ type: 'result' } & ToolResult)
  | ({ type: 'fold' } & Shrink)
  /**
   * Also replaces the frame and all earlier folds. `shortened` has the ids of the user's messages
   * that `text` does not hold whole; without it, `text` holds none of them.
   */
  | ({ type: 'compaction'; frame: Frame; summary: string; shortened?: string[] } & Shrink)
  /** Takes back a fold or a compaction, and those made after it. */
  | { type: 'undo'; target: string }
  | { type: 'pin'; target: string; pinned: boolean }
  | ({ type: 'choices' } & Choices)
  | { type: 'dropped'; feature: Feature; model: string }
  | ({ type: 'request' } & RequestRecord)
  /** Files that the turn opened by the prompt `turn` changed. */
  | { type: 'changes'; turn: string; files: { path: string; status: 'added' | 'modified' | 'deleted' }[] }
  /** Shown in the chat, never sent. */
  | { type: 'notice'; level: 'info' | 'warning' | 'error' | 'recap'; text: string }
  /**
   * Moves the head: its parent is where the conversation goes on, and `from` is the branch that was left.
   * `withFiles` says that files were to follow, and `restore` is the checkpoint that undoes it, if any had to change.
   */
  | { type: 'rewind'; from: string; withFiles?: boolean; restore?: string };

export type Entry = EntryData & { id: string; parent: string | null; at: number };
export type EntryOf<Type extends Entry['type']> = Extract<Entry, { type: Type }>;
