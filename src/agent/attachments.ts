// What a message brings with it: the active editor, and the files and resources that it mentions.
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { textOf } from '../conversation/context';
import type { Part } from '../conversation/entries';
import { editorPart, mentionPart } from '../prompt/parts';
import { imagesIn } from '../prompt/pieces';
import { messageOf } from '../system/errors';
import { MAX_RESULT_CHARS } from '../tools/capture';
import { readTool } from '../tools/files/read';
import { resultOf } from '../tools/result';
import { shortPath } from '../tools/target';
import type { ToolContext, ToolOutput } from '../tools/tool';
import type { Session } from './session';

const MAX_MENTIONS = 20;
const MENTION = /(?<![^\s(])@(?:"([^"\n]{1,500})"|([^\s#]{1,500}))(?:#L?(\d+)(?:-L?(\d+))?)?/g;

/** The active file and selection, unless that is turned off, denied, or just what the model was last told. */
export function editorParts(session: Session): Part[] {
  const { host, workspace } = session;
  const editor = host.editor();
  if (!editor || !host.options().shareEditor || workspace.denies(editor.path)) return [];
  const { selection } = editor;
  const cut =
    selection && selection.text.length > MAX_RESULT_CHARS
      ? { ...selection, text: `${selection.text.slice(0, MAX_RESULT_CHARS)}…` }
      : selection;
  const part = editorPart(editor.path, cut);
  return session.parts().findLast(({ kind }) => kind === 'editor')?.text === part.text ? [] : [part];
}

/** Caps outside content as a tool's result is capped. */
export function cappedPart({ workspace }: Session, label: string, content: ToolOutput['content']): Part {
  const blocks = resultOf('', { content, outcome: '' }, workspace.spillDir, readTool.maxChars).content;
  return mentionPart(label, textOf(blocks), imagesIn(blocks));
}

/** A mention may end a sentence, so it is tried without its last punctuation too. */
async function fileNamed(name: string, { workspace }: Session): Promise<string | undefined> {
  for (const spelling of new Set([name, name.replace(/[.,;:!?)]+$/, '')])) {
    const path = resolve(
      workspace.cwd,
      spelling.replace(/^~(?=[\\/])/, () => workspace.project.place.home),
    );
    if ((await stat(path).catch(() => undefined))?.isFile()) return path;
  }
  return undefined;
}

export async function mentionsIn(
  text: string,
  session: Session,
  tools: ToolContext,
): Promise<{ files: string[]; parts: Part[] }> {
  const { workspace, thread } = session;
  const [files, parts] = [[] as string[], [] as Part[]];
  const mentions = new Map([...text.matchAll(MENTION)].map((match) => [match[0], match]));
  for (const [, quoted, bare = '', from, to] of [...mentions.values()].slice(0, 5 * MAX_MENTIONS)) {
    const name = quoted ?? bare;
    const server = workspace.hub.servers().find((server) => name.startsWith(`${server.name}:`))?.name;
    const path = server ? undefined : await fileNamed(name, session);
    if (!server && !path) continue;
    try {
      if (parts.length === MAX_MENTIONS) throw new Error(`A message may mention ${MAX_MENTIONS} files.`);
      if (server)
        parts.push(
          cappedPart(
            session,
            name,
            await workspace.hub.readResource(server, name.slice(server.length + 1), tools.signal),
          ),
        );
      if (!path) continue;
      if (workspace.denies(path)) throw new Error('A deny rule covers it.');
      files.push(path);
      const range = from ? { offset: Number(from), limit: Math.max(1, Number(to ?? from) - Number(from) + 1) } : {};
      const { content } = await readTool.run({ file_path: path, ...range }, { ...tools, callId: '' });
      parts.push(cappedPart(session, path, content));
    } catch (error) {
      thread.notify('warning', `${path ? shortPath(path, workspace.cwd) : name} was not attached. ${messageOf(error)}`);
    }
  }
  return { files, parts };
}
