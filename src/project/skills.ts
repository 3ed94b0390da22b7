// Turns a skill's body into the text that the model gets.
import { dirname } from 'node:path';
import type { Skill } from './types';

export interface SkillVariables {
  sessionId: string;
  projectDir: string;
  effort?: string | null;
}

/** Undefined for a command, which is a single file. */
export const folderOf = ({ path }: Skill): string | undefined =>
  /[\\/]skill\.md$/i.test(path) ? dirname(path) : undefined;

const COMMAND = /^```![ \t]*\n([^]*?)\n```[ \t]*$|(?<=^|\s)!`([^`\n]+)`/gm;
const PLACEHOLDER = /\\\$(?=\w)|\$\{(CLAUDE_\w+)\}|\$ARGUMENTS\[(\d+)\]|\$(\w+)/g;
const WORD = /(?:"(?:[^"\\]|\\.)*"|(?<![\p{L}\p{N}])'[^']*'|\\.|\S)+/gu;
const QUOTED = /"((?:[^"\\]|\\.)*)"|(?<![\p{L}\p{N}])'([^']*)'|\\([\s"'])/gu;

/** Splits as a shell would, except that the apostrophe in "don't" and the backslashes of a Windows path stay. */
const wordsOf = (args: string): string[] =>
  (args.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTED,
      (_, double?: string, single?: string, escaped?: string) =>
        double?.replace(/\\(["\\])/g, '$1') ?? single ?? escaped ?? '',
    ),
  );

/** Words, written so that a shell takes them as data when they follow `before`. */
function forShell(words: string[], before: string): string {
  const open = /(["'])[^]*$/.exec(before.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(["'][^]*)/g, '$1'))?.[1];
  if (open === '"') return words.join(' ').replace(/["$`\\]/g, '\\$&');
  const escaped = words.map((word) => word.replaceAll("'", `'\\''`));
  return escaped.map((word) => (open || /^[\w./:=@%+,-]+$/.test(word) ? word : `'${word}'`)).join(' ');
}

/**
 * One pass: neither an argument nor a command's output is ever searched for further placeholders or commands.
 * Rejects if `runShell` does.
 */
export async function renderSkill(
  skill: Skill,
  args: string,
  vars: SkillVariables,
  runShell: (command: string) => Promise<string>,
): Promise<string> {
  const words = wordsOf(args);
  const variables: Record<string, string | undefined> = {
    CLAUDE_SKILL_DIR: dirname(skill.path),
    CLAUDE_PROJECT_DIR: vars.projectDir,
    CLAUDE_SESSION_ID: vars.sessionId,
    CLAUDE_EFFORT: vars.effort ?? '',
  };
  /** A named argument that was not given is empty; a numbered one stays as it is written. */
  const argumentAt = (index: string | undefined, name = '') => {
    const position = skill.argumentNames.indexOf(name);
    return position < 0 ? words[Number(index ?? name)] : (words[position] ?? '');
  };
  const fill = (text: string, inCommand: boolean) =>
    text.replace(
      PLACEHOLDER,
      (whole, variable: string | undefined, index: string | undefined, name: string | undefined, at: number) => {
        if (whole === '\\$') return '$';
        if (name === 'ARGUMENTS') return inCommand ? forShell(words, text.slice(0, at)) : args.trim();
        const value = variable ? variables[variable] : argumentAt(index, name);
        if (value === undefined) return whole;
        return inCommand ? forShell([value], text.slice(0, at)) : value;
      },
    );

  let rendered = '';
  let from = 0;
  for (const { 0: whole, 1: fenced, 2: inline, index } of skill.body.matchAll(COMMAND)) {
    const command = fill(fenced ?? inline ?? '', true);
    const output = skill.runsShell
      ? await runShell(command)
      : `[not run, as this skill may not run commands: ${command}]`;
    rendered += fill(skill.body.slice(from, index), false) + output.trimEnd();
    from = index + whole.length;
  }
  rendered += fill(skill.body.slice(from), false);
  return words.length === 0 || /(?<!\\)\$ARGUMENTS/.test(skill.body)
    ? rendered
    : `${rendered}\n\nARGUMENTS: ${args.trim()}`;
}
