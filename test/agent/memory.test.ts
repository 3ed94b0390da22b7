import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startAgent } from '../support/agent';
import { writeTree } from '../support/files';
import { assertCacheKept, compact, count, FILLER, foldAll, sent, turn } from '../support/prompts';

describe('memory', () => {
  it('is written by the model unasked, shows in the chat, and outlives a fold, a compaction and a clear', async () => {
    const rig = await startAgent({ options: { mode: 'default' } });
    const { dir, index } = rig.agent.project().memory!;
    assert.ok(dir.startsWith(join(rig.home, '.claude/projects')));
    await turn(rig, ['Write', { file_path: index, content: '- Use PNPM\n' }]);
    assert.ok(rig.api.last.text.includes(`Memory folder: ${dir}`));
    assert.ok(rig.items().some((item) => item.kind === 'tool' && item.memory && item.status === 'done'));
    assert.deepEqual(rig.agent.state().pending, []);
    for (const shrink of [foldAll, compact, () => rig.agent.clear()]) {
      await shrink(rig);
      assert.equal(count(await sent(rig), 'Use PNPM'), 1);
    }
  });

  it('takes /remember without a request, and tells the model with the cache intact', async () => {
    const rig = await startAgent({ files: { 'CLAUDE.md': FILLER } });
    await sent(rig);
    await rig.agent.send('/remember Deploy on FRIDAYS');
    assert.equal(rig.api.requests.length, 1);
    assert.match(rig.notices().join(), /Saved to .*MEMORY\.md/);
    assert.deepEqual(rig.agent.state().pending, []);
    assert.equal(count(await sent(rig), 'FRIDAYS'), 1);
    assertCacheKept(rig.api.requests);
    for (const shrink of [foldAll, compact, () => rig.agent.clear()]) {
      await shrink(rig);
      assert.equal(count(await sent(rig), 'FRIDAYS'), 1);
    }
  });

  it('goes where autoMemoryDirectory says', async () => {
    const rig = await startAgent({ home: { '.claude/settings.json': '{"autoMemoryDirectory":"~/notes"}' } });
    await rig.agent.send('/remember Deploy on FRIDAYS');
    assert.match(readFileSync(join(rig.home, 'notes/MEMORY.md'), 'utf8'), /FRIDAYS/);
    assert.equal(count(await sent(rig), 'FRIDAYS'), 1);
  });

  it('shows what is left out of an index over its limit, and warns the model that writes to it', async () => {
    const rig = await startAgent();
    const { dir, index } = rig.agent.project().memory!;
    const lines = Array.from({ length: 230 }, (_, i) => `- note ${i + 1}.`);
    writeTree(dir, { 'MEMORY.md': lines.join('\n') });
    const text = await sent(rig);
    assert.ok(text.includes('note 200.') && !text.includes('note 201.'));
    assert.deepEqual(rig.agent.state().memoryOmitted, lines.slice(200));
    await turn(rig, ['Edit', { file_path: index, old_string: 'note 230.', new_string: 'note 230.\n- new' }]);
    assert.match(rig.api.last.text, /its last 31 lines will not load/);
  });
});
