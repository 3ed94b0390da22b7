// Which conversation is open, and the way to another.
import { conversationFiles, openConversation } from '../conversation/store';
import { Catalog } from '../model/catalog';
import { messageOf } from '../system/errors';
import { Jobs } from '../tools/jobs';
import { plural } from '../view/format';
import type { Snapshot, ViewState } from '../view/types';
import { Feed } from './feed';
import type { Host } from './host';
import { type Opening, Session, type Shared } from './session';
import { stateOf } from './state';
import { StatusLine } from './status-line';
import { Workspace } from './workspace';

/** While the cache is warm the state is looked at this often, since a timer does not count a laptop's sleep. */
const TICK_MS = 15_000;

export class Conversations {
  session: Session;
  readonly shared: Shared;
  #view: { state: () => ViewState; statusLine: StatusLine };
  #switching: Promise<unknown> = Promise.resolve();
  #tick: NodeJS.Timeout | undefined;
  readonly #onOpen: ((session: Session) => void)[] = [];

  /** `resume` is an id, or `latest` for the newest conversation if there is one. */
  static async open(host: Host, resume?: string): Promise<Conversations> {
    let changed = () => undefined as unknown;
    const conversations = new Conversations(host, await Workspace.open(host, undefined, () => changed()));
    changed = conversations.shared.feed.changed;
    try {
      await conversations.connect();
      const id = resume === 'latest' ? (await conversationFiles(conversations.shared.workspace.dir))[0]?.id : resume;
      if (id) await conversations.resume(id);
    } catch (error) {
      if (resume === 'latest') conversations.session.thread.notify('error', messageOf(error));
      else throw await conversations.close().then(() => error);
    }
    return conversations;
  }

  private constructor(host: Host, workspace: Workspace) {
    const feed = new Feed(this);
    this.shared = { host, feed, workspace, jobs: new Jobs(feed.changed), catalog: undefined, demo: false };
    this.session = new Session(this.shared, { source: 'startup' });
    this.#view = viewOf(this.session);
  }

  onOpen(listener: (session: Session) => void): void {
    this.#onOpen.push(listener);
    listener(this.session);
  }

  state(): ViewState {
    const state = this.#view.state();
    const { history, stable } = state.cache;
    const [next] = [history, stable].flatMap((warmth) => (warmth.state === 'warm' ? [warmth.until] : []));
    clearTimeout(this.#tick);
    if (next)
      this.#tick = setTimeout(this.shared.feed.changed, Math.min(TICK_MS, next - this.shared.host.now())).unref();
    return state;
  }

  snapshot(): Snapshot {
    return { state: this.state(), ...this.session.chat.page() };
  }

  async connect(): Promise<void> {
    const { shared } = this;
    const endpoint = await shared.host.endpoint();
    if (JSON.stringify(endpoint) === JSON.stringify(shared.catalog?.endpoint)) return;
    shared.catalog = endpoint && new Catalog(endpoint);
    shared.demo = endpoint?.demo ?? false;
    // The pickers want the list, but nothing waits for it.
    if (shared.host.interactive)
      void shared.catalog?.lookUp(this.session.thread.choices.model).then(shared.feed.changed);
  }

  /** The key, the settings, the trust or the folders may have changed. */
  async hostChanged(): Promise<void> {
    const { host, workspace } = this.shared;
    await this.connect();
    const [roots, known] = [host.place().roots, workspace.project.place.roots];
    if (roots.length === known.length && roots.every((root) => known.includes(root))) return workspace.reload();
    const { file } = this.session;
    await this.#switch(async () => {
      await this.session.close();
      await this.#moveTo(workspace.cwd);
      const same = this.shared.workspace.cwd === workspace.cwd && file.started;
      return same ? this.#saved(file.id) : { source: 'startup' };
    });
  }

  /** The stable layers' cache entries are handed on: they are still warm if the files have not changed. */
  clear(root?: string): Promise<Session> {
    return this.#switch(async () => {
      const { thread } = this.session;
      const { head, blocks } = thread.prompt.layout;
      const inherited = [head, ...blocks.filter(({ zone }) => zone === 'frame')].flatMap(
        ({ key }) => thread.ledger.get(key) ?? [],
      );
      await this.session.close();
      await (root && root !== this.shared.workspace.cwd ? this.#moveTo(root) : this.shared.workspace.reload());
      return { source: 'clear', choices: thread.choices, inherited };
    });
  }

  async resume(id: string): Promise<void> {
    if (id !== this.session.file.id) await this.#switch(() => this.#saved(id));
  }

  /** Resolves when no switch is under way. */
  settled(): Promise<unknown> {
    return this.#switching;
  }

  async close(): Promise<void> {
    await this.#switching;
    this.shared.feed.close();
    clearTimeout(this.#tick);
    this.#view.statusLine.close();
    await Promise.all([this.shared.jobs.stopAll(), this.session.close()]);
    await this.shared.workspace.close();
  }

  async #saved(id: string): Promise<Opening> {
    const { dir, cwd } = this.shared.workspace;
    const { damaged, ...saved } = await openConversation(dir, cwd, id);
    return {
      source: 'resume',
      saved,
      warning: damaged
        ? `${plural(damaged, 'damaged line')} of this conversation's file had to be skipped.`
        : undefined,
    };
  }

  async #moveTo(root: string): Promise<void> {
    const { shared } = this;
    await shared.workspace.close();
    shared.workspace = await Workspace.open(shared.host, root, shared.feed.changed);
  }

  #switch(prepare: () => Promise<Opening>): Promise<Session> {
    const switched = this.#switching.then(async () => {
      const opening = await prepare();
      await this.session.close();
      this.#view.statusLine.close();
      const session = (this.session = new Session(this.shared, opening));
      this.#view = viewOf(session);
      for (const listener of this.#onOpen) listener(session);
      // Saved at once, so that a reload comes back to the new conversation and not the old one.
      if (opening.source === 'clear') session.thread.log.append({ type: 'choices', ...session.thread.choices });
      this.shared.feed.reset();
      return session;
    });
    this.#switching = switched.catch(() => undefined);
    return switched;
  }
}

function viewOf(session: Session) {
  const statusLine = new StatusLine(session);
  return { statusLine, state: stateOf(session, () => statusLine.read()) };
}
