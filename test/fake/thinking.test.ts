import assert from 'node:assert/strict';
import { assistant, BINDING, result, tool, useFake, user } from './support';

const BOUND = /bound to a different conversation/;
const DROP = {
  betas: [BINDING],
  thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } },
};

describe('the fake API binds thinking to its prefix', () => {
  const fake = useFake({ respond: { thinking: 'Let me see.', calls: [['Read', {}]] } });
  const frame = { system: 'Be brief.', tools: [tool('Read')] };

  /** The messages after three steps, each with thinking. */
  async function converse(more = {}) {
    const messages = [user('Go')];
    for (let step = 0; step < 3; step++) {
      const { content } = await fake.send({ ...frame, messages, ...more });
      messages.push(assistant(...content), user(result(content[1].id)));
    }
    return messages;
  }
  const strip = (messages: any[], ...steps: number[]) =>
    messages.map((message, i) => (steps.includes((i - 1) / 2) ? assistant(message.content[1]) : message));

  it('shows the summary only on request, and bills the thinking either way', async () => {
    const hidden = await fake.send();
    const shown = await fake.send({ thinking: { type: 'adaptive', display: 'summarized' } });
    assert.deepEqual([hidden.content[0].thinking, shown.content[0].thinking], ['', 'Let me see.']);
    assert.equal(hidden.usage.output_tokens_details.thinking_tokens, 5);
  });

  it('refuses a change to the system prompt, the tools or the history', async () => {
    const messages = await converse();
    await fake.refuses({ ...frame, messages, system: 'Be kind.' }, BOUND);
    await fake.refuses({ ...frame, messages, tools: [tool('Read'), tool('Edit')] }, BOUND);
    await fake.refuses({ ...frame, messages: messages.with(0, user('Stop')) }, BOUND);
  });

  it('allows a rewind, a moved marker, another key order and a new deferred tool', async () => {
    const messages = (await converse()).slice(0, 5);
    const tools = [{ input_schema: { type: 'object' }, name: 'Read' }, tool('Late', { defer_loading: true })];
    await fake.send({ ...frame, tools, messages, cache_control: { type: 'ephemeral' } });
    assert.equal(fake.api.last.blocks.filter(({ type }) => type === 'thinking').length, 2);
  });

  it('lets the oldest, the newest or all go, but leaves no gap', async () => {
    const messages = await converse();
    for (const steps of [[0], [2], [0, 1, 2]]) await fake.send({ ...frame, messages: strip(messages, ...steps) });
    await fake.refuses({ ...frame, messages: strip(messages, 1) }, /messages.5.content.0.*bound/);
  });

  it('drops what does not match when told to, and accepts what comes after', async () => {
    const messages = (await converse()).with(0, user('Stop'));
    const { content, input_transformations } = await fake.send({ ...frame, ...DROP, messages });
    const reason = 'prefix_binding_mismatch';
    const dropped = [1, 3, 5].map((i) => ({ type: 'thinking_dropped', path: `messages.${i}.content.0`, reason }));
    assert.deepEqual(input_transformations, dropped);
    await fake.send({ ...frame, ...DROP, messages: [...messages, assistant(...content), user(result(content[1].id))] });
    assert.deepEqual(fake.api.last.dropped, dropped);
    assert.ok(fake.api.last.extendsLast);
  });

  it('does not let drop_block cure a damaged or altered block', async () => {
    const [first, { content }, results] = await converse();
    const changed = (change: object) => [first, assistant({ ...content[0], ...change }, content[1]), results];
    await fake.refuses({ ...frame, ...DROP, messages: changed({ signature: 'x' }) }, /Invalid `signature`/);
    await fake.refuses({ ...frame, ...DROP, messages: changed({ thinking: 'x' }) }, /cannot be modified/);
  });

  it("drops another model's thinking without an error", async () => {
    await fake.send({ ...frame, messages: await converse(), model: 'claude-sonnet-5-6' });
    assert.deepEqual(
      fake.api.last.dropped.map(({ reason }) => reason),
      Array(3).fill('model_binding_mismatch'),
    );
  });

  it('runs no check on older models', async () => {
    const model = 'claude-sonnet-5';
    await fake.send({ model, messages: await converse({ model }) });
    assert.deepEqual(fake.api.last.dropped, []);
  });

  it('can refuse a fold in the middle of a turn, and only there', async () => {
    fake.api.options.rejectMidTurnFold = true;
    const folded = strip(await converse(), 0, 1, 2);
    await fake.refuses({ ...frame, messages: folded }, /Expected `thinking`/);
    await fake.send({ ...frame, messages: [...folded, assistant('Done.'), user('More')] });
  });
});
