import assert from 'node:assert/strict';
import { multilingualTokenizer } from '../../src/fake/tokens';
import { assistant, call, EFFORT, MODEL, png, result, sized, text, tool, useFake, user } from './support';

const SYSTEM = [text(sized(1000), '1h')];
const FIRST = sized(600, 'b');
const WARM = { system: SYSTEM, messages: [user(text(FIRST, '5m'))] };

describe("the fake API's cache", () => {
  const fake = useFake();
  async function read(more: object) {
    return (await fake.send({ ...WARM, ...more })).usage.cache_read_input_tokens;
  }

  it('writes up to each marker, reads it back, and bills both', async () => {
    const { usage } = await fake.send({ system: SYSTEM, messages: [user(text(FIRST, '5m'), sized(100))] });
    assert.deepEqual(usage.cache_creation, { ephemeral_1h_input_tokens: 1000, ephemeral_5m_input_tokens: 600 });
    assert.deepEqual(fake.api.last.usage, { input: 100, read: 0, write1h: 1000, write5m: 600, output: 2 });
    assert.equal(await read({}), 1600);
    assert.equal(Math.round(fake.api.usd * 1e6), 100 * 4 + 1000 * 8 + 600 * 5 + 1600 * 0.2 + 4 * 20);
  });

  it('counts each lifetime from the last use', async () => {
    const reads = [];
    for (const seconds of [0, 299, 299, 300, 3599, 3600]) {
      fake.seconds += seconds;
      reads.push(await read({}));
    }
    assert.deepEqual(reads, [0, 1600, 1600, 1000, 1000, 0]);
  });

  it("writes nothing below the model's minimum", async () => {
    await fake.send({ ...WARM, model: 'claude-haiku-4-5' });
    assert.equal(fake.api.last.usage.input, 1600);
  });

  it('looks back twenty positions, a run of calls or results being one', async () => {
    const after = (count: number, letter: string) => ({
      messages: [user(FIRST, ...Array(count - 1).fill(letter), text(letter, '5m'))],
    });
    await read({});
    assert.deepEqual([await read(after(19, 'x')), await read(after(20, 'y'))], [1600, 1000]);
    const ids = Array.from({ length: 30 }, (_, i) => `t${i}`);
    const messages = [user(FIRST), assistant(...ids.map(call)), user(...ids.map((id) => result(id)), text('z', '5m'))];
    assert.equal(await read({ messages }), 1600);
  });

  const effortMessage = { role: 'system', content: [], output_config: { effort: 'max' } };
  const CHANGES: [string, object, number, string?][] = [
    ['the model', { model: 'claude-sonnet-5-6' }, 0, 'model_changed'],
    ['the tools', { tools: [tool('Read')] }, 0, 'tools_changed'],
    ['the system prompt', { system: [text(sized(1000, 'c'), '1h')] }, 0, 'system_changed'],
    ['a message', { messages: [user(text('Other', '5m'))] }, 1000, 'messages_changed'],
    ['top-level effort', { output_config: { effort: 'max' } }, 1000, 'unavailable'],
    ['the presence of images', { messages: [user(text(FIRST, '5m'), png(1, 1))] }, 1000, 'unavailable'],
    ['defaults spelled out', { output_config: { effort: 'medium' }, thinking: { type: 'adaptive' } }, 1600],
    ['effort by message', { betas: [EFFORT], messages: [...WARM.messages, effortMessage] }, 1600],
  ];
  for (const [name, change, tokens, reason] of CHANGES) {
    it(`reads ${tokens} tokens after a change of ${name}`, async () => {
      const { id } = await fake.send(WARM);
      const { usage, diagnostics } = await fake.send({ ...WARM, ...change, diagnostics: { previous_message_id: id } });
      assert.deepEqual([usage.cache_read_input_tokens, diagnostics?.cache_miss_reason.type], [tokens, reason]);
    });
  }

  it('loses the messages when thinking is switched off', async () => {
    const model = 'claude-haiku-5-5';
    await read({ model });
    assert.equal(await read({ model, thinking: { type: 'disabled' } }), 1000);
  });

  for (const renewsShorter of [true, false]) {
    it(`${renewsShorter ? 'renews' : 'can leave out'} shorter entries on a hit`, async () => {
      fake.api.options.renewsShorter = renewsShorter;
      const longer = { messages: [user(FIRST, text('More', '5m'))] };
      await read({});
      await read(longer);
      fake.seconds = 200;
      await read(longer);
      fake.seconds = 400;
      assert.equal(await read({}), renewsShorter ? 1600 : 1000);
    });
  }

  it('is renewed by a ping, which has no output and takes no queued reply', async () => {
    await read({});
    fake.api.reply('Queued');
    fake.seconds = 200;
    const { content, stop_reason, usage } = await fake.create({ ...WARM, max_tokens: 0 });
    assert.deepEqual([content, stop_reason, usage.output_tokens, fake.api.last.purpose], [[], 'max_tokens', 0, 'ping']);
    fake.seconds = 400;
    const next = await fake.send(WARM);
    assert.deepEqual([next.usage.cache_read_input_tokens, next.content[0].text], [1600, 'Queued']);
  });

  it('can be evicted, for which diagnostics give no reason', async () => {
    const { id } = await fake.send(WARM);
    fake.api.evict();
    const { usage, diagnostics } = await fake.send({ ...WARM, diagnostics: { previous_message_id: id } });
    assert.deepEqual([usage.cache_read_input_tokens, diagnostics], [0, null]);
  });

  it('is left alone by counting, which can follow the language', async () => {
    const count = async (body: object) =>
      (await fake.client.messages.countTokens({ model: MODEL, ...body } as any)).input_tokens;
    assert.equal(await count(WARM), 1600);
    assert.equal(await read({}), 0);
    fake.api.options.tokenizer = multilingualTokenizer;
    const counts = ['a', 'ї', 'ệ'].map((letter) => count({ messages: [user(letter.repeat(80))] }));
    assert.deepEqual(await Promise.all(counts), [36, 54, 124]);
  });

  it('charges for a deferred tool from its reference on', async () => {
    const tools = [tool('Read'), tool('Late', { defer_loading: true, description: 'A secret' })];
    await fake.send({ tools });
    assert.doesNotMatch(fake.api.last.text, /A secret/);
    const loaded = result('t1', [{ type: 'tool_reference', tool_name: 'Late' }]);
    await fake.send({ tools, messages: [user('Hello'), assistant(call('t1')), user(loaded)] });
    assert.match(fake.api.last.text, /A secret/);
    assert.ok(fake.api.last.extendsLast);
  });

  it('clears old results on the server when asked', async () => {
    const steps = ['t1', 't2'].flatMap((id) => [assistant(call(id)), user(result(id, sized(500, id[1])))]);
    const edit = {
      type: 'clear_tool_uses_20250919',
      trigger: { type: 'tool_uses', value: 1 },
      keep: { type: 'tool_uses', value: 1 },
    };
    const { context_management } = await fake.send({
      betas: ['context-management-2025-06-27'],
      context_management: { edits: [edit] },
      messages: [user('Go'), ...steps],
    });
    assert.deepEqual(context_management.applied_edits, [
      { type: edit.type, cleared_tool_uses: 1, cleared_input_tokens: 500 },
    ]);
    assert.deepEqual(
      ['111', '222'].map((words) => fake.api.last.text.includes(words)),
      [false, true],
    );
  });
});
