import type { TranscriptRecord } from './records';

/** The records of one conversation, linked to their parents. Abandoned branches stay in a transcript. */
export class RecordTree {
  private readonly records: TranscriptRecord[] = [];
  private readonly positions = new Map<string, number>();
  private readonly parents = new Map<TranscriptRecord, TranscriptRecord | undefined>();

  constructor(all: TranscriptRecord[]) {
    for (const record of all) {
      if (record.uuid === undefined || this.positions.has(record.uuid)) continue;
      this.positions.set(record.uuid, this.records.length);
      this.records.push(record);
    }
    /** What follows a compaction may name the last preserved message as its parent, and so bypass the summary. */
    const resumeAt = new Map<number, number>();
    for (const [position, record] of this.records.entries()) {
      // A parent that was lost with a broken line is most likely the record before.
      let parent = record.parent === undefined ? -1 : (this.positions.get(record.parent) ?? position - 1);
      if (record.kind === 'boundary') {
        const tail = this.positions.get(record.preserved.at(-1) ?? '') ?? position;
        if (tail < position) parent = Math.max(parent, tail);
        if (parent < 0) parent = position - 1;
        if (tail < position) resumeAt.set(tail, this.summaryAfter(position));
      } else {
        const resume = resumeAt.get(parent) ?? position;
        if (resume < position) parent = resume;
      }
      this.parents.set(record, this.records[parent]);
    }
  }

  private summaryAfter(boundary: number): number {
    const next = this.records[boundary + 1];
    return next?.kind === 'user' && next.role === 'summary' ? boundary + 1 : boundary;
  }

  /** The record and those before it, nearest first, across compactions and until a loop closes. */
  *lineage(start: TranscriptRecord | undefined): Generator<TranscriptRecord> {
    const seen = new Set<TranscriptRecord>();
    for (let record = start; record && !seen.has(record); record = this.parents.get(record)) {
      seen.add(record);
      yield record;
    }
  }

  /** The branch that the conversation ended on, oldest first. */
  liveBranch(): TranscriptRecord[] {
    const last = this.records.findLast(({ kind }) => kind === 'user' || kind === 'response' || kind === 'boundary');
    return [...this.lineage(last)].reverse();
  }
}
