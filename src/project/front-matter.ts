// Front matter as people write it. Each key is parsed by itself, so that one slip costs no other key. Pure.
import matter from 'gray-matter';
import { looseList, looseText } from './loose-yaml';
import { type Finding, lineSpan, TOP } from './problems';
import { Flag } from './schemas';
import type { Span } from './types';

export interface Field {
  /** As written. */
  key: string;
  /** All that follows the colon, further lines included. */
  raw: string;
  /** What YAML makes of it; undefined when it is not valid YAML. */
  value: unknown;
  span: Span;
}

export interface Document {
  /** By key, in lower case and without `-` or `_`. A repeated key has several. */
  fields: ReadonlyMap<string, Field[]>;
  /** The file with the front matter's lines emptied, so that line numbers still hold. */
  body: string;
  findings: Finding[];
}

const OPENING = /^\s*-{3,}(?: ?([a-z]+))?\s*$/i;
const CLOSING = /^ ?(-{3,}|\.{3})\s*$/;
const ENTRY = /^(\s*)["']?([A-Za-z_][\w-]*)["']?\s*[:=](?!\/\/)(.*)$/;
/** Unlike a sentence's "Note:", a key starts in lower case. */
const PLAIN_KEY = /^[a-z][\w-]*:/;
const KNOWN_ENTRY = /^\s*["']?(paths?|globs?|applyTo|alwaysApply|name|description)["']?\s*[:=]/i;
/** What may still be front matter after a blank line: an indented line, a comment, or a list item that is no sentence. */
const NOT_PROSE = /^(\s|#|$|- +(["'].*|\S+)\s*$)/;
const MAX_PREAMBLE_LINES = 20;
const MAX_LENGTH = 32_000;

const refuse = () => {
  throw new Error('Front matter is never run as code');
};
/** Passing options also turns off gray-matter's cache, which would answer a second parse of bad YAML with no data. */
const OPTIONS = { engines: { js: refuse, javascript: refuse } };

const idOf = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');
const isContent = (line: string): boolean => !/^\s*(#|$)/.test(line);

function parseEntry(yaml: string): unknown {
  try {
    return Object.values<unknown>(matter(`---\n${yaml}\n---\n`, OPTIONS).data)[0];
  } catch {
    return undefined;
  }
}

interface Block {
  open: number;
  /** The line after the last entry. */
  end: number;
  closed: boolean;
  language: string;
}

/** How many of the lines after the opening are front matter. A closing line far down may be a rule across the page. */
function extentOf(rest: string[], language: string): { length: number; closed: boolean } {
  const isProse = (line: string) => !ENTRY.test(line) && !NOT_PROSE.test(line);
  const close = rest.findIndex((line) => CLOSING.test(line));
  const gap = rest.findIndex((line, at) => !line.trim() && rest[at - 1]?.trim());
  const holdsProse = gap >= 0 && rest.slice(gap, close).some(isProse);
  if (close >= 0 && (!holdsProse || language || PLAIN_KEY.test(rest[close - 1] ?? '')))
    return { length: close, closed: true };
  const stops = [gap, rest.findIndex(isProse), rest.length];
  return { length: Math.min(...stops.filter((stop) => stop >= 0)), closed: false };
}

/** Text between two rules across the page is not front matter, so in any unusual form a known key must give it away. */
function findBlock(lines: string[]): Block | undefined {
  const open = lines.slice(0, MAX_PREAMBLE_LINES).findIndex((line) => OPENING.test(line));
  const preamble = lines.slice(0, open).join('\n').trim();
  if (open < 0 || /```|~~~/.test(preamble) || preamble.lastIndexOf('<!--') > preamble.lastIndexOf('-->'))
    return undefined;
  const language = OPENING.exec(lines[open] ?? '')?.[1]?.replace(/^ya?ml$/i, '') ?? '';
  const { length, closed } = extentOf(lines.slice(open + 1), language);
  const block = { open, end: open + 1 + length, closed, language };
  const entries = lines.slice(open + 1, block.end);
  const first = entries.find(isContent);
  const known = entries.some((line) => KNOWN_ENTRY.test(line));
  if (preamble || !closed) return known && PLAIN_KEY.test(first ?? '') && (closed || !preamble) ? block : undefined;
  // With no entry at all it is empty or commented out, unless it holds a heading.
  if (first === undefined) return entries.every((line) => /^\s*(#.*:|#\s*-|$)/.test(line)) ? block : undefined;
  return known || language || ENTRY.test(first) ? block : undefined;
}

function readFields(lines: string[], { open, end }: Block): Field[] {
  const starts: { line: number; indent: number; key: string; rest: string }[] = [];
  for (let line = open + 1; line < end; line++) {
    const [, indent = '', key, rest = ''] = ENTRY.exec(lines[line] ?? '') ?? [];
    const above = starts.at(-1);
    // A key that is indented by mistake cannot belong to an entry that already has its value.
    const slipped = KNOWN_ENTRY.test(lines[line] ?? '') && /^\s*[^\s|>#]/.test(above?.rest ?? '');
    if (key && (!above || indent.length <= above.indent || slipped)) {
      starts.push({ line, indent: indent.length, key, rest });
    }
  }
  return starts.map(({ line, key, rest }, index) => {
    const own = lines.slice(line, starts[index + 1]?.line ?? end);
    own.length = own.findLastIndex((text) => isContent(text) || /^\s+#/.test(text)) + 1;
    const span = { line, column: 0, endLine: line + own.length - 1, endColumn: own.at(-1)?.length ?? 0 };
    const yaml = own.join('\n').trimStart();
    const wellFormed = /^[^:=]*:(\s|$)/.test(yaml);
    return { key, raw: [rest, ...own.slice(1)].join('\n'), value: wellFormed ? parseEntry(yaml) : undefined, span };
  });
}

function blockFindings(lines: string[], { open, end, closed, language }: Block): Finding[] {
  const span = lineSpan(open, 0, lines[open]?.length ?? 0);
  const warning = (message: string, fix?: Finding['fix']): Finding => ({ span, severity: 'warning', message, fix });
  const findings: Finding[] = [];
  if (language) findings.push(warning(`Front matter must be YAML, so this "${language}" block is ignored.`));
  if (!closed) {
    const at = lines[end - 1]?.length ?? 0;
    const fix = { title: 'Close the front matter', span: lineSpan(end - 1, at, at), text: '\n---' };
    findings.push(warning(`This front matter is never closed. Strata takes it to end on line ${end}.`, fix));
  } else if (open > 0) {
    const fix = {
      title: 'Move the front matter to the first line',
      span: { line: 0, column: 0, endLine: end, endColumn: lines[end]?.length ?? 0 },
      text: [...lines.slice(open, end + 1), ...lines.slice(0, open)].join('\n').trimEnd(),
    };
    findings.push(warning('Front matter belongs on the first line. Strata reads it here; other tools do not.', fix));
  }
  return findings;
}

export function parseDocument(text: string): Document {
  const lines = text.slice(0, MAX_LENGTH).split('\n');
  const block = findBlock(lines);
  const fields = new Map<string, Field[]>();
  if (!block) return { fields, body: text, findings: [] };
  if (text.length > MAX_LENGTH && block.end === lines.length) {
    const message = `This front matter is ignored, because it is longer than ${MAX_LENGTH.toLocaleString('en')} characters.`;
    return { fields, body: text, findings: [{ span: TOP, severity: 'error', message }] };
  }
  for (const field of block.language ? [] : readFields(lines, block)) {
    fields.set(idOf(field.key), [...(fields.get(idOf(field.key)) ?? []), field]);
  }
  const past = block.end + Number(block.closed);
  const head = lines.slice(0, past);
  const body = head.map((line, at) => (at < block.open ? line : '')).join('\n') + text.slice(head.join('\n').length);
  return { fields, body, findings: blockFindings(lines, block) };
}

export const fieldsOf = (document: Document, key: string): Field[] => document.fields.get(idOf(key)) ?? [];

/** Valid YAML for a field that means `value`. JSON's strings are YAML's too. */
export const yamlOf = (key: string, value: string | string[]): string =>
  typeof value === 'string'
    ? `${key}: ${JSON.stringify(value)}`
    : [`${key}:`, ...value.map((item) => `  - ${JSON.stringify(item)}`)].join('\n');

function noteRepair(document: Document, { key, span }: Field, meaning: string | string[]): void {
  document.findings.push({
    span,
    severity: 'warning',
    message: `YAML does not read "${key}" as it was meant. Strata takes it as ${JSON.stringify(meaning).slice(0, 200)}; other tools may not.`,
    fix: { title: 'Quote the value', span, text: yamlOf(key, meaning) },
  });
}

/** A field as text. This and `listOf` add to the document's findings when they have to repair it. */
export function textOf(document: Document, key: string): string | undefined {
  const field = fieldsOf(document, key).at(-1);
  if (!field) return undefined;
  // YAML would cut "Fixes #12" short at the hash.
  const misread = field.value === undefined || /^\s*[^\s"'|>#](?:(?!\s#)[^])* #\S/.test(field.raw);
  const text = typeof field.value === 'string' && !misread ? field.value.trim() : looseText(field.raw);
  if (misread) noteRepair(document, field, text);
  return text || undefined;
}

/** A field as a list, whether it is written as one or as text with commas. */
export function listOf(document: Document, key: string): string[] {
  return fieldsOf(document, key).flatMap((field) => {
    const { value, raw } = field;
    const items = Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined;
    // In "src\tests" YAML sees a tab, and it takes a word processor's quotes for part of the text.
    const garbled = /"[^"\n]*(?<!\\)\\[^\\"]|[“‘]/.test(raw);
    const list = items && !garbled ? items.flatMap((item) => looseList(item, 'item')) : looseList(raw, 'field');
    const misread = garbled || !(items ?? (typeof value === 'string' || value === null));
    if (misread && list.length > 0) noteRepair(document, field, list);
    return list;
  });
}

export function flagOf(document: Document, key: string): boolean | undefined {
  const [text, field] = [textOf(document, key), fieldsOf(document, key).at(-1)];
  const { data, success } = Flag.safeParse(text);
  if (text && field && !success) {
    document.findings.push({
      span: field.span,
      severity: 'warning',
      message: `"${field.key}" is ignored: write true or false.`,
    });
  }
  return data;
}
