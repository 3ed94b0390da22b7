// Finds the original of anything that was folded, summarised or cut.
import { readFile } from 'node:fs/promises';
import type { Message } from '../conversation/context';
import { inputOf, type Original, originalsOf } from './originals';
import { SearchIndex } from './search/index';

export interface Found {
  original: Original;
  excerpt: string;
  offset: number;
}

/** All that belongs to a handle: a prompt with its attachments, a reply with its thinking, a call with its whole output. */
async function wholeText(message: Message, original: Original): Promise<string> {
  const { called, text } = original;
  if (called) {
    const spill = called.result?.spill;
    return `${inputOf(called)}\n\n${spill ? await readFile(spill, 'utf8').catch(() => text) : text}`;
  }
  const extras =
    message.type === 'step'
      ? message.reply.content.flatMap((block) =>
          block.type === 'thinking' && block.thinking ? [`Thinking: ${block.thinking}`] : [],
        )
      : (message.parts ?? []).flatMap((part) => (part.kind === 'mention' || part.kind === 'editor' ? [part.text] : []));
  return [text, ...extras].filter(Boolean).join('\n\n');
}

export class Recall {
  readonly #index = new SearchIndex();
  readonly #indexed = new Map<string, Original>();
  /** How far the index has got along the branch, and the message there, which a rewind would take away. */
  #reached = { count: 0, id: '' };
  #updating: Promise<unknown> = Promise.resolve();

  constructor(private readonly cwd: string) {}

  /** `id` is a handle or the id of a chat item. */
  async get(messages: readonly Message[], id: string): Promise<{ original: Original; text: string } | undefined> {
    const holds = (message: Message) =>
      message.id === id ||
      (message.type === 'step' && message.calls.some(({ call, result }) => call.id === id || result?.id === id));
    const message = messages.findLast(holds);
    const original = message && originalsOf(message, this.cwd).find(({ handle, item }) => handle === id || item === id);
    return message && original && { original, text: await wholeText(message, original) };
  }

  /** Nothing is indexed until it is needed, which keeps the work off every step's path. */
  async search(messages: readonly Message[], query: string, limit: number): Promise<Found[]> {
    this.warm(messages);
    await this.#updating;
    const hits = await this.#index.search(query, limit);
    return hits.flatMap(({ id, excerpt, offset }) => {
      const original = this.#indexed.get(id);
      return original ? [{ original, excerpt, offset }] : [];
    });
  }

  /** Indexes in the background, for a search that is likely to come. */
  warm(messages: readonly Message[]): void {
    this.#updating = this.#updating.then(() => this.#update(messages));
    this.#index.warm();
  }

  async #update(messages: readonly Message[]): Promise<void> {
    if ((messages[this.#reached.count - 1]?.id ?? '') !== this.#reached.id) {
      for (const handle of this.#indexed.keys()) this.#index.remove(handle);
      this.#indexed.clear();
      this.#reached.count = 0;
    }
    // The last step seen may have gained results since.
    for (const message of messages.slice(Math.max(0, this.#reached.count - 1))) {
      for (const original of originalsOf(message, this.cwd)) {
        const { called, handle } = original;
        // A search would otherwise find the searches before it.
        if (this.#indexed.has(handle) || called?.call.name === 'Recall') continue;
        this.#indexed.set(handle, original);
        this.#index.add(handle, await wholeText(message, original));
      }
    }
    this.#reached = { count: messages.length, id: messages.at(-1)?.id ?? '' };
  }
}
