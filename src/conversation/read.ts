// Reads a conversation file, skipping what is damaged.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { type Entry, FORMAT, type Header } from './entries';

/** The fields without which an entry of each type cannot be used, with their `typeof`. */
const SHRINK = { text: 'string', carried: 'object' };
const REQUIRED: Record<Entry['type'], Record<string, string>> = {
  frame: { frame: 'object' },
  tools: { tools: 'object' },
  prompt: { text: 'string' },
  note: { parts: 'object' },
  reply: { content: 'object' },
  result: { callId: 'string', content: 'object' },
  fold: SHRINK,
  compaction: { ...SHRINK, frame: 'object' },
  undo: { target: 'string' },
  pin: { target: 'string' },
  choices: { model: 'string', mode: 'string' },
  dropped: { feature: 'string' },
  request: { model: 'string', usage: 'object', markers: 'object' },
  changes: { files: 'object' },
  notice: { text: 'string' },
  rewind: { from: 'string' },
};

function parse(line: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(line) as object) };
  } catch {
    return {};
  }
}

function isEntry(value: Record<string, unknown>): boolean {
  if (typeof value.type !== 'string' || !Object.hasOwn(REQUIRED, value.type)) return false;
  const fields = Object.entries({ id: 'string', at: 'number', ...REQUIRED[value.type as Entry['type']] });
  return fields.every(([name, type]) => typeof value[name] === type && value[name] !== null);
}

/** Yields each line as a header or an entry, or null where it is neither. Throws on a newer format. */
export async function* recordsOf(path: string): AsyncGenerator<Header | Entry | null> {
  const input = createReadStream(path, 'utf8');
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      if (!line.trim()) continue;
      const value = parse(line.trim());
      if (typeof value.format === 'number' && value.format > FORMAT) {
        throw new Error(
          `This conversation was saved by a newer Strata (format ${value.format}). Update Strata to open it.`,
        );
      }
      yield typeof value.format === 'number' || isEntry(value) ? (value as unknown as Header | Entry) : null;
    }
  } finally {
    input.destroy();
  }
}

export async function readEntries(path: string): Promise<{ entries: Entry[]; damaged: number }> {
  const [entries, ids] = [[] as Entry[], new Set<string>()];
  let damaged = 0;
  for await (const record of recordsOf(path)) {
    if (!record) damaged++;
    if (!record || 'format' in record || ids.has(record.id)) continue;
    // The child of a lost entry takes its place in the chain.
    if (record.parent !== null && !ids.has(record.parent)) record.parent = entries.at(-1)?.id ?? null;
    ids.add(record.id);
    entries.push(record);
  }
  return { entries, damaged };
}
