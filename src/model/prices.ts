// The one price table, in USD per million tokens.
import type { Usage } from '../conversation/entries';

export const PRICES_DATED = '2027-01-02';

export type Prices = Record<keyof Usage, number>;
type Listed = Pick<Prices, 'input' | 'output' | 'read'> & Partial<Prices>;
export type PriceOverrides = Record<string, Listed>;

const price = (input: number, output: number, read: number): Listed => ({ input, output, read });

const TABLE: Record<string, Listed> = {
  'opus-5-6': price(4, 20, 0.2),
  'opus-5-5': price(4, 20, 0.2),
  'sonnet-5-6': price(2, 10, 0.1),
  'sonnet-5-5': price(2, 10, 0.1),
  'fable-5-2': price(8, 40, 0.2),
  'fable-5-1': price(10, 50, 0.25),
  'fable-5': price(10, 50, 1),
  'haiku-5-5': price(0.1, 0.5, 0.01),
  'opus-5': price(5, 25, 0.5),
  'sonnet-5': price(2, 10, 0.2),
  'opus-4-8': price(5, 25, 0.5),
  'opus-4-7': price(5, 25, 0.5),
  'opus-4-6': price(5, 25, 0.5),
  'opus-4-5': price(5, 25, 0.5),
  'sonnet-4-6': price(3, 15, 0.3),
  'haiku-4-5': price(1, 5, 0.1),
};

const LONG_PROMPT_TOKENS = 100_000;
const LONG_PROMPT_TABLE: Record<string, Listed> = { 'haiku-5-5': price(0.5, 2.5, 0.05) };

/** `claude-haiku-4-5-20251001` gives `haiku-4-5`; an id that is not Claude's gives the empty string. */
export const familyOf = (model: string): string => /^claude-([a-z]+(?:-\d{1,2})+)(?:-\d{8})?$/.exec(model)?.[1] ?? '';

export const promptTokens = ({ input, read, write5m, write1h }: Usage): number => input + read + write5m + write1h;

export function pricesOf(model: string, tokens: number, overrides: PriceOverrides = {}): Prices | null {
  const family = familyOf(model);
  const own = Object.hasOwn(overrides, model) ? overrides[model] : undefined;
  const listed = own ?? (tokens > LONG_PROMPT_TOKENS ? LONG_PROMPT_TABLE[family] : null) ?? TABLE[family];
  return listed ? { write5m: listed.input * 1.25, write1h: listed.input * 2, ...listed } : null;
}

export const KINDS = ['input', 'read', 'write5m', 'write1h', 'output'] as const;

export const usdOf = (usage: Partial<Usage>, prices: Prices): number =>
  KINDS.reduce((sum, kind) => sum + (usage[kind] ?? 0) * prices[kind], 0) / 1e6;

export function costOf(model: string, usage: Usage, overrides?: PriceOverrides): number | null {
  const prices = pricesOf(model, promptTokens(usage), overrides);
  return prices && usdOf(usage, prices);
}

/** The kind of token that a cache entry of this lifetime is billed as. */
export const writeKind = (ttl: string | undefined): 'write1h' | 'write5m' => (ttl === '1h' ? 'write1h' : 'write5m');

/** What `tokens` cost above a cache read, at the mix of rates that a request paid for what it did not read. */
export function usdAboveRead({ input, write5m, write1h }: Usage, tokens: number, prices: Prices): number {
  const paid = usdOf({ input, write5m, write1h }, prices);
  return (paid * tokens) / (input + write5m + write1h) - usdOf({ read: tokens }, prices);
}
