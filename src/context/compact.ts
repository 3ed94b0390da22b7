// What code carries through a compaction, so that nothing depends on the summary being good.
import { relative } from 'node:path';
import { type Context, type Message, resultsOf } from '../conversation/context';
import type { EntryOf, Part } from '../conversation/entries';
import { handleOf } from '../prompt/wording';
import { checklistIn, newest } from './fold';
import { originalsOf, pinOf } from './originals';

/** The share of the window that the user's own messages may take. */
export const MESSAGE_SHARE = 0.1;

const LONG_PASTE_CHARS = 4000;
const PASTE_END_CHARS = 500;
const LEDGER_FILES = 100;

export interface Carried {
  keepFrom: string | null;
  /** The user's messages, oldest first. */
  messages: string[];
  /** How many of them were shortened to a recall handle. */
  shortened: number;
  files: string[];
  carried: Part[];
}

/** Long pastes give way first, largest first, and then the oldest messages. */
function fitMessages(prompts: readonly EntryOf<'prompt'>[], budget: number, tokensOf: (text: string) => number) {
  const kept = prompts.map(({ id, text, images }) => ({
    id,
    text: images?.length ? `${text} [with images: ${handleOf(id)}]` : text,
    shortened: false,
  }));
  let total = kept.reduce((sum, { text }) => sum + tokensOf(text), 0);
  const shorten = (message: (typeof kept)[number], text: string) => {
    if (total <= budget || text.length >= message.text.length) return;
    total += tokensOf(text) - tokensOf(message.text);
    Object.assign(message, { text: text.toWellFormed(), shortened: true });
  };
  for (const message of kept
    .filter(({ text }) => text.length > LONG_PASTE_CHARS)
    .sort((a, b) => b.text.length - a.text.length)) {
    const { id, text } = message;
    shorten(message, `${text.slice(0, PASTE_END_CHARS)} [the rest: ${handleOf(id)}] ${text.slice(-PASTE_END_CHARS)}`);
  }
  for (const message of kept) shorten(message, `[${handleOf(message.id)}]`);
  return { messages: kept.map(({ text }) => text), shortened: kept.filter(({ shortened }) => shortened).length };
}

function fileLedger(messages: readonly Message[], cwd: string): string[] {
  const changed = new Map<string, boolean>();
  for (const { path, action } of resultsOf(messages).flatMap(({ files }) => files ?? [])) {
    const was = changed.get(path) ?? false;
    changed.delete(path);
    changed.set(path, was || action !== 'read');
  }
  const line = (label: string, wanted: boolean) => {
    const paths = [...changed].filter(([, was]) => was === wanted).map(([path]) => relative(cwd, path));
    const more = paths.length > LEDGER_FILES ? ` and ${paths.length - LEDGER_FILES} earlier` : '';
    return paths.length ? [`${label}: ${paths.slice(-LEDGER_FILES).join(', ')}${more}`] : [];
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

export function carriedOver(
  context: Context,
  cut: number,
  { cwd, window, tokensOf }: { cwd: string; window: number; tokensOf: (text: string) => number },
): Carried {
  const { messages, pins } = context;
  const replaced = messages.slice(0, cut);
  const prompts = replaced.filter((message) => message.type === 'prompt');
  const said = fitMessages(prompts, window * MESSAGE_SHARE, tokensOf);
  const whole = new Set(prompts.filter(({ text }, i) => said.messages[i] === text).map(({ id }) => id));
  const parts = replaced.flatMap((message) => (message.type === 'step' ? [] : (message.parts ?? [])));
  const pinned = (pins.size ? replaced : [])
    .flatMap((message) => originalsOf(message, cwd))
    .filter(({ item }) => pins.has(item) && !whole.has(item));
  return {
    ...said,
    keepFrom: messages[cut]?.id ?? null,
    files: fileLedger(replaced, cwd),
    carried: [
      ...newest([...parts.filter(({ kind }) => kind === 'skill' || kind === 'facts'), ...checklistIn(replaced)]),
      ...pinned.map(pinOf),
    ],
  };
}
