// The project that a conversation runs in. Each line of a file or of a command's output starts with a label,
// by which the scripted model tells what is still in its prompt.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../../src/fake/tokens';
import type { Conversation } from './workload';

const WORDS =
  'array bytes cursor delete entry filter group handler input length merge number output query range source';
const VOCABULARY = WORDS.split(' ');
const OUTPUT_WIDTH = 70;

/** The headings of CLAUDE.md and of the rule for source files. */
export const INSTRUCTION_MARKS = ['PROJECT-INSTRUCTIONS', 'SCOPED-RULE'] as const;

/** About `chars` characters of words, ending in a semicolon, and the same for the same seed. */
export function prose(chars: number, seed: string): string {
  let text = '';
  for (let round = 0; text.length < chars; round++) {
    text += digest(seed, round).replace(/./g, (hex) => `${VOCABULARY[parseInt(hex, 16)] ?? ''} `);
  }
  return `${text.slice(0, Math.max(1, chars - 1)).trimEnd()};`;
}

/** Consecutive lines of a file (`f3`) or of a command's output (`j12`). */
export interface Span {
  source: `${'f' | 'j'}${number}`;
  from: number;
  count: number;
}

export const labelsOf = ({ source, from, count }: Span): string[] =>
  Array.from({ length: count }, (_, i) => `${source}_${from + i}`);

/** The labels of the lines that `text` holds whole. */
export const labelsIn = (text: string): string[] => text.match(/[fj]\d+_\d+(?=: [a-z ]*;)/g) ?? [];

const labelled = (label: string, width: number, version = 0) =>
  `${label}: ${prose(width - label.length - 3, `${label}.${version}`)}`;
const bullets = (count: number, seed: string) =>
  Array.from({ length: count }, (_, i) => `- ${prose(97, `${seed}${i}`)}\n`).join('');

export class Workspace {
  /** Each file's lines as they should be on disk. */
  private readonly expected = new Map<Span['source'], string[]>();
  private commands = 0;

  constructor(
    private readonly root: string,
    { files, steps }: Conversation,
  ) {
    const written = steps.flatMap(({ calls = [] }) => calls.flatMap(([kind, file]) => (kind === 'write' ? file : [])));
    files.forEach(([count, width], file) => {
      const source = `f${file}` as const;
      const lines = labelsOf({ source, from: 1, count }).map((label) => labelled(label, width));
      this.expected.set(source, lines);
      if (!written.includes(file)) this.save(this.path(source), this.text(source));
    });
    const [project, rule] = INSTRUCTION_MARKS;
    const frontMatter = '---\npaths:\n  - "src/**/*.ts"\n---\n';
    this.save(join(root, 'CLAUDE.md'), `# ${project}\n${bullets(75, project)}`);
    this.save(join(root, '.claude/rules/source.md'), `${frontMatter}# ${rule}\n${bullets(15, rule)}`);
    this.save(join(root, '.gitignore'), '.jobs/\n');
    this.save(join(root, 'job'), '#!/bin/sh\nexec sed -n "$2p" ".jobs/$1"\n', 0o755);
    const identity = ['-c', 'user.name=bench', '-c', 'user.email=bench@example.com'];
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) {
      execFileSync('git', [...identity, ...args], { cwd: root, env: { PATH: process.env.PATH }, stdio: 'ignore' });
    }
  }

  path(source: Span['source']): string {
    return join(this.root, `src/module${source.slice(1)}.ts`);
  }

  lines(source: Span['source']): string[] {
    return this.expected.get(source) ?? [];
  }

  text(source: Span['source']): string {
    return `${this.lines(source).join('\n')}\n`;
  }

  /** Prepares about `chars` characters for a command to print. */
  output(chars: number): Span {
    const span: Span = { source: `j${++this.commands}`, from: 1, count: Math.max(1, Math.round(chars / OUTPUT_WIDTH)) };
    const lines = labelsOf(span).map((label) => `${labelled(label, Math.min(chars, OUTPUT_WIDTH))}\n`);
    this.save(join(this.root, '.jobs', String(this.commands)), lines.join(''));
    return span;
  }

  /** A command of about `chars` characters that prints the span. */
  command({ source, from, count }: Span, chars: number): string {
    return `./job ${source.slice(1)} ${from},${from + count - 1} '${prose(Math.max(2, chars - 30), source)}'`;
  }

  /** Rewrites the span in the expected copy, and returns the edit that does the same on disk. */
  rewrite(span: Span, version: number): { old_string: string; new_string: string } {
    const lines = this.lines(span.source);
    const before = lines.slice(span.from - 1, span.from - 1 + span.count);
    // The closing mark comes and goes, so that even a line with no room for words changes.
    const after = before.map(
      (line, i) => labelled(`${span.source}_${span.from + i}`, line.length, version) + (line.endsWith('!') ? '' : '!'),
    );
    lines.splice(span.from - 1, span.count, ...after);
    return { old_string: before.join('\n'), new_string: after.join('\n') };
  }

  countWrongFiles(): number {
    const isRight = (source: Span['source']) =>
      existsSync(this.path(source)) && readFileSync(this.path(source), 'utf8') === this.text(source);
    return [...this.expected.keys()].filter((source) => !isRight(source)).length;
  }

  private save(path: string, text: string, mode?: number): void {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode });
  }
}
