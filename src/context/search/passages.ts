/** About 200 tokens: enough to understand a hit, and ten hits still make a small tool result. */
const PASSAGE_LENGTH = 800;
/** Passages overlap by up to this much, so that a sentence on a boundary is whole in one of them. */
const OVERLAP = 160;

/** The best place to cut in `window`: after a line, else after a word, else anywhere but inside a character. */
function cutIn(window: string, side: 'first' | 'last'): number {
  const patterns =
    side === 'first' ? [/^.*?\n(?=.)/s, /^.*?[^\p{L}\p{N}\p{M}_]/su] : [/^.*\n/s, /^.*[^\p{L}\p{N}\p{M}_]/su];
  const cut = patterns.map((pattern) => pattern.exec(window)?.[0].length).find(Boolean);
  return cut ?? (side === 'first' ? 0 : window.length);
}

const onCharacter = (text: string, at: number) => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);

/** Exact slices that cover `text`, in whole lines where the lines are short enough. */
export function* passagesOf(text: string): Generator<{ text: string; offset: number }> {
  let offset = 0;
  while (text.length - offset > PASSAGE_LENGTH) {
    const half = offset + PASSAGE_LENGTH / 2;
    const end = onCharacter(text, half + cutIn(text.slice(half, offset + PASSAGE_LENGTH), 'last'));
    yield { text: text.slice(offset, end), offset };
    offset = onCharacter(text, end - OVERLAP + cutIn(text.slice(end - OVERLAP, end), 'first'));
  }
  yield { text: text.slice(offset), offset };
}
