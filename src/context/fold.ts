// A fold: old steps replaced by a record that code builds.
import { type Context, type Message, partsAt, resultsOf, textOf } from '../conversation/context';
import type { Part, Shrink } from '../conversation/entries';
import { todosPart } from '../prompt/parts';
import { handleOf, tag } from '../prompt/wording';
import { type Called, callLabel, originalsOf, pinOf } from './originals';

export const KEPT_STEPS = 6;

const LABEL_CHARS = 90;

/** The index of the first message that stays when the last `steps` steps are kept, with the prompts that led to them. */
export function cutKeeping({ messages, live }: Context, steps: number): number {
  let left = steps;
  for (let i = messages.length - 1; i >= live; i--) if (messages[i]?.type === 'step' && left-- === 0) return i + 1;
  return live;
}

const shorten = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars)}…`.toWellFormed() : text;

function callLine(called: Called, stepId: string, cwd: string): string {
  const { result } = called;
  const outcome = result ? result.outcome : 'interrupted';
  return `- ${shorten(callLabel(called, cwd), LABEL_CHARS)}${outcome && `: ${outcome}`} ${handleOf(result?.id ?? stepId)}`;
}

const isAttachment = ({ kind }: Part) => kind === 'mention' || kind === 'editor';

function linesOf(message: Message, cwd: string): string[] {
  if (message.type === 'note') return [];
  if (message.type === 'step') {
    const said = textOf(message.reply.content);
    return [...(said ? [`You: ${said}`] : []), ...message.calls.map((called) => callLine(called, message.id, cwd))];
  }
  const attached = [
    ...(message.parts ?? []).filter(isAttachment).map(({ label }) => label),
    ...(message.images ?? []).map(() => 'image'),
  ];
  return [
    `User: ${message.text}`,
    ...(attached.length ? [`- Attached ${attached.join(', ')} ${handleOf(message.id)}`] : []),
  ];
}

/** Of the parts with one kind and label, only the newest. */
export const newest = (parts: readonly Part[]): Part[] => {
  const last = new Map(parts.map((part) => [`${part.kind} ${part.label}`, part]));
  return parts.filter((part) => last.get(`${part.kind} ${part.label}`) === part);
};

export function checklistIn(messages: readonly Message[]): Part[] {
  const todos = resultsOf(messages).findLast((result) => result.todos)?.todos;
  return todos?.length ? [todosPart(todos)] : [];
}

/** What replaces the live messages before `cut`. */
export function foldOf(context: Context, cut: number, cwd: string): Pick<Shrink, 'keepFrom' | 'text' | 'carried'> {
  const { messages, live, pins } = context;
  const folded = messages.slice(live, cut);
  const parts = folded
    .flatMap((_, i) => partsAt(context, live + i))
    .filter((part) => !isAttachment(part) && part.kind !== 'guidance' && (part.kind !== 'pin' || pins.has(part.label)));
  // Words stay in the record as they are, so only pinned calls and images need a copy.
  const pinned = (pins.size ? folded : [])
    .flatMap((message) => originalsOf(message, cwd))
    .filter(({ item, called, images }) => pins.has(item) && (called ?? images.length));
  const facts = newest(parts.filter(({ kind }) => kind === 'facts'));
  return {
    keepFrom: messages[cut]?.id ?? null,
    text: tag('folded', folded.flatMap((message) => linesOf(message, cwd)).join('\n')),
    carried: [...parts.filter(({ kind }) => kind !== 'facts'), ...facts, ...checklistIn(folded), ...pinned.map(pinOf)],
  };
}
