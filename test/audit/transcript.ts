import assert from 'node:assert/strict';
import { join } from 'node:path';
import { auditTranscript } from '../../src/audit/audit';
import type { Entry } from '../../src/conversation/entries';
import { scratchDir, type Tree } from '../support/files';

export const START = Date.UTC(2026, 5, 1);

export const text = (text: string) => ({ type: 'text', text });
export const call = (id: string, name = 'Read', input: unknown = { file_path: `/app/${id}.ts` }) => ({
  type: 'tool_use',
  id,
  name,
  input,
});
export const GIF = Buffer.from('GIF89a\x01\0\x01\0\0\0\0;').toString('base64');
export const image = (data: string) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
export const thinking = { type: 'thinking', thinking: 'Hm.', signature: 'c2ln' };

interface ReplyOptions {
  read?: number;
  write?: number;
  ttl?: '5m' | '1h';
  model?: string;
  extra?: object;
}

/** Writes records as Claude Code does. Each is the child of `head`, which a test may move. */
export class Transcript {
  records: any[] = [];
  head: string | null = null;
  now = START;

  constructor(private readonly prefix = '') {}

  add(record: object): string {
    const uuid = `${this.prefix}u${this.records.length}`;
    const timestamp = new Date((this.now += 1000)).toISOString();
    this.records.push({ uuid, parentUuid: this.head, timestamp, isSidechain: false, ...record });
    return (this.head = uuid);
  }

  user(content: unknown, extra: object = {}) {
    return this.add({ type: 'user', message: { role: 'user', content }, ...extra });
  }

  result(id: string, content: unknown, is_error = false) {
    return this.user([{ type: 'tool_result', tool_use_id: id, content, is_error }]);
  }

  /** A line for each block; only the last has the whole output count, 50. Returns their uuids. */
  reply(blocks: object[], { read = 0, write = 100, ttl = '5m', model = 'claude-opus-5-5', extra }: ReplyOptions = {}) {
    const id = `${this.prefix}msg_${this.records.length}`;
    return blocks.map((block, i) => {
      const usage = {
        input_tokens: 0,
        cache_read_input_tokens: read,
        cache_creation_input_tokens: write,
        cache_creation: { [`ephemeral_${ttl}_input_tokens`]: write },
        output_tokens: i === blocks.length - 1 ? 50 : 1,
      };
      return this.add({
        type: 'assistant',
        requestId: `req_${id}`,
        message: { id, model, content: [block], usage },
        ...extra,
      });
    });
  }

  compact(summary: string, metadata: object = {}) {
    const compactMetadata = { trigger: 'auto', preTokens: 9000, ...metadata };
    this.add({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: this.head,
      compactMetadata,
    });
    return this.user(summary, { isCompactSummary: true });
  }

  toString() {
    return this.records.map((record) => `${JSON.stringify(record)}\n`).join('');
  }
}

export const audit = (content: Transcript | string, others: Tree = {}) =>
  auditTranscript(join(scratchDir({ 'talk.jsonl': String(content), ...others }), 'talk.jsonl'));

/** The entries that the model would see, in short. */
export const outline = (entries: Entry[]) =>
  entries.flatMap((entry) => {
    if (entry.type === 'reply') return entry.content.map((block: any) => block.text ?? `call ${block.id}`).join(', ');
    if (entry.type === 'result') return `result ${entry.callId}`;
    return entry.type === 'prompt' || entry.type === 'compaction' ? entry.text : [];
  });

/** What the API demands of a history, and the log of its entries. */
export function assertSendable(entries: Entry[]) {
  const callIds = new Set();
  const assertText = (value: string) => assert.ok(value.trim() && value.isWellFormed());
  let waiting: string[] = [];
  assert.notEqual(entries.find(({ type }) => ['prompt', 'compaction', 'reply'].includes(type))?.type, 'reply');
  assert.equal(new Set(entries.map(({ id }) => id)).size, entries.length);
  for (const [i, entry] of entries.entries()) {
    assert.equal(entry.parent, entries[i - 1]?.id ?? null);
    assert.ok(Number.isFinite(entry.at));
    if (entry.type === 'result') {
      assert.equal(entry.callId, waiting.shift());
      assert.ok(entry.content.length > 0 && entry.outcome);
      for (const block of entry.content) {
        if (block.type === 'text') assertText(block.text);
        else assert.ok(block.type === 'image' && !entry.isError);
      }
      continue;
    }
    assert.deepEqual(waiting, []);
    if (entry.type === 'prompt' || entry.type === 'compaction') assertText(entry.text);
    if (entry.type === 'compaction' && entry.keepFrom) {
      assert.match(entries.slice(0, i).find(({ id }) => id === entry.keepFrom)!.type, /prompt|reply/);
    }
    if (entry.type !== 'reply') continue;
    assert.ok(entry.content.length > 0);
    for (const block of entry.content) {
      if (block.type === 'text') assertText(block.text);
      else {
        assert.ok(block.type === 'tool_use' && /^[\w-]+$/.test(block.id) && !callIds.has(block.id));
        callIds.add(block.id);
        waiting = [...waiting, block.id];
      }
    }
  }
  assert.deepEqual(waiting, []);
}
