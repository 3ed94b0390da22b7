// The chat that a front end sees: the transcript, plus whatever is streaming.
import type { Entry } from '../conversation/entries';
import { SHOWN_CHARS, Transcript } from '../view/transcript';
import type { ChatItem } from '../view/types';
import type { Feed } from './feed';
import type { Thread } from './thread';

const PAGE = 200;

/** A command's output is passed on this often, however fast it comes. */
const PROGRESS_MS = 80;

type Draft = Extract<ChatItem, { streaming: boolean }>;

export class Chat {
  /** Built when first asked for, so that a run without a sidebar never pays for it. */
  #transcript: Transcript | undefined;
  #drafts: Draft[] = [];
  #draftCount = 0;
  readonly #output = new Map<string, string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly thread: Thread,
    private readonly feed: Feed,
    private readonly memoryDir: () => string | undefined,
    private readonly busy: () => boolean,
  ) {
    thread.log.onAppend((entry) => this.#show(entry));
  }

  get transcript(): Transcript {
    if (this.#transcript) return this.#transcript;
    const { log, context, around } = this.thread;
    const tokensOf = (text: string) => this.thread.estimator.text(text);
    this.#transcript = Transcript.of(log.branch, context, { cwd: around.cwd, tokensOf, memoryDir: this.memoryDir() });
    if (!this.busy()) this.#transcript.interrupt();
    return this.#transcript;
  }

  /** The page that ends before the item `id`, or the newest page. */
  page(id?: string): { items: ChatItem[]; earlier: number } {
    const { items } = this.transcript;
    const end = id === undefined ? items.length : Math.max(0, this.transcript.position(id));
    const earlier = Math.max(0, end - PAGE);
    return {
      items: [...items.slice(earlier, end), ...(id === undefined ? this.#drafts.map((draft) => ({ ...draft })) : [])],
      earlier,
    };
  }

  /** The text of the reply so far. */
  get streamed(): string {
    return this.#drafts.map(({ kind, text }) => (kind === 'text' ? text : '')).join('');
  }

  stream(kind: Draft['kind'], text: string): void {
    const last = this.#drafts.at(-1);
    if (last?.kind === kind) {
      last.text += text;
      this.feed.emit({ type: 'delta', id: last.id, text });
    } else if (text) {
      const common = { id: `draft:${++this.#draftCount}`, text, streaming: true };
      const draft: Draft = kind === 'text' ? { ...common, kind, tokens: 0, pinned: false } : { ...common, kind };
      this.#drafts.push(draft);
      this.#emit([{ ...draft }], [], []);
    }
  }

  endStream(): void {
    this.#emit([], [], this.#drafts.splice(0));
  }

  progress(callId: string, text: string): void {
    if (!this.#transcript && !this.feed.listening) return;
    this.#output.set(callId, ((this.#output.get(callId) ?? '') + text).slice(-SHOWN_CHARS));
    this.#timer ??= setTimeout(() => this.#showProgress(), PROGRESS_MS);
  }

  #showProgress(): void {
    this.#timer = undefined;
    for (const [id, text] of this.#output) {
      const item = this.transcript.get(id);
      if (item?.kind !== 'tool' || item.status !== 'running') continue;
      const whole = item.text + text;
      const next = this.transcript.replace({ ...item, text: whole.slice(-SHOWN_CHARS) });
      if (whole.length > SHOWN_CHARS) this.#emit([], [next], []);
      else this.feed.emit({ type: 'delta', id, text });
    }
    this.#output.clear();
  }

  #show(entry: Entry): void {
    const removed = entry.type === 'reply' ? this.#drafts.splice(0) : [];
    if (entry.type === 'rewind') {
      this.#transcript = undefined;
      this.feed.reset();
    } else if (this.#transcript) {
      const { added, changed } = this.#transcript.add(entry);
      const marked = ['fold', 'compaction', 'undo', 'pin'].includes(entry.type)
        ? this.#transcript.mark(this.thread.context)
        : [];
      this.#emit(added, [...changed, ...marked], removed);
    }
  }

  #emit(added: ChatItem[], changed: ChatItem[], removed: readonly ChatItem[]): void {
    if (added.length + changed.length + removed.length)
      this.feed.emit({ type: 'items', added, changed, removed: removed.map(({ id }) => id) });
  }
}
