import assert from 'node:assert/strict';
import {
  assistant,
  BINDING,
  call,
  EFFORT,
  image,
  png,
  result,
  sized,
  system,
  text,
  tool,
  useFake,
  user,
} from './support';

const HAIKU = 'claude-haiku-4-5';
const CLEAR_AT = 'mid-conversation-system-clear-at-2026-08-21';
const TOOL_CHANGES = 'mid-conversation-tool-changes-2026-07-01';
const effort = (level: string) => ({ role: 'system', content: [], output_config: { effort: level } });
const reference = { type: 'tool_reference', tool_name: 'Late' };
const deferred = [tool('Read'), tool('Late', { defer_loading: true })];
const addition = { type: 'tool_addition', tool: { type: 'tool_reference', name: 'Late' } };
const marker = { cache_control: { type: 'ephemeral' } };
const dropBlock = { block_binding: { prefix_mismatch_behavior: 'drop_block' } };
const say = (...messages: object[]) => ({ messages });
const answered = (...content: unknown[]) => say(user('a'), assistant(call('t1')), user(...content));
const withSchema = (input_schema: object) => ({ tools: [tool('Read', { input_schema })] });

const REFUSED: Record<string, [object, RegExp]> = {
  'a sampling parameter': [{ temperature: 1 }, /temperature: Extra inputs/],
  'a bookkeeping field': [say(user({ ...text('a'), layer: 5 })), /messages.0.content.0.layer: Extra inputs/],
  'an unknown beta': [{ betas: ['wishful-2027-01-01'] }, /wishful/],
  'an empty beta header': [{ betas: [] }, /anthropic-beta/],
  'an effort message without its beta': [say(user('a'), effort('low')), /output_config: Extra inputs/],
  'block_binding without its beta': [{ thinking: { type: 'adaptive', ...dropBlock } }, /block_binding: Extra/],
  'clear_at without its beta': [say(user('a'), { ...system('b'), clear_at: 'never' }), /clear_at: Extra/],
  'a tool change without its beta': [{ tools: deferred, ...say(user('a'), system(addition)) }, /tool: Extra/],
  'context editing without its beta': [{ context_management: { edits: [] } }, /context_management: Extra/],
  'a budget on a current model': [{ thinking: { type: 'enabled', budget_tokens: 1024 } }, /"enabled" is not/],
  'thinking off on Opus': [{ thinking: { type: 'disabled' } }, /"disabled" is not/],
  'adaptive thinking on an old model': [{ model: HAIKU, thinking: { type: 'adaptive' } }, /"adaptive" is not/],
  'a budget of all max_tokens': [{ model: HAIKU, thinking: { type: 'enabled', budget_tokens: 2000 } }, /greater/],
  'block_binding with thinking off': [
    { model: 'claude-haiku-5-5', betas: [BINDING], thinking: { type: 'disabled', ...dropBlock } },
    /block_binding: Extra/,
  ],
  'effort on a model with none': [{ model: HAIKU, output_config: { effort: 'low' } }, /effort/],
  'a level that the model lacks': [{ model: 'claude-sonnet-4-6', output_config: { effort: 'xhigh' } }, /xhigh/],
  'top effort with thinking off': [
    { model: 'claude-haiku-5-5', thinking: { type: 'disabled' }, output_config: { effort: 'max' } },
    /requires adaptive/,
  ],
  'a forced tool': [{ tools: deferred, tool_choice: { type: 'any' } }, /forced tool/],
  'a streamed ping': [{ max_tokens: 0, stream: true }, /max_tokens: 0/],
  'a ping with a budget': [
    { model: HAIKU, max_tokens: 0, thinking: { type: 'enabled', budget_tokens: 1024 } },
    /max_tokens: 0/,
  ],
  'more output than the model has': [{ model: HAIKU, max_tokens: 64_001, stream: true }, /64001 > 64000/],
  'a system message first': [say(system('a'), user('b')), /must follow a user/],
  'a system message before a user message': [say(user('a'), system('b'), user('c')), /must be last or precede/],
  'a system message on Sonnet 5': [{ model: 'claude-sonnet-5', ...say(user('a'), system('b')) }, /role .*system/],
  'a marker on a one-turn reminder': [
    { betas: [CLEAR_AT], ...say(user('a'), { ...system(text('b', '5m')), clear_at: 'next_user_message' }) },
    /only text/,
  ],
  'a call with no result': [answered('b'), /without tool_result.*t1/],
  'text before a result': [answered('b', result('t1')), /without tool_result/],
  'one result for two calls': [say(user('a'), assistant(call('t1'), call('t2')), user(result('t1'))), /t2/],
  'a result with no call': [say(user(result('t1'))), /unexpected tool_use_id/],
  'two results for one call': [answered(result('t1'), result('t1')), /unexpected tool_use_id/],
  'a repeated call id': [say(user('a'), assistant(call('t1'), call('t1')), user(result('t1'))), /unique/],
  'a bad call id': [say(user('a'), assistant(call('t.1')), user(result('t.1'))), /content.0.id/],
  'a reference beside text': [{ tools: deferred, ...answered(result('t1', [reference, text('b')])) }, /mixed/],
  'a reference to no tool': [answered(result('t1', [reference])), /tool_reference_unresolved/],
  'only deferred tools': [{ tools: deferred.slice(1) }, /All tools cannot be deferred/],
  'a marker on a deferred tool': [{ tools: [tool('a'), tool('b', { defer_loading: true, ...marker })] }, /deferred/],
  'a marker on thinking': [
    say(user('a'), assistant({ type: 'thinking', thinking: '', signature: 's', ...marker }), user('b')),
    /cache_control: Extra/,
  ],
  'five markers': [say(user(...[...'abcde'].map((letter) => text(letter, '5m')))), /Found 5/],
  'an automatic fifth marker': [{ ...marker, ...say(user(...[...'abcd'].map((c) => text(c, '5m')), 'e')) }, /Found 5/],
  'an hour after five minutes': [say(user(text('a', '5m'), text('b', '1h'))), /must not come after/],
  'blank text': [say(user(' \n')), /non-empty/],
  'a blank system block': [{ system: [text('')] }, /non-empty/],
  'an empty reply': [say(user('a'), assistant(), user('b')), /non-empty content/],
  'an empty error': [answered({ ...result('t1', ''), is_error: true }), /cannot be empty/],
  'a lone surrogate in a result': [answered(result('t1', '😀'.slice(0, 1))), /surrogate/],
  'a prefill': [say(user('a'), assistant('b')), /prefill/],
  'an image from the assistant': [say(user('a'), assistant(png(1, 1)), user('b')), /not allowed in assistant/],
  'a bad tool name': [{ tools: [tool('mcp.read')] }, /tools.0.name/],
  'two tools of one name': [{ tools: [tool('Read'), tool('Read')] }, /unique/],
  'a schema that is no object': [withSchema({ type: 'string' }), /input_schema.type/],
  'a union at the root of a schema': [withSchema({ type: 'object', anyOf: [] }), /top level/],
  'a bad property name': [withSchema({ type: 'object', properties: { 'a b': {} } }), /properties/],
  'an open strict schema': [{ tools: [tool('Read', { strict: true })] }, /additionalProperties/],
  'an SVG': [say(user(image('image/svg+xml', Buffer.from('<svg/>')))), /media_type/],
  'an image of another type than stated': [say(user(image('image/png', Buffer.from('GIF89a....')))), /not match/],
  'a huge image': [say(user(png(8001, 10))), /8000 pixels/],
  'many large images': [say(user(...Array(21).fill(png(2001, 10)))), /2000 pixels/],
  'a prompt past the window': [{ model: HAIKU, ...say(user(sized(200_002))) }, /too long: 200002 tokens > 200000/],
};

const ACCEPTED: Record<string, object> = {
  'text after results': answered(result('t1'), 'b'),
  'an empty result that is no error': answered(result('t1', '')),
  'results split over neighbouring messages': say(
    user('a'),
    assistant(call('t1'), call('t2')),
    user(result('t1')),
    user(result('t2')),
  ),
  'an effort message anywhere': { betas: [EFFORT], ...say(effort('low'), user('a'), effort('max'), user('b')) },
  'a system message before a reply': say(user('a'), system('b'), system('c'), assistant('d'), user('e')),
  'a tool change': { betas: [TOOL_CHANGES], tools: deferred, ...say(user('a'), system(addition)) },
  'a reference by itself': { tools: deferred, ...answered(result('t1', [reference]), 'b') },
  'five minutes after an hour': say(user(text('a', '1h'), text('b', '5m'))),
  'a budget on an old model': { model: HAIKU, thinking: { type: 'enabled', budget_tokens: 1024 } },
};

describe('the fake API checks requests', () => {
  const fake = useFake();

  for (const [name, [body, message]] of Object.entries(REFUSED)) {
    it(`refuses ${name}`, async () => {
      await fake.refuses(body, message);
      assert.equal(fake.api.rejections.length, 1);
      assert.equal(fake.api.usd, 0);
    });
  }

  for (const [name, body] of Object.entries(ACCEPTED)) {
    it(`accepts ${name}`, async () => assert.equal((await fake.send(body)).stop_reason, 'end_turn'));
  }

  it('checks the key and the model', async () => {
    await assert.rejects(fake.create({ model: 'claude-opus-9' }), { status: 404 });
    fake.api.options.apiKey = 'another';
    await assert.rejects(fake.create(), { status: 401, type: 'authentication_error' });
    await assert.rejects(fake.client.models.list(), { status: 401 });
  });

  it('prices an image by its size in every format', async () => {
    const bytes = (hex: string) => Buffer.from(hex.replaceAll(' ', ''), 'hex');
    const webp = '52494646 00000000 57454250';
    const images = [
      png(280, 56),
      image('image/gif', bytes('474946383961 1801 3800')),
      image('image/jpeg', bytes('ffd8 ffe0 0004 0000 ffc0 0011 08 0038 0118')),
      image('image/webp', bytes(`${webp} 56503858 0a000000 00000000 170100 370000`)),
      image('image/webp', bytes(`${webp} 5650384c 00000000 2f 17c10d00`)),
      image('image/webp', bytes(`${webp} 56503820 00000000 000000 9d012a 1801 3800`)),
    ];
    await fake.send(say(user(...images, png(8000, 8000))));
    assert.deepEqual(
      fake.api.last.blocks.map(({ tokens }) => tokens - 4),
      [20, 20, 20, 20, 20, 20, 4784],
    );
  });
});
