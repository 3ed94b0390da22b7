// A tool that a server provides. The server checks the input; the pipeline permits and caps as for any other.
import * as z from 'zod';
import type { ResultBlock, ToolSchema } from '../conversation/entries';
import { checkImage } from './image';
import { blocksOf, textOf } from './result';
import type { Tool, ToolOutput } from './tool';

/** Above this many in one request, the API lowers the size that it accepts. */
const MAX_IMAGES = 20;

type Call = (input: Record<string, unknown>, signal: AbortSignal) => Promise<Pick<ToolOutput, 'content' | 'isError'>>;

function sendable(blocks: ResultBlock[]): ResultBlock[] {
  let images = 0;
  return blocks.map((block) => {
    if (block.type !== 'image') return block;
    const image =
      ++images > MAX_IMAGES
        ? { problem: `is past the first ${MAX_IMAGES}` }
        : checkImage(Buffer.from(block.source.data, 'base64'));
    return 'block' in image ? image.block : { type: 'text', text: `[An image was left out: it ${image.problem}.]` };
  });
}

export const externalTool = (
  { name, description, input_schema, deferred }: ToolSchema,
  readOnly: boolean,
  call: Call,
): Tool<Record<string, unknown>> => ({
  name,
  description,
  deferred,
  schema: z.record(z.string(), z.unknown()),
  inputSchema: input_schema,
  access: () => ({ kind: 'named', readOnly }),
  async run(input, { signal }) {
    const { content, isError } = await call(input, signal);
    const blocks = sendable(blocksOf(content));
    const text = textOf(blocks);
    return { content: blocks, isError, outcome: isError ? text || 'failed' : `${text.length} characters` };
  },
});
