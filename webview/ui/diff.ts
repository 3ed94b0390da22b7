export interface DiffLine {
  kind: 'added' | 'deleted' | 'same' | 'gap';
  text: string;
}

const KINDS: Record<string, DiffLine['kind']> = { '+': 'added', '-': 'deleted', '@': 'gap', '\\': 'gap' };

/** The lines of one file's unified diff. Its header ends at the first hunk, so a removed `-- comment` is no header. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.replace(/\r?\n$/, '').split(/\r?\n/);
  const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
  return lines.slice(Math.max(firstHunk, 0)).map((text) => ({ kind: KINDS[text.charAt(0)] ?? 'same', text }));
}
