import type { TextBlock, ToolCall, Usage } from '../conversation/entries';
import { promptTokens } from '../model/prices';
import type { ResponseLine, TranscriptRecord } from './records';
import { inSlices } from '../system/slices';

/** An API response, put together from its lines. */
export interface Response {
  messageId: string;
  model: string;
  at: number;
  usage: Usage | undefined;
  content: (TextBlock | ToolCall)[];
  firstLine: TranscriptRecord;
}

/** Gives each line's response. Lines of one response share the object. */
export type Responses = Map<TranscriptRecord, Response>;

const sizeOf = (usage: Usage | undefined) => (usage ? promptTokens(usage) + usage.output : -1);
const identity = (block: TextBlock | ToolCall) => (block.type === 'text' ? block.text : block.id);

function merge(response: Response, line: ResponseLine) {
  // Every line repeats the usage, and early ones may have only part of the output.
  if (sizeOf(line.usage) > sizeOf(response.usage)) response.usage = line.usage;
  const known = new Set(response.content.map(identity));
  response.content.push(...line.content.filter((block) => !known.has(identity(block))));
}

export async function responsesOf(records: TranscriptRecord[]): Promise<Responses> {
  const byKey = new Map<string, Response>();
  const responses: Responses = new Map();
  let at = records.find((record) => record.at)?.at ?? 0;
  await inSlices(records, (record) => {
    at = record.at ?? at;
    if (record.kind !== 'response') return;
    const { messageId, requestId, model } = record;
    const key = `${messageId} ${requestId}`;
    const response = byKey.get(key) ?? { messageId, model, at, usage: undefined, content: [], firstLine: record };
    merge(response, record);
    byKey.set(key, response);
    responses.set(record, response);
  });
  return responses;
}
