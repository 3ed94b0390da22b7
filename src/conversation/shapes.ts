// What a line must hold to be used as an entry. Other fields pass unchecked, so that a later release can add some.
import * as z from 'zod';
import { type Entry, MODES } from './entries';

const [text, number] = [z.string(), z.number()];

const image = z.object({ type: z.literal('image'), source: z.object({ media_type: text, data: text }) });
const KNOWN_BLOCKS = [
  image,
  z.object({ type: z.literal('text'), text }),
  z.object({ type: z.literal('thinking'), thinking: text }),
  z.object({ type: z.literal('tool_use'), id: text, name: text }),
  z.object({ type: z.literal('tool_reference'), tool_name: text }),
] as const;
const otherBlock = z.object({
  type: text.refine((type) => KNOWN_BLOCKS.every(({ shape }) => shape.type.value !== type)),
});
const content = z.array(z.union([z.discriminatedUnion('type', KNOWN_BLOCKS), otherBlock]));

const images = z.array(image).optional();
const layer = z.enum(['L1', 'L2', 'L3', 'L4', 'L5']);
const parts = z.array(z.object({ kind: text, layer, label: text, text, images }));
const tools = z.array(z.object({ name: text, input_schema: z.object({}) }));
const frame = z.object({ system: text, tools, parts });
const files = z.array(z.object({ path: text }));
const shrink = { keepFrom: text.nullable(), text, carried: parts, before: number, after: number };

const FIELDS: Record<Entry['type'], z.ZodRawShape> = {
  frame: { frame },
  tools: { tools },
  prompt: { text, images, parts: parts.optional(), files: z.array(text).optional() },
  note: { parts },
  reply: { content, thinkingTokens: number },
  result: {
    callId: text,
    content,
    outcome: text,
    files: files.optional(),
    todos: z.array(z.object({ content: text })).optional(),
  },
  fold: shrink,
  compaction: { ...shrink, frame, summary: text },
  undo: { target: text },
  pin: { target: text },
  choices: {
    model: text,
    effort: text.nullable(),
    mode: z.enum(MODES),
  },
  dropped: { feature: text, model: text },
  request: {
    model: text,
    startedAt: number,
    usage: z.object({ input: number, read: number, write5m: number, write1h: number, output: number }),
    markers: z.array(z.object({ key: text, ttl: z.enum(['5m', '1h']), tokens: number })),
    measure: z.object({ counts: z.array(number), known: number }).optional(),
  },
  changes: { turn: text, files },
  notice: { text },
  rewind: { from: text },
};

const SHAPES = new Map<unknown, z.ZodType>(
  Object.entries(FIELDS).map(([type, fields]) => [type, z.object({ id: text, at: number, ...fields })]),
);

export const isEntry = (value: unknown): value is Entry =>
  SHAPES.get((value as Partial<Entry> | null)?.type)?.safeParse(value).success ?? false;
