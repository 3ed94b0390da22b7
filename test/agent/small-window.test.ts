import assert from 'node:assert/strict';
import { startAgent } from '../support/agent';
import { bash, read } from '../support/turns';

const WINDOW = 16_000;
const rows = Array.from({ length: 3000 }, (_, index) => `row ${index + 1} of a file that is nothing unusual`);

const start = (model: string) =>
  startAgent({
    files: { 'long.txt': rows.join('\n'), 'wide.txt': rows.join(' ') },
    api: { plain: true, window: WINDOW },
    options: { model, contextWindow: WINDOW },
  });

describe('a small window', () => {
  for (const [call, wayOn] of [
    [read('long.txt'), /Continue with offset \d+/],
    [read('wide.txt'), /cut/],
    [bash('cat long.txt'), /characters cut/],
  ] as const) {
    it(`gets as much as fits of ${JSON.stringify(call)}, and the way to the rest`, async () => {
      const rig = await start('local');
      rig.api.reply({ calls: [call] });
      await rig.agent.send('Look.');
      assert.deepEqual(rig.api.rejections, []);
      assert.deepEqual(rig.notices(), []);
      assert.match(rig.api.last.text, /row 20 of a file/);
      assert.match(rig.api.last.text, wayOn);
    });
  }

  it("leaves room for the reply even where the server answers to Claude's name", async () => {
    const rig = await start('claude-opus-5-6');
    await rig.agent.send('Hello.');
    assert.equal(rig.api.last.body.max_tokens, WINDOW / 5);
  });
});
