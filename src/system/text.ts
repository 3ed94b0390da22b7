// Text cut to a length, never in the middle of a character.

const LINE_CHARS = 200;

export function oneLine(text: string, max = LINE_CHARS): string {
  const line = text
    .trim()
    .slice(0, 4 * max)
    .replace(/\s+/g, ' ');
  return (line.length > max || text.trim().length > 4 * max ? `${line.slice(0, max - 1)}…` : line).toWellFormed();
}

export const shorten = (text: string, max: number): string =>
  text.length > max ? `${text.slice(0, max - 1).replace(/\p{Surrogate}$/u, '')}…` : text;
