// The smallest things in a prompt that have a layer, a source and a size.
import { textOf } from '../conversation/context';
import type { ImageBlock, Layer, Part, PartKind, ToolCall, ToolSchema } from '../conversation/entries';
import { type Size, sizeOf } from './tokens';

export interface Piece {
  kind: PartKind | 'system' | 'tool' | 'summary' | 'fold' | 'prompt' | 'reply' | 'thinking' | 'call';
  layer: Layer;
  label: string;
  size: Size;
  text: () => string;
  /** The chat item that shows it. */
  item?: string;
  call?: ToolCall;
}

/** An image's tokens depend on its pixels, up to 4,784. This is a screenshot's; the next usage corrects it. */
const IMAGE_TOKENS = 1600;

const sizes = new WeakMap<object, Size>();

/** Entries never change, so each `source` is measured once. */
export function piece(source: object, piece: Omit<Piece, 'size'>, blocks = 1, known = 0): Piece {
  const size = sizes.get(source) ?? sizeOf(piece.kind === 'thinking' ? '' : piece.text(), blocks, known);
  sizes.set(source, size);
  return { ...piece, size };
}

export const imageTokens = (content: readonly { type: string }[] = []): number =>
  IMAGE_TOKENS * content.filter((block) => block.type === 'image').length;

export const imagesIn = (content: readonly { type: string }[]): ImageBlock[] =>
  content.filter((block): block is ImageBlock => block.type === 'image');

export const partPiece = (part: Part): Piece =>
  piece(
    part,
    { kind: part.kind, layer: part.layer, label: part.label, text: () => part.text },
    0,
    imageTokens(part.images),
  );

export const wireTool = ({ name, description, input_schema }: ToolSchema) => ({ name, description, input_schema });

export const toolPiece = (tool: ToolSchema): Piece =>
  piece(tool, { kind: 'tool', layer: 'L3', label: tool.name, text: () => JSON.stringify(wireTool(tool)) });

export const callPiece = (call: ToolCall): Piece =>
  piece(call, { kind: 'call', layer: 'L5', label: call.name, item: call.id, call, text: () => JSON.stringify(call) });

export const resultPiece = (call: ToolCall, content: readonly { type: string }[]): Piece =>
  piece(
    content,
    { kind: 'call', layer: 'L5', label: call.name, item: call.id, call, text: () => textOf(content) },
    1,
    imageTokens(content),
  );
