import { createReadStream } from 'node:fs';
import { textOf } from '../conversation/context';
import { linesOf } from '../system/lines';
import { parseLine, type TranscriptRecord } from './records';
import { labelOf, spokenOf } from './spoken';

export interface Reading {
  records: TranscriptRecord[];
  brokenLines: number;
}

const TITLE_LENGTH = 100;

/** Streams a transcript, or a range of its bytes. */
export async function readRecords(file: string, range: { start?: number; end?: number } = {}): Promise<Reading> {
  const reading: Reading = { records: [], brokenLines: 0 };
  for await (const padded of linesOf(createReadStream(file, range), Infinity)) {
    const line = padded?.trim(); // Also of a byte order mark and a carriage return.
    if (!line) continue;
    const records = parseLine(line);
    if (records.length === 0) reading.brokenLines++;
    reading.records.push(...records);
  }
  return reading;
}

/** The name given by the user, else by Claude Code, else the first prompt. */
export function titleOf(records: TranscriptRecord[]): string {
  const named = records
    .filter((record) => record.kind === 'title')
    .filter(({ title }) => title.trim())
    .sort((a, b) => a.rank - b.rank)
    .at(-1);
  let title = named?.title;
  if (!named?.rank) {
    for (const record of records) {
      const spoken = record.kind === 'user' && record.role === 'typed' ? spokenOf(textOf(record.content)) : undefined;
      if (spoken?.type !== 'prompt' || !spoken.text) continue;
      title = spoken.text;
      break;
    }
  }
  return labelOf(title ?? 'Untitled conversation', TITLE_LENGTH);
}
