// Wording and number formats that the sidebar, the status bar and the CLI share.
import type { Layer, MissCause, Usd, Warmth } from './context-types';

export const LAYERS: Record<Layer, string> = {
  L1: 'System prompt',
  L2: 'Instructions',
  L3: 'Tools',
  L4: 'Memory and facts',
  L5: 'Conversation',
};

export const MISS_CAUSES: Record<MissCause, string> = {
  expired: 'The cache had expired',
  fold: 'Old steps were folded',
  compact: 'The history was compacted',
  undo: 'A fold or compaction was undone',
  rewind: 'The conversation was rewound',
  clear: 'The conversation was cleared',
  model: 'The model changed',
  effort: 'The effort changed',
  feature: 'The endpoint rejected a feature',
  dropBlock: 'The endpoint dropped old thinking',
  server: 'Nothing changed on our side',
  unexplained: 'The transcript shows no cause',
};

/** `950`, `12.3k`, `1M`. `Intl` could do it, but starting it takes 10 ms of activation. */
export function formatTokens(tokens: number): string {
  const rounded = Number(Math.round(tokens).toPrecision(3));
  if (Math.abs(rounded) >= 1e6) return `${rounded / 1e6}M`;
  return Math.abs(rounded) >= 1000 ? `${rounded / 1000}k` : String(rounded);
}

export function formatUsd(usd: Usd): string {
  if (usd === null) return 'no price';
  if (usd > 0 && usd < 0.001) return '<$0.001';
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function formatPercent(part: number, whole: number): string {
  const percent = whole ? (100 * part) / whole : 0;
  return `${percent.toFixed(percent > 0 && percent < 10 ? 1 : 0)}%`;
}

/** `4:07` while warm, then `cold`; or `unknown`. */
export function formatWarmth(warmth: Warmth, now: number): string {
  if (warmth.state !== 'warm') return warmth.state;
  const seconds = Math.ceil((warmth.until - now) / 1000);
  return seconds > 0 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}` : 'cold';
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const formatMegabytes = (bytes: number): string => `${Number((bytes / 1e6).toFixed(1))} MB`;
