// What is being completed at the caret, and with what.
import type { ViewState } from '../../src/view/types';

export interface Trigger {
  sign: '/' | '@';
  query: string;
  /** Where the sign is. */
  start: number;
}

/** A command opens the message; a mention opens a word, which an e-mail address does not. */
export function triggerAt(text: string, caret: number): Trigger | undefined {
  const before = text.slice(0, caret);
  if (/^\/[^\s/]*$/.test(before)) return { sign: '/', query: before.slice(1), start: 0 };
  const start = before.lastIndexOf('@');
  if (start < 0 || /[^\s(]/.test(before.charAt(start - 1))) return undefined;
  const query = before.slice(start + 1);
  return /\s/.test(query) ? undefined : { sign: '@', query, start };
}

/** The exact name first, then those that start with the query, then those that contain it. */
export function matchCommands(commands: ViewState['commands'], query: string): ViewState['commands'] {
  const wanted = query.toLowerCase();
  const rank = ({ name }: { name: string }) => (name === query ? 0 : name.toLowerCase().startsWith(wanted) ? 1 : 2);
  return commands.filter(({ name }) => name.toLowerCase().includes(wanted)).sort((a, b) => rank(a) - rank(b));
}

export function complete(
  text: string,
  { sign, query, start }: Trigger,
  value: string,
): { text: string; caret: number } {
  const head = `${text.slice(0, start)}${sign}${/\s/.test(value) ? `"${value}"` : value} `;
  return { text: head + text.slice(start + 1 + query.length).replace(/^ /, ''), caret: head.length };
}
