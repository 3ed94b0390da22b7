import { oneLine } from '../system/text';

const INTERRUPTION = /^\[Request interrupted by user[^\]]*\]$/;

function tagged(text: string, tag: string): string | undefined {
  const [start, end] = [text.indexOf(`<${tag}>`), text.indexOf(`</${tag}>`)];
  return start >= 0 && end > start ? text.slice(start + tag.length + 2, end).trim() : undefined;
}

/** A user record's text as the user saw it: their own words or command, or something that Claude Code told them. */
export function spokenOf(text: string): { type: 'prompt' | 'notice'; text: string } {
  if (INTERRUPTION.test(text)) return { type: 'notice', text: text.slice(1, -1) };
  if (text.startsWith('<local-command-stdout>')) {
    return { type: 'notice', text: tagged(text, 'local-command-stdout') ?? '' };
  }
  const command = text.startsWith('<command-') ? tagged(text, 'command-name') : undefined;
  return { type: 'prompt', text: command ? `${command} ${tagged(text, 'command-args') ?? ''}`.trim() : text };
}

/** Text from a transcript as a label, which can neither break a line nor steer a terminal. */
export const labelOf = (text: string, length: number): string => oneLine(text, length).replace(/\p{Cc}/gu, ' ');
