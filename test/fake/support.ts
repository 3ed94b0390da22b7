import assert from 'node:assert/strict';
import Anthropic from '@anthropic-ai/sdk';
import { type FakeApi, type FakeOptions, startFakeApi } from '../../src/fake/server';

export const MODEL = 'claude-opus-5-6';
export const BINDING = 'thinking-binding-controls-2026-08-01';
export const EFFORT = 'mid-conversation-output-config-2026-07-01';

export const text = (words: string, ttl?: '5m' | '1h') => ({
  type: 'text',
  text: words,
  ...(ttl && { cache_control: { type: 'ephemeral', ttl } }),
});
export const user = (...content: any[]) => message('user', content);
export const assistant = (...content: any[]) => message('assistant', content);
export const system = (...content: any[]) => message('system', content);
const message = (role: string, content: any[]) => ({
  role,
  content: content.map((block) => (typeof block === 'string' ? text(block) : block)),
});
export const call = (id: string) => ({ type: 'tool_use', id, name: 'Read', input: {} });
export const result = (id: string, content: unknown = 'ok') => ({ type: 'tool_result', tool_use_id: id, content });
export const tool = (name: string, more = {}) => ({ name, input_schema: { type: 'object' }, ...more });

/** Words that make a block of exactly this many tokens. */
export const sized = (tokens: number, letter = 'a') => letter.repeat(Math.floor((tokens - 4) * 2.5));

export const clientOf = ({ url, apiKey }: { url: string; apiKey: string }) =>
  new Anthropic({ baseURL: url, apiKey, maxRetries: 0 });

/** Gives each test of the enclosing suite a new fake API, with a clock that only the test moves. */
export function useFake(options: FakeOptions = {}) {
  const body = (more: object): any => ({ model: MODEL, max_tokens: 2000, messages: [user('Hello')], ...more });
  const fake = {
    api: undefined as unknown as FakeApi,
    client: undefined as unknown as Anthropic,
    seconds: 0,
    create: (more = {}): Promise<any> => fake.client.beta.messages.create(body(more)),
    stream: (more = {}, request = {}) => fake.client.beta.messages.stream(body(more), request),
    send: (more = {}): Promise<any> => fake.stream(more).finalMessage(),
    refuses: (more: object, message: RegExp) => assert.rejects(fake.create(more), { status: 400, message }),
  };
  beforeEach(async () => {
    fake.seconds = 0;
    fake.api = await startFakeApi({ now: () => fake.seconds * 1000, ...options });
    fake.client = clientOf(fake.api);
  });
  afterEach(() => fake.api.close());
  return fake;
}

export function png(width: number, height: number) {
  const bytes = Buffer.alloc(33);
  bytes.write('\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1');
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return image('image/png', bytes);
}

export const image = (media_type: string, bytes: Buffer) => ({
  type: 'image',
  source: { type: 'base64', media_type, data: bytes.toString('base64') },
});
