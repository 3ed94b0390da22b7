import { diffArrays } from 'diff';

/** Past this many changed lines the comparison would hold up the extension host. */
const MAX_CHANGED_LINES = 400;

const linesOf = (bytes: Uint8Array) =>
  Buffer.from(bytes)
    .toString('latin1')
    .split(/(?<=\n|\r(?!\n))/);

/**
 * An editor evens out line ends and replaces the bytes that it cannot decode. Given what it would save without
 * and with the user's changes, this gives those changes with every other line as it is on disk, if it can.
 */
export function keepUntouchedLines(
  disk: Uint8Array,
  untouched: Uint8Array,
  edited: Uint8Array,
): Uint8Array | undefined {
  if (Buffer.compare(disk, untouched) === 0) return edited;
  const original = linesOf(disk);
  const before = linesOf(untouched);
  const changes = diffArrays(before, linesOf(edited), { maxEditLength: MAX_CHANGED_LINES });
  if (!changes || original.length !== before.length) return undefined;

  let line = 0;
  const lines = changes.flatMap(({ added, removed, value }) => {
    if (added) return value;
    line += value.length;
    return removed ? [] : original.slice(line - value.length, line);
  });
  return Buffer.from(lines.join(''), 'latin1');
}
