// What code carries through a compaction, so that nothing depends on the summary being good.
import { type Context, type Message, partsOf, resultsOf } from '../conversation/context';
import type { Part } from '../conversation/entries';
import { handleOf } from '../prompt/wording';
import { shortPath } from '../system/paths';
import { checklistIn, newest, pinnedIn } from './fold';
import { isOnlyWords, pinOf } from './originals';

/** The share of the window that the user's own messages may take. */
const MESSAGE_SHARE = 0.1;

const LONG_PASTE_CHARS = 4000;
const PASTE_END_CHARS = 500;
const LEDGER_FILES = 100;

export interface Carried {
  keepFrom: string | null;
  /** The user's messages, oldest first. */
  messages: string[];
  /** The handles of those that are not whole. */
  shortened: string[];
  files: string[];
  carried: Part[];
}

export interface Budget {
  cwd: string;
  window: number;
  tokensOf: (text: string) => number;
}

/** Something that the user said, with its handle. */
interface Said {
  id: string;
  text: string;
}

function saidIn(message: Message): Said[] {
  if (message.type === 'step') {
    return resultsOf([message]).flatMap(({ id, said }) => (said ? [{ id, text: said }] : []));
  }
  if (message.type === 'note') return [];
  const { id, text, images } = message;
  const attached = images?.length ?? partsOf(message).some(({ kind }) => kind === 'mention');
  return [{ id, text: attached ? `${text} [with attachments: ${handleOf(id)}]` : text }];
}

/** Long pastes give way first, largest first, and then the oldest messages. A pinned one never does. */
function fitMessages(said: readonly Said[], pins: ReadonlySet<string>, { window, tokensOf }: Budget) {
  const free = said.filter(({ id }) => !pins.has(id));
  const short = new Map<string, string>();
  let excess = free.reduce((sum, { text }) => sum + tokensOf(text), 0) - window * MESSAGE_SHARE;
  const shorten = ({ id, text }: Said, to: string) => {
    const from = short.get(id) ?? text;
    if (excess <= 0 || to.length >= from.length) return;
    excess += tokensOf(to) - tokensOf(from);
    short.set(id, to.toWellFormed());
  };
  const pastes = free.filter(({ text }) => text.length > LONG_PASTE_CHARS);
  for (const paste of pastes.sort((a, b) => b.text.length - a.text.length)) {
    const { id, text } = paste;
    shorten(paste, `${text.slice(0, PASTE_END_CHARS)} [the rest: ${handleOf(id)}] ${text.slice(-PASTE_END_CHARS)}`);
  }
  for (const message of free) shorten(message, `[${handleOf(message.id)}]`);
  return { messages: said.map(({ id, text }) => short.get(id) ?? text), shortened: [...short.keys()] };
}

function fileLedger(messages: readonly Message[], cwd: string): string[] {
  const changed = new Map<string, boolean>();
  for (const { path, action } of resultsOf(messages).flatMap(({ files }) => files ?? [])) {
    const was = changed.get(path) ?? false;
    changed.delete(path);
    changed.set(path, was || action !== 'read');
  }
  const line = (label: string, wanted: boolean) => {
    const paths = [...changed].filter(([, was]) => was === wanted).map(([path]) => path);
    const named = paths.slice(-LEDGER_FILES).map((path) => shortPath(path, cwd));
    const more = paths.length > LEDGER_FILES ? ` and ${paths.length - LEDGER_FILES} earlier` : '';
    return paths.length ? [`${label}: ${named.join(', ')}${more}`] : [];
  };
  return [...line('Changed', true), ...line('Read', false)];
}

/** Files that were active, mentioned or touched since the last compaction, or in the steps that stay. */
export const filesInUse = ({ messages, compactedAt }: Context, cut: number): string[] => [
  ...new Set(
    messages
      .slice(Math.min(compactedAt, cut))
      .flatMap((message) =>
        message.type === 'prompt'
          ? (message.files ?? [])
          : resultsOf([message]).flatMap(({ files = [] }) => files.map(({ path }) => path)),
      ),
  ),
];

export function carriedOver(context: Context, cut: number, budget: Budget): Carried {
  const { messages, pins } = context;
  const replaced = messages.slice(0, cut);
  const lasting = replaced.flatMap(partsOf).filter(({ kind }) => kind === 'skill' || kind === 'facts');
  // A pinned prompt is whole among the user's messages, so it needs a copy only for its attachments.
  const pinned = pinnedIn(context, 0, cut, budget.cwd).filter(
    (original) => original.label !== 'User' || !isOnlyWords(original),
  );
  return {
    ...fitMessages(replaced.flatMap(saidIn), pins, budget),
    keepFrom: messages[cut]?.id ?? null,
    files: fileLedger(replaced, budget.cwd),
    carried: [...newest([...lasting, ...checklistIn(replaced)]), ...pinned.map(pinOf)],
  };
}
