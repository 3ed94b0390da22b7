// Text that encodes back to exactly the bytes it came from.
import { isUtf8 } from 'node:buffer';

/** `latin1` stands for any legacy encoding: it maps each byte to one character and back. */
type Encoding = 'utf8' | 'utf16le' | 'utf16be' | 'latin1';

export interface TextFile {
  /** Without the byte order mark. */
  text: string;
  encoding: Encoding;
  bom: '' | typeof BOM;
}

export const BOM = '\uFEFF';
export const NEW_FILE: TextFile = { text: '', encoding: 'utf8', bom: '' };

/** Like git, takes a NUL in this many leading bytes to mean binary. */
const SNIFFED_BYTES = 8000;

function encodingOf(bytes: Buffer): Encoding | undefined {
  const mark = bytes.length % 2 === 0 ? bytes.toString('hex', 0, 2) : '';
  if (mark === 'fffe') return 'utf16le';
  if (mark === 'feff') return 'utf16be';
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return undefined;
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

export function decode(bytes: Buffer, path: string): TextFile {
  const encoding = encodingOf(bytes);
  if (!encoding)
    throw new Error(`${path} is a binary file (${bytes.length} bytes). Use Bash with a program that knows its format.`);
  const text = encoding === 'utf16be' ? Buffer.from(bytes).swap16().toString('utf16le') : bytes.toString(encoding);
  return text.startsWith(BOM) ? { text: text.slice(1), encoding, bom: BOM } : { text, encoding, bom: '' };
}

/** The bytes of `file` with `text` as its content. */
export function encode(text: string, file: TextFile): Buffer {
  if (file.encoding === 'latin1') {
    // The real encoding is unknown, so only characters that the file already holds have a known byte.
    const unknown = [...new Set(text.match(/\P{ASCII}/gu))].find((character) => !file.text.includes(character));
    if (unknown) {
      throw new Error(
        `The file is not UTF-8, so "${unknown}" cannot be written safely. Use an ASCII escape, or convert the file first.`,
      );
    }
  }
  const whole = file.bom + text;
  return file.encoding === 'utf16be' ? Buffer.from(whole, 'utf16le').swap16() : Buffer.from(whole, file.encoding);
}
