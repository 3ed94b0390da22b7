// What the author of a front-matter value meant, where YAML rejects it or reads something else. Pure.

const QUOTES: Record<string, string | undefined> = { '"': '"', "'": "'", '`': '`', '“': '”', '‘': '’' };
const BLOCK_INDICATOR = /^\s*[|>][+-]?\d?[ \t]*\n/;

/** The index of the quote that closes the one at `start`, or -1. */
function closingQuote(text: string, start: number): number {
  const quote = QUOTES[text.charAt(start)];
  if (!quote || !text.includes(quote, start + 1)) return -1;
  for (let at = start + 1; at < text.length && text[at] !== '\n'; at++) {
    if (quote === '"' && text[at] === '\\' && /^(\\|"[^\s,\]])/.test(text.slice(at + 1, at + 3))) at++;
    else if (quote === "'" && text.startsWith("''", at)) at++;
    else if (text[at] === quote) return at;
  }
  return -1;
}

function unquote(text: string): string {
  if (closingQuote(text, 0) !== text.length - 1) return text;
  const inner = text.slice(1, -1);
  if (text.startsWith("'")) return inner.replaceAll("''", "'");
  return text.startsWith('"') ? inner.replace(/\\(["\\])/g, '$1') : inner;
}

export const looseText = (raw: string): string =>
  unquote(
    raw
      .replace(BLOCK_INDICATOR, '')
      .split('\n')
      .map((line) => line.replace(/(^|\s)#(\s.*|$)/, '').trim())
      .filter(Boolean)
      .join(' '),
  );

/** Splits at each `separator` that is outside quotes and brackets of any kind. */
export function splitOutside(text: string, separator: RegExp): string[] {
  const parts: string[] = [];
  let start = 0;
  let depth = 0;
  let atStart = true;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '\n' || (depth === 0 && separator.test(char))) {
      parts.push(text.slice(start, at));
      [start, depth, atStart] = [at + 1, 0, true];
      continue;
    }
    if (atStart && QUOTES[char]) at = Math.max(at, closingQuote(text, at));
    else if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char)) depth = Math.max(0, depth - 1);
    atStart &&= /\s/.test(char);
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

function withoutComment(line: string): string {
  for (let at = 0; at < line.length; at++) {
    const before = at === 0 ? ' ' : line.charAt(at - 1);
    if (line[at] === '#' && /\s/.test(before)) return line.slice(0, at);
    if (/[\s,[]/.test(before)) at = Math.max(at, closingQuote(line, at));
  }
  return line;
}

/** `[a, b]` is a list, even with its last bracket forgotten, while `[id]/**` and `[a]/x.[ch]` are patterns. */
function withoutBrackets(text: string): string {
  if (/^\[\s*["']/.test(text)) return text.slice(1).replace(/],?$/, '');
  const inner = /^\[([^]*)]$/.exec(text)?.[1];
  return inner === undefined || /^[^[]*]/.test(inner) ? text : inner;
}

/** The items of a whole field as written, or of one item that YAML has read and that may still hold commas. */
export function looseList(text: string, of: 'field' | 'item'): string[] {
  if (of === 'item') return splitOutside(text, /[,;]/);
  const lines = text
    .replace(BLOCK_INDICATOR, '')
    .split('\n')
    .map((line) => withoutComment(line).replace(/^\s*(?:[-–•]\s*|[*+]\s+(?=\S))/, ''));
  return splitOutside(withoutBrackets(lines.join('\n').trim()), /[,;]/)
    .filter((item) => !/^(~|null)$/.test(item))
    .flatMap((item) => (QUOTES[item.charAt(0)] ? splitOutside(item, /\s/) : [item]))
    .flatMap((item) => looseList(unquote(item).replace(/^["']|["']$/g, ''), 'item'));
}
