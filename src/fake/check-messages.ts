// What the API refuses in the order and content of messages.
import { allParts, type Block, type Body, type Message } from './body';
import { reject } from './errors';
import { imageSize } from './images';
import type { ModelSpec } from './models';

const BLOCKS_BY_ROLE: Record<Message['role'], Block['type'][]> = {
  user: ['text', 'image', 'document', 'tool_result'],
  assistant: ['text', 'thinking', 'redacted_thinking', 'tool_use'],
  system: ['text', 'tool_addition', 'tool_removal'],
};

/** Neighbours of one role, which the API reads as one message. */
interface Turn {
  role: Message['role'];
  content: Block[];
  path: string;
}

/** Effort-only messages may sit anywhere, so they are left out. */
export function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  messages.forEach(({ role, content }, i) => {
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length) turns.push({ role, content: [...content], path: `messages.${i}` });
  });
  return turns;
}

export function checkMessages(body: Body, model: ModelSpec): void {
  body.messages.forEach((message, i) => checkMessage(message, `messages.${i}`, model));
  const turns = turnsOf(body.messages);
  checkPlacement(turns);
  checkPairing(turns);
  checkResults(body);
  checkImages(body, model);
  if (body.max_tokens !== undefined && turns.at(-1)?.role === 'assistant') {
    reject('This model does not support assistant message prefill. The conversation must end with a user message.');
  }
}

function checkMessage({ role, content, clear_at, output_config }: Message, path: string, model: ModelSpec): void {
  const stray = content.find((block) => !BLOCKS_BY_ROLE[role].includes(block.type));
  if (stray) reject(`${path}: ${stray.type} blocks are not allowed in ${role} messages`);
  if (!content.length && !output_config) reject(`${path}: all messages must have non-empty content`);
  if (role === 'system' && !model.systemRole) reject(`${path}: role "system" is not supported for this model`);
  if (role !== 'system' && (clear_at || output_config)) {
    reject(`${path}.${clear_at ? 'clear_at' : 'output_config'}: Extra inputs are not permitted`);
  }
  if (output_config && !model.effortMessages) reject(`${path}.output_config: not supported for this model`);
  const bareText = !output_config && content.every((block) => block.type === 'text' && !block.cache_control);
  if (clear_at === 'next_user_message' && !bareText) {
    reject(`${path}: a message with clear_at holds only text, without cache_control`);
  }
}

function checkPlacement(turns: Turn[]): void {
  turns.forEach(({ role, path }, i) => {
    if (role !== 'system') return;
    if (turns[i - 1]?.role !== 'user') reject(`${path}: a system message must follow a user message`);
    if (turns[i + 1]?.role === 'user') reject(`${path}: a system message must be last or precede an assistant message`);
  });
}

function checkPairing(turns: Turn[]): void {
  const seen = new Set<string>();
  const open = new Set<string>();
  const requireAnswered = (path: string) => {
    if (open.size)
      reject(`${path}: tool_use ids without tool_result blocks immediately after: ${[...open].join(', ')}`);
  };
  for (const { role, content, path } of turns) {
    for (const block of content) {
      if (block.type === 'tool_use') {
        if (seen.has(block.id)) reject(`${path}: tool_use ids must be unique: ${block.id}`);
        seen.add(block.id);
        open.add(block.id);
      } else if (block.type === 'tool_result') {
        if (!open.delete(block.tool_use_id)) reject(`${path}: unexpected tool_use_id ${block.tool_use_id}`);
      } else if (role !== 'assistant') requireAnswered(path);
    }
    if (role !== 'assistant') requireAnswered(path);
  }
  requireAnswered('messages');
}

function checkResults(body: Body): void {
  for (const part of allParts(body)) {
    if (part.type !== 'tool_result') continue;
    const { content, tool_use_id: id } = part;
    if (part.is_error && !content.length) reject(`tool_result ${id}: content cannot be empty if is_error is true`);
    const references = content.filter((inner) => inner.type === 'tool_reference').length;
    if (references && references < content.length) {
      reject(`tool_result ${id}: tool_reference blocks cannot be mixed with other content`);
    }
  }
}

function checkImages(body: Body, model: ModelSpec): void {
  const images = allParts(body).filter((part) => part.type === 'image');
  const most = model.window > 200_000 ? 600 : 100;
  if (images.length > most) reject(`too many images: ${images.length} > ${most}`);
  const side = images.length > 20 ? 2000 : 8000;
  for (const { source } of images) {
    if (source.data.length > 10 * 2 ** 20) reject('image exceeds 10 MB maximum');
    if (Math.max(...imageSize(source)) > side) reject(`image dimensions exceed max allowed size: ${side} pixels`);
  }
}

/** Some endpoints may insist on the thinking of a tool turn that is still open. `thoughtful` holds its calls' ids. */
export function checkOpenTurn({ messages }: Body, thoughtful: ReadonlySet<string>): void {
  const turns = turnsOf(messages);
  const start = turns.findLastIndex(({ role, content }) => role === 'user' && content[0]?.type !== 'tool_result');
  for (const { content, path } of turns.slice(start + 1)) {
    const first = content[0]?.type;
    if (first !== 'thinking' && content.some((block) => block.type === 'tool_use' && thoughtful.has(block.id))) {
      reject(`${path}.content.0.type: Expected \`thinking\` or \`redacted_thinking\`, but found \`${String(first)}\`.`);
    }
  }
}
