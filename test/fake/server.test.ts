import assert from 'node:assert/strict';
import { APIConnectionError, APIConnectionTimeoutError } from '@anthropic-ai/sdk';
import { FAILURES } from '../../src/fake/errors';
import { assistant, EFFORT, MODEL, sized, system, text, tool, useFake, user } from './support';

describe('the fake API', () => {
  const fake = useFake();

  it('streams thinking, text and tool input in pieces', async () => {
    const words = 'Long enough for several pieces, none of which may split a 😀😀😀😀😀😀😀😀😀😀😀😀😀😀.';
    fake.api.reply({ thinking: words, text: words, calls: [['Write', { content: words }]] });
    const stream = fake.stream({ thinking: { type: 'adaptive', display: 'summarized' } });
    const pieces: Record<string, string[]> = { thinking: [], text: [], inputJson: [] };
    for (const kind of Object.keys(pieces)) stream.on(kind as 'text', (piece) => pieces[kind].push(piece));
    const { content, stop_reason }: any = await stream.finalMessage();
    assert.deepEqual([content[0].thinking, content[1].text, content[2].input.content], [words, words, words]);
    assert.equal(stop_reason, 'tool_use');
    assert.ok(Object.values(pieces).every((list) => list.length > 2 && list.every((piece) => piece.isWellFormed())));
    assert.equal(stream.response?.headers.get('anthropic-ratelimit-requests-remaining'), '3999');
  });

  it('answers steps from the queue, then from the standing script, and summaries apart', async () => {
    Object.assign(fake.api.options, { respond: 'Standing', summary: 'In short' });
    fake.api.reply('First', (request) => `You said ${request.text}`);
    const answers = [];
    for (const prompt of ['a', 'Use <summary> tags', 'b', 'c']) {
      answers.push((await fake.send({ messages: [user(prompt)] })).content[0].text);
    }
    assert.deepEqual(answers, ['First', '<summary>\nIn short\n</summary>', 'You said b', 'Standing']);
  });

  it('records whether each request extends the last accepted one', async () => {
    await fake.send({ messages: [user(text('a', '5m'))] });
    await fake.refuses({ messages: [user(' ')] }, /non-empty/);
    await fake.send({ messages: [{ role: 'user', content: 'a' }, assistant('b'), user('c')] });
    await fake.send({ messages: [user('a')] });
    assert.deepEqual(
      fake.api.requests.map((request) => request.extendsLast),
      [true, false, true, false],
    );
  });

  it('lists models that differ', async () => {
    const { data } = await fake.client.models.list();
    const haiku = await fake.client.models.retrieve('claude-haiku-4-5');
    const traits = ({ id, max_input_tokens, capabilities }: any) => [
      id,
      max_input_tokens,
      capabilities.effort.supported,
    ];
    assert.deepEqual([data[0], haiku].map(traits), [
      [MODEL, 1_000_000, true],
      ['claude-haiku-4-5', 200_000, false],
    ]);
  });

  it('fails as told, without billing or losing a queued reply', async () => {
    fake.api.reply('At last');
    fake.api.fail(...Object.values(FAILURES));
    for (const failure of Object.values<any>(FAILURES)) {
      const error = await fake.send().catch((thrown) => thrown);
      assert.deepEqual(
        [error.status, error.errorCode, error.headers.get('retry-after')],
        [failure.status, failure.code ?? null, failure.headers?.['retry-after'] ?? null],
      );
    }
    assert.deepEqual([fake.api.usd, fake.api.rejections], [0, []]);
    assert.equal((await fake.send()).content[0].text, 'At last');
  });

  it('breaks a stream in each way that a real one breaks', async () => {
    for (const fault of ['error', 'cut', 'reset', 'silent'] as const) fake.api.reply({ text: 'Half', fault });
    await assert.rejects(fake.send(), { status: undefined, type: 'overloaded_error' });
    await assert.rejects(fake.send(), /stream ended/);
    await assert.rejects(fake.send(), APIConnectionError);
    fake.client = fake.client.withOptions({ streamIdleTimeout: 100 });
    await assert.rejects(fake.send(), APIConnectionTimeoutError);
  });

  it('holds a reply, its text already shown, until it is released', async () => {
    const held = fake.api.hold({ text: 'Wait' });
    const stream = fake.stream();
    await stream.emitted('text');
    assert.equal(await held.started, fake.api.last);
    await fake.send();
    assert.equal(stream.ended, false);
    held.release();
    assert.equal(await stream.finalText(), 'Wait');
  });

  it('cuts a call short at max_tokens, and gives any other stop reason', async () => {
    const input = { file_path: '/a', content: 'x'.repeat(100) };
    fake.api.reply({ calls: [['Write', input]], stop: 'max_tokens' }, { stop: 'refusal' }, { stop: 'novel' });
    assert.deepEqual((await fake.send()).content[0].input, { file_path: '/a' });
    assert.equal((await fake.send()).stop_details.category, 'cyber');
    assert.equal((await fake.send()).stop_reason, 'novel');
  });

  it('can lack a beta, a field or room', async () => {
    Object.assign(fake.api.options, { rejectBetas: [EFFORT], rejectFields: ['display'], window: 1000 });
    await fake.refuses({ betas: [EFFORT] }, /anthropic-beta/);
    await fake.refuses({ thinking: { type: 'adaptive', display: 'summarized' } }, /thinking.display: Extra inputs/);
    await fake.refuses({ messages: [user(sized(1002))] }, /1002 tokens > 1000 maximum/);
    assert.equal((await fake.client.models.retrieve(MODEL)).max_input_tokens, 1000);
  });

  it('can be a plain local server', async () => {
    fake.api.options.plain = true;
    const messages: any = [user(text(sized(5000), '1h'))];
    await assert.rejects(fake.client.models.list(), { status: 404 });
    await assert.rejects(fake.client.messages.countTokens({ model: 'qwen', messages }), { status: 404 });
    await fake.refuses({ tools: [tool('a'), tool('b', { defer_loading: true })] }, /defer_loading/);
    await fake.refuses({ messages: [user('a'), system('b')] }, /system/);
    await fake.refuses({ max_tokens: 0 }, /at least 1/);
    await fake.send({ model: 'qwen', messages });
    assert.deepEqual((await fake.send({ model: 'qwen', messages })).usage, { input_tokens: 5000, output_tokens: 2 });
  });
});
