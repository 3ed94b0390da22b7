// Keeps a log on disk, one line for each entry, written before the entry is shown.
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../system/errors';
import { type Entry, FORMAT, type Header } from './entries';

export const fileOf = (dir: string, id: string): string => join(dir, `${id}.jsonl`);

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

export class LogFile {
  id: string;
  /** Why the newest entries are only in memory. Every later save tries them again. */
  failure: string | undefined;
  /** Another window wrote to the conversation, so this one went on in a copy. */
  forked = false;
  #saved: number;
  #size: number;
  /** The file may end in half a line. */
  #torn: boolean;

  constructor(
    private readonly dir: string,
    private readonly cwd: string,
    existing?: { id: string; entries: number; size: number },
  ) {
    this.id = existing?.id ?? randomUUID();
    this.#saved = existing?.entries ?? 0;
    this.#size = existing?.size ?? 0;
    this.#torn = existing !== undefined;
  }

  get path(): string {
    return fileOf(this.dir, this.id);
  }

  get started(): boolean {
    return this.#saved > 0;
  }

  /** No lock is taken, so none can outlive a crash: a file of an unexpected size has another writer. */
  save(entries: readonly Entry[]): void {
    try {
      if (sizeOf(this.path) !== this.#size) this.#fork();
      if (!this.#size) mkdirSync(this.dir, { recursive: true, mode: 0o700 });
      const header: Header = { format: FORMAT, id: this.id, cwd: this.cwd, createdAt: entries[0]?.at ?? 0 };
      const records = this.#saved ? entries.slice(this.#saved) : [header, ...entries];
      const text = `${this.#torn && this.#size ? '\n' : ''}${records.map((record) => JSON.stringify(record)).join('\n')}\n`;
      this.#append(text);
      [this.#saved, this.#torn, this.failure] = [entries.length, false, undefined];
    } catch (error) {
      [this.#torn, this.failure] = [true, messageOf(error)];
    }
  }

  #append(text: string): void {
    try {
      appendFileSync(this.path, text, { mode: 0o600 });
      this.#size += Buffer.byteLength(text);
    } catch (error) {
      this.#size = sizeOf(this.path);
      throw error;
    }
  }

  #fork(): void {
    this.forked ||= sizeOf(this.path) > 0;
    [this.id, this.#saved, this.#size] = [randomUUID(), 0, 0];
  }
}
