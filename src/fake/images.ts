import type { Part } from './body';
import { reject } from './errors';

type Source = Extract<Part, { type: 'image' }>['source'];
type Size = [width: number, height: number];

function jpegSize(bytes: Buffer): Size {
  const isFrame = (kind: number) => kind >= 0xc0 && kind <= 0xc2;
  let at = 2;
  while (!isFrame(bytes.readUInt8(at + 1))) at += 2 + bytes.readUInt16BE(at + 2);
  return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
}

function webpSize(bytes: Buffer): Size {
  const low14 = (bits: number) => bits & 0x3fff;
  const chunk = bytes.toString('latin1', 12, 16);
  if (chunk === 'VP8X') return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (chunk === 'VP8L') return [low14(bytes.readUInt32LE(21)) + 1, low14(bytes.readUInt32LE(21) >> 14) + 1];
  return [low14(bytes.readUInt16LE(26)), low14(bytes.readUInt16LE(28))];
}

const FORMATS: Record<Source['media_type'], { magic: string; size: (bytes: Buffer) => Size }> = {
  'image/png': { magic: '\x89PNG', size: (bytes) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)] },
  'image/gif': { magic: 'GIF8', size: (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)] },
  'image/jpeg': { magic: '\xff\xd8', size: jpegSize },
  'image/webp': { magic: 'RIFF', size: webpSize },
};

export function imageSize({ media_type, data }: Source): Size {
  const bytes = Buffer.from(data, 'base64');
  const { magic, size } = FORMATS[media_type];
  if (bytes.toString('latin1', 0, magic.length) !== magic) reject(`Image does not match the media type ${media_type}`);
  try {
    return size(bytes);
  } catch {
    return reject('Could not process image');
  }
}

export function imageTokens(source: Source): number {
  const [width, height] = imageSize(source);
  return Math.min(4784, Math.ceil(width / 28) * Math.ceil(height / 28));
}
