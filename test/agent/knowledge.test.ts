import assert from 'node:assert/strict';
import { type Rig, startAgent } from '../support/agent';
import { writeTree } from '../support/files';
import { assertCacheKept, compact, count, FILLER, sent, turn } from '../support/prompts';

const PLANTED = 'The harbour gateway rotates its signing certificate every 47 days.';
const manual = (lines: number) =>
  Array.from({ length: lines }, (_, i) =>
    i === lines >> 1 ? PLANTED : `Section ${i}: the gateway forwards batch ${i * 7} to queue ${i % 89}.`,
  ).join('\r\n');
const files = { 'CLAUDE.md': FILLER, 'spec.md': 'SPEC', 'manual.md': manual(3000) };
const mode = (rig: Rig) => rig.agent.state().knowledge.mode;

describe('project knowledge', () => {
  it('is whole in the cached prefix while it fits, in later conversations too', async () => {
    const rig = await startAgent({ files });
    await rig.agent.send('/knowledge add spec.md');
    await rig.reload();
    await rig.agent.clear();
    await sent(rig);
    const [prefix] = JSON.parse(rig.api.last.json).messages[0].content;
    assert.ok(prefix.text.includes('SPEC') && prefix.cache_control.ttl === '1h');
    assert.equal(mode(rig), 'whole');
  });

  it('finds a planted passage in 5 MB, at the cost of a file name', async () => {
    const big = manual(90_000);
    assert.ok(big.length > 5_000_000);
    const rig = await startAgent({ files: { 'manual.md': big } });
    await rig.agent.attachKnowledge(['manual.md']);
    const [hits] = await turn(rig, ['Recall', { query: 'how often is the certificate rotated?' }]);
    assert.ok(hits!.split('</hit>')[0]!.includes(PLANTED));
    assert.ok(mode(rig) === 'retrieval' && rig.api.requests[0]!.tokens < 5000);
    const [, handle, offset] = /handle="(.+?)" offset="(\d+)"/.exec(hits!)!;
    assert.ok((await turn(rig, ['Recall', { handle, offset: Number(offset) }]))[0]!.includes(PLANTED));
  });

  it('switches between the modes by itself, with the cache intact', async () => {
    const rig = await startAgent({ files });
    await sent(rig);
    await rig.agent.attachKnowledge(['spec.md']);
    assert.equal(count(await sent(rig), 'SPEC'), 1);
    await rig.agent.attachKnowledge(['manual.md']);
    assert.match(await sent(rig), /Recall also searches[^]*manual\.md/);
    assert.ok(mode(rig) === 'retrieval' && !rig.api.last.text.includes(PLANTED));
    assertCacheKept(rig.api.requests);
    await compact(rig);
    assert.doesNotMatch(await sent(rig), /SPEC/);
    await rig.agent.detachKnowledge('manual.md');
    assert.deepEqual([count(await sent(rig), 'SPEC'), mode(rig)], [1, 'whole']);
  });

  it('sends a changed document again, and withdraws a detached one', async () => {
    const rig = await startAgent({ files });
    await rig.agent.attachKnowledge(['spec.md']);
    await sent(rig);
    writeTree(rig.cwd, { 'spec.md': 'REVISED' });
    assert.match(await sent(rig), /REVISED/);
    await rig.agent.detachKnowledge('spec.md');
    await sent(rig);
    assert.equal(count(await sent(rig), 'Disregard the earlier copy'), 1);
    assertCacheKept(rig.api.requests);
  });

  it('names a document that is binary, or that a deny rule has come to cover', async () => {
    const rig = await startAgent({ files: { ...files, 'a.pdf': '%PDF\0' } });
    await rig.agent.attachKnowledge(['a.pdf']);
    assert.match(rig.notices().join(), /binary/);
    await rig.agent.attachKnowledge(['spec.md']);
    writeTree(rig.cwd, { '.claude/settings.json': '{"permissions":{"deny":["Read(spec.md)"]}}' });
    assert.doesNotMatch(await sent(rig), /SPEC/);
    assert.match(rig.agent.state().warnings[0]!.text, /deny rule covers/);
    assert.equal(rig.agent.state().knowledge.files.length, 1);
  });
});
