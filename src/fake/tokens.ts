import { createHash } from 'node:crypto';

/** Counts the tokens of a text. The result may be fractional; each block is rounded up. */
export type Tokenizer = (text: string) => number;

export const CHARS_PER_TOKEN = 2.5;
export const evenTokenizer: Tokenizer = (text) => text.length / CHARS_PER_TOKEN;

/** Cyrillic letters and the accented letters of Vietnamese cost more. The rates are plausible, not measured. */
export const multilingualTokenizer: Tokenizer = (text) => {
  const cyrillic = text.match(/\p{Script=Cyrillic}/gu)?.length ?? 0;
  const accented = text.match(/[\u00c0-\u01b0\u1ea0-\u1ef9]|\p{Mark}/gu)?.length ?? 0;
  return (text.length - cyrillic - accented) / CHARS_PER_TOKEN + cyrillic / 1.6 + accented * 1.5;
};

export const digest = (...parts: (string | number)[]): string =>
  createHash('sha1').update(parts.join('\0')).digest('hex').slice(0, 20);

export const totalTokens = (blocks: readonly { tokens: number }[]): number =>
  blocks.reduce((total, block) => total + block.tokens, 0);
