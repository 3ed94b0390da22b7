// Literal replacement that matches across line endings and keeps the file's own.
import { lineAt, sharedEnds, withLf } from './lines';

const MAX_MATCHES = 10_000;

/** Maps offsets in `withLf(text)`, asked in rising order, to offsets in `text`. */
function offsetsIn(text: string): (offset: number) => number {
  let dropped = 0;
  let next = text.indexOf('\r\n');
  return (offset) => {
    for (; next !== -1 && next - dropped < offset; next = text.indexOf('\r\n', next + 2)) dropped++;
    return offset + dropped;
  };
}

/** Gives, for offsets asked in rising order, their line's ending; a last line without one takes the one before. */
function endingsIn(text: string): (offset: number) => string {
  const last = text.lastIndexOf('\n');
  let next = -1;
  return (offset) => {
    if (next < offset) next = offset > last ? last : text.indexOf('\n', offset);
    return text[next - 1] === '\r' ? '\r\n' : '\n';
  };
}

/** Only what differs between `old` and `fresh` is rewritten, so the lines that merely anchor an edit keep their bytes. */
function splice(text: string, starts: number[], old: string, fresh: string): string {
  const { head, tail } = sharedEnds(old, fresh);
  const inserted = fresh.slice(head, fresh.length - tail);
  const [offsetOf, endingAt] = [offsetsIn(text), endingsIn(text)];
  let [result, copied] = ['', 0];
  for (const start of starts) {
    const from = offsetOf(start + head);
    result += text.slice(copied, from) + inserted.replaceAll('\n', endingAt(from));
    copied = offsetOf(start + old.length - tail);
  }
  return result + text.slice(copied);
}

function notFound(flat: string, old: string): Error {
  const firstLine = old.trim().split('\n', 1)[0]?.trim();
  const near = firstLine ? flat.indexOf(firstLine) : -1;
  const hint =
    near === -1 ? '' : ` Its first line is at line ${lineAt(flat, near)}, but whitespace or later lines differ.`;
  return new Error(`old_string is not in the file.${hint} Read that part again and copy it exactly.`);
}

export function replaceText(text: string, oldString: string, newString: string, all: boolean): string {
  const [flat, old, fresh] = [withLf(text), withLf(oldString), withLf(newString)];
  if (old === fresh) throw new Error('old_string and new_string are the same.');
  if (!old) throw new Error('old_string is empty, but the file is not. Give the text to replace.');
  const starts: number[] = [];
  // Overlapping matches make a single edit ambiguous too.
  for (let at = flat.indexOf(old); at !== -1; at = flat.indexOf(old, at + (all ? old.length : 1))) {
    if (starts.push(at) > MAX_MATCHES) throw new Error(`old_string occurs over ${MAX_MATCHES} times. Use a script.`);
  }
  if (starts.length === 0) throw notFound(flat, old);
  if (starts.length > 1 && !all) {
    const lines = starts.slice(0, 5).map((start) => lineAt(flat, start));
    throw new Error(
      `old_string occurs ${starts.length} times, first at lines ${lines.join(', ')}. Add text around it, or set replace_all.`,
    );
  }
  return splice(text, starts, old, fresh);
}

/** `content` with the line endings of the `text` that it replaces, if that has any. */
export const rewriteText = (text: string, content: string): string =>
  text.includes('\n') ? splice(text, [0], withLf(text), withLf(content)) : content;
