// Sends a front end what has changed, and nothing else.
import type { Patch, Snapshot, ViewState } from '../../view/types';

/** Changes within one frame go out together. */
const FRAME_MS = 16;

export class Feed {
  readonly #listeners = new Set<(patch: Patch) => void>();
  readonly #sent = new Map<string, { value: unknown; json: string }>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly source: { state(): ViewState; snapshot(): Snapshot }) {}

  get listening(): boolean {
    return this.#listeners.size > 0;
  }

  subscribe(listener: (patch: Patch) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(patch: Patch): void {
    for (const listener of this.#listeners) listener(patch);
  }

  /** Another conversation or branch is showing. */
  reset(): void {
    this.#sent.clear();
    if (this.listening) this.emit({ type: 'snapshot', snapshot: this.source.snapshot() });
    this.changed();
  }

  /** The state may have changed. */
  changed = (): void => {
    if (this.listening) this.#timer ??= setTimeout(() => this.flush(), FRAME_MS);
  };

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.listening) return;
    const changes = Object.entries(this.source.state()).filter(([key, value]: [string, unknown]) => {
      const sent = this.#sent.get(key);
      if (sent?.value === value) return false;
      const json = JSON.stringify(value);
      this.#sent.set(key, { value, json });
      return sent?.json !== json;
    });
    if (changes.length) this.emit({ type: 'state', state: Object.fromEntries(changes) });
  }

  close(): void {
    this.#listeners.clear();
    clearTimeout(this.#timer);
  }
}
