// A call in one line, for the chat, approvals and folds.
import { isAbsolute, relative, resolve, sep } from 'node:path';
import type { ToolCall } from '../conversation/entries';

const MAX_CHARS = 200;

/** The input that says most about a call. The first of these that it has is shown. */
const MAIN_INPUTS = ['command', 'pattern', 'url', 'skill', 'handle', 'query', 'bash_id', 'description', 'plan'];

export function oneLine(text: string, max = MAX_CHARS): string {
  const line = text
    .trim()
    .slice(0, 4 * max)
    .replace(/\s+/g, ' ');
  return (line.length > max || text.trim().length > 4 * max ? `${line.slice(0, max - 1)}…` : line).toWellFormed();
}

/** Relative inside the working folder, absolute outside it. */
export function shortPath(path: string, cwd: string): string {
  const inside = relative(cwd, path);
  return inside.split(sep, 1)[0] === '..' || isAbsolute(inside) ? path : inside || '.';
}

/** The input may be malformed or still incomplete. */
export function targetOf({ name, input }: ToolCall, cwd: string): { target: string; path?: string } {
  const fields: Record<string, unknown> = typeof input === 'object' ? { ...input } : {};
  const text = (key: string) => (typeof fields[key] === 'string' ? fields[key] : '');
  if (name.startsWith('mcp__')) return { target: Object.keys(fields).length ? oneLine(JSON.stringify(fields)) : '' };
  if (text('file_path')) {
    const path = resolve(cwd, text('file_path'));
    return { target: oneLine(shortPath(path, cwd)), path };
  }
  const where = text('path') && ` in ${shortPath(resolve(cwd, text('path')), cwd)}`;
  return { target: oneLine((MAIN_INPUTS.map(text).find(Boolean) ?? '') + where) };
}
