import { inSlices } from '../system/slices';
import type { TranscriptRecord } from './records';

/** The records of one conversation, linked to their parents. Abandoned branches stay in a transcript. */
export class RecordTree {
  readonly #records: TranscriptRecord[] = [];
  readonly #positions = new Map<string, number>();
  readonly #parents = new Map<TranscriptRecord, TranscriptRecord | undefined>();
  /** What follows a compaction may name the last preserved message as its parent, and so bypass the summary. */
  readonly #resumeAt = new Map<number, number>();

  static async of(all: TranscriptRecord[]): Promise<RecordTree> {
    const tree = new RecordTree();
    await inSlices(all, (record) => tree.#add(record));
    await inSlices(tree.#records.entries(), ([position, record]) => tree.#link(record, position));
    return tree;
  }

  #add(record: TranscriptRecord) {
    if (record.uuid === undefined || this.#positions.has(record.uuid)) return;
    this.#positions.set(record.uuid, this.#records.length);
    this.#records.push(record);
  }

  #link(record: TranscriptRecord, position: number) {
    // A parent that was lost with a broken line is most likely the record before.
    let parent = record.parent === undefined ? -1 : (this.#positions.get(record.parent) ?? position - 1);
    if (record.kind === 'boundary') {
      const tail = this.#positions.get(record.preserved.at(-1) ?? '') ?? position;
      if (tail < position) parent = Math.max(parent, tail);
      if (parent < 0) parent = position - 1;
      if (tail < position) this.#resumeAt.set(tail, this.#summaryAfter(position));
    } else {
      const resume = this.#resumeAt.get(parent) ?? position;
      if (resume < position) parent = resume;
    }
    this.#parents.set(record, this.#records[parent]);
  }

  #summaryAfter(boundary: number): number {
    const next = this.#records[boundary + 1];
    return next?.kind === 'user' && next.role === 'summary' ? boundary + 1 : boundary;
  }

  /** The record and those before it, nearest first, across compactions and until a loop closes. */
  *lineage(start: TranscriptRecord | undefined): Generator<TranscriptRecord> {
    const seen = new Set<TranscriptRecord>();
    for (let record = start; record && !seen.has(record); record = this.#parents.get(record)) {
      seen.add(record);
      yield record;
    }
  }

  /** The branch that the conversation ended on, oldest first. */
  async liveBranch(): Promise<TranscriptRecord[]> {
    const last = this.#records.findLast(({ kind }) => kind === 'user' || kind === 'response' || kind === 'boundary');
    const branch: TranscriptRecord[] = [];
    await inSlices(this.lineage(last), (record) => branch.push(record));
    return branch.reverse();
  }
}
