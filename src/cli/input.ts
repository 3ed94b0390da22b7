// The messages that come from the command line or from stdin.
import * as z from 'zod';
import { textOf } from '../conversation/context';
import type { ImageBlock } from '../conversation/entries';
import { imagesIn } from '../prompt/pieces';
import { linesOf } from '../system/lines';

/** The most that a request may have. */
const MAX_BYTES = 32 * 2 ** 20;
const TOO_LARGE = { problem: 'The input is over the limit of 32 MB. Save it to a file and name that instead.' };

type Message = { text: string; images?: ImageBlock[] } | { problem: string };

const block = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image'),
    source: z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
  }),
]);
const userLine = z.object({
  type: z.literal('user'),
  message: z.object({ content: z.union([z.string(), z.array(block)]) }),
});

function messageIn(line: string): Message {
  try {
    const { content } = userLine.parse(JSON.parse(line)).message;
    return typeof content === 'string' ? { text: content } : { text: textOf(content), images: imagesIn(content) };
  } catch {
    return { problem: 'Each line must be {"type":"user","message":{"role":"user","content":"text"}}.' };
  }
}

export async function* messagesIn(stdin: AsyncIterable<Buffer>): AsyncGenerator<Message> {
  for await (const line of linesOf(stdin, MAX_BYTES)) {
    if (line === null) yield TOO_LARGE;
    else if (line.trim()) yield messageIn(line.trim());
  }
}

/** The arguments, or if there are none, all of stdin. */
export async function promptIn(words: readonly string[], stdin: NodeJS.ReadStream): Promise<Message> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of words.length || stdin.isTTY ? [] : (stdin as AsyncIterable<Buffer>)) {
    if ((size += chunk.length) > MAX_BYTES) return TOO_LARGE;
    chunks.push(chunk);
  }
  const text = words.join(' ') || new TextDecoder().decode(Buffer.concat(chunks));
  return text.trim() ? { text } : { problem: 'Give a prompt: strata -p "prompt"' };
}
