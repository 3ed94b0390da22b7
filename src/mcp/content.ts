// What a server returns, as blocks that the API accepts.
import type { ContentBlock, ReadResourceResult } from '@modelcontextprotocol/client';
import type { ImageBlock, TextBlock } from '../conversation/entries';
import { capped } from './schema';

/** The tool pipeline shows the model far less and saves the rest to a file; this bounds that file. */
const MAX_TEXT_CHARS = 4_000_000;
/** The lowest limit among the API's hosts. */
const MAX_IMAGE_CHARS = 5 * 1024 * 1024;
const MAX_IMAGES = 10;

export type Block = TextBlock | ImageBlock;

const uncut = (text: string): TextBlock => ({ type: 'text', text });
export const textBlock = (text: string): TextBlock => uncut(capped(text, MAX_TEXT_CHARS));

/** The API rejects an image whose bytes are not of the declared type, so the server's word is not taken. */
const SIGNATURES = [
  ['iVBORw0KGgo', 'image/png'],
  ['/9j/', 'image/jpeg'],
  ['R0lGOD', 'image/gif'],
  ['UklGR', 'image/webp'],
] as const;

function binary(data: string, mimeType = 'binary data'): Block {
  const type = mimeType.startsWith('image/') ? SIGNATURES.find(([start]) => data.startsWith(start))?.[1] : undefined;
  if (type && data.length <= MAX_IMAGE_CHARS)
    return { type: 'image', source: { type: 'base64', media_type: type, data } };
  return textBlock(`[Left out: ${Buffer.byteLength(data, 'base64')} bytes of ${mimeType}, which cannot be shown]`);
}

function blockOf(content: ContentBlock): Block {
  switch (content.type) {
    case 'text':
      return uncut(content.text);
    case 'image':
    case 'audio':
      return binary(content.data, content.mimeType);
    case 'resource_link':
      return textBlock(`[Resource ${content.name}: ${content.uri}] ${content.description ?? ''}`.trim());
    case 'resource':
      return 'text' in content.resource
        ? uncut(content.resource.text)
        : binary(content.resource.blob, content.resource.mimeType);
  }
}

/** One text block, then the images. Never empty, since the API rejects blank text. */
export function blocksOf(contents: readonly ContentBlock[]): Block[] {
  const blocks = contents.map(blockOf);
  const images = blocks.filter((block) => block.type === 'image');
  const texts = blocks.flatMap((block) => (block.type === 'text' && block.text.trim() ? block.text : []));
  if (images.length > MAX_IMAGES) texts.push(`[Left out: ${images.length - MAX_IMAGES} more images]`);
  if (texts.length + images.length === 0) texts.push('(no output)');
  return [...(texts.length > 0 ? [textBlock(texts.join('\n'))] : []), ...images.slice(0, MAX_IMAGES)];
}

export const resourceBlocks = ({ contents }: ReadResourceResult): Block[] =>
  blocksOf(contents.map((resource) => ({ type: 'resource', resource })));
