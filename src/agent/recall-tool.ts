// The Recall tool: an original by its handle, or a search of the conversation and of project knowledge.
import type { Original } from '../context/originals';
import type { Recall } from '../context/recall';
import { changedSince, handleOf, moreAt, noSuchHandle, NOTHING_RECALLED, tag } from '../prompt/wording';
import { hashOf, loadFile } from '../tools/files/load';
import type { RecallInput, ToolOutput } from '../tools/tool';
import { plural } from '../view/format';
import type { Session } from './session';
import type { Thread } from './thread';

const PAGE_CHARS = 90_000;
const DOCUMENT_PAGE_CHARS = 10_000;
const HITS = { conversation: 6, knowledge: 4 };

const filesOf = ({ called }: Original) => called?.result?.files ?? [];

async function staleness({ host }: Session, original: Original): Promise<string[]> {
  const notes = filesOf(original).map(async ({ path, hash }) => {
    const bytes = await loadFile(path, host.files).catch(() => undefined);
    return bytes && hashOf(bytes) === hash ? [] : [changedSince(path)];
  });
  return (await Promise.all(notes)).flat();
}

function page(text: string, offset: number, chars: number): string[] {
  const end = offset + chars;
  return [text.slice(offset, end), ...(end < text.length ? [moreAt(end)] : [])];
}

export async function runRecall(
  session: Session,
  thread: Thread,
  recall: Recall,
  input: RecallInput,
): Promise<ToolOutput> {
  const { workspace } = session;
  const { handle, query = '', offset = 0 } = input;
  const { messages } = thread.context;
  // A deny rule that was added after the read still holds.
  const allowed = (original: Original) => !filesOf(original).some(({ path }) => workspace.denies(path));

  if (handle) {
    const document = workspace.knowledge.text(handle);
    if (document !== undefined) return { content: page(document, offset, DOCUMENT_PAGE_CHARS).join('\n'), outcome: '' };
    const found = await recall.get(messages, handle.trim().replace(/^#/, ''));
    if (!found || !allowed(found.original)) throw new Error(noSuchHandle(handle));
    const { original } = found;
    const text = [...(await staleness(session, original)), ...page(found.text, offset, PAGE_CHARS)].join('\n');
    return { content: [{ type: 'text', text }, ...original.images], outcome: original.label };
  }

  const [said, known] = await Promise.all([
    recall.search(messages, query, HITS.conversation),
    workspace.knowledge.search(query, HITS.knowledge),
  ]);
  const hits = [
    ...(await Promise.all(
      said
        .filter(({ original }) => allowed(original))
        .map(async ({ original, excerpt, offset }) => {
          const attributes = { handle: handleOf(original.handle), from: original.label, offset: String(offset) };
          return tag('hit', [...(await staleness(session, original)), excerpt].join('\n'), attributes);
        }),
    )),
    ...known.map(({ id, excerpt, offset }) => tag('hit', excerpt, { handle: id, offset: String(offset) })),
  ];
  return { content: hits.join('\n') || NOTHING_RECALLED, outcome: plural(hits.length, 'hit') };
}
