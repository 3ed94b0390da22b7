import type { FileTouch } from '../../conversation/entries';

type Lines = NonNullable<FileTouch['lines']>;

function coverWhole(reads: Lines[]): boolean {
  let reached = 0;
  for (const { from, to, of } of reads.toSorted((a, b) => a.from - b.from)) {
    if (from > reached + 1) return false;
    reached = Math.max(reached, to);
    if (reached >= of) return true;
  }
  return false;
}

/** Whether the model knows all of the content with this hash: it read every line, wrote it, or edited what it knew. */
export function hasSeen(touches: readonly FileTouch[], hash: string): boolean {
  const known = new Set<string | undefined>();
  const reads = new Map<string, Lines[]>();
  for (const touch of touches) {
    if (touch.action === 'written' || (touch.action === 'edited' && known.has(touch.before))) known.add(touch.hash);
    if (touch.action === 'read' && touch.lines) {
      const ranges = [...(reads.get(touch.hash) ?? []), touch.lines];
      reads.set(touch.hash, ranges);
      if (coverWhole(ranges)) known.add(touch.hash);
    }
  }
  return known.has(hash);
}
