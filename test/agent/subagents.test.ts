import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import type { Call, Recorded } from '../../src/fake/types';
import { type Rig, startAgent } from '../support/agent';
import { until } from '../support/files';
import { FILLER, rule, sent } from '../support/prompts';

const agent = (subagent_type: string, more = {}): Call => [
  'Agent',
  { description: 'Look', prompt: 'TASK', subagent_type, ...more },
];
const define = (frontMatter: string) => ({
  '.claude/agents/critic.md': `---\nname: critic\ndescription: Finds fault.\n${frontMatter}\n---\nROLE`,
});
const isMain = ({ text }: Recorded) => text.includes('You are Strata');
const toolNames = ({ json }: Recorded) => JSON.parse(json).tools.map(({ name }: { name: string }) => name);
const card = (rig: Rig) => rig.items().find((item) => item.kind === 'tool')!;
const WRITE: Call = ['Write', { file_path: 'made.txt', content: 'x' }];

describe('a subagent', () => {
  it('reads 100k tokens while the main context grows by under 2k, and its cache stays warm', async () => {
    const names = Array.from({ length: 8 }, (_, i) => `f${i}.txt`);
    const files = Object.fromEntries(names.map((name) => [name, FILLER.repeat(18)]));
    const rig = await startAgent({ files: { ...files, 'CLAUDE.md': FILLER } });
    rig.api.reply(
      { calls: [agent('Explore')] },
      { calls: names.map((file_path) => ['Read', { file_path }]) },
      'REPORT',
    );
    assert.match(await sent(rig), /REPORT/);
    const [before, after] = rig.api.requests.filter(isMain);
    assert.ok(rig.api.requests[2]!.tokens > 100_000);
    assert.ok(after!.tokens - before!.tokens < 2000);
    assert.equal(after!.usage.read, before!.tokens - before!.usage.input);
    const { subagent } = card(rig);
    assert.ok(subagent?.steps === 2 && subagent.keptOut > 100_000);
    assert.ok(Math.abs(subagent.usd! - rig.api.requests[1]!.usd - rig.api.requests[2]!.usd) < 1e-6);
    assert.ok(Math.abs(rig.agent.state().usd! - rig.api.usd) < 1e-6);
  });

  it('runs beside others, and shows its progress', async () => {
    const rig = await startAgent();
    rig.api.reply({ calls: [agent('Explore'), agent('general-purpose')] }, { calls: [['Glob', { pattern: '*.md' }]] });
    const held = [rig.api.hold({ text: 'ONE' }), rig.api.hold({ text: 'TWO' })];
    const done = sent(rig);
    await Promise.all(held.map(({ started }) => started));
    await until(() => rig.items().some((item) => item.kind === 'tool' && item.text.includes('Glob *.md')));
    for (const { release } of held) release();
    assert.match(await done, /ONE[^]*TWO|TWO[^]*ONE/);
  });

  it('asks for permission under its name, and a rewind undoes its edits', async () => {
    const rig = await startAgent({ interactive: true, options: { mode: 'default' } });
    rig.api.reply({ calls: [agent('general-purpose')] }, { calls: [WRITE] });
    const done = sent(rig);
    const ask = await rig.nextAsk();
    assert.ok(ask.kind === 'tool' && ask.subagent === 'general-purpose');
    rig.agent.answer(ask.id, { accept: true });
    await done;
    assert.ok(existsSync(rig.path('made.txt')));
    await rig.agent.send('/rewind 1');
    assert.ok(!existsSync(rig.path('made.txt')));
  });

  it('that explores changes nothing, whatever the mode and the rules allow', async () => {
    const rig = await startAgent({ files: { '.claude/settings.json': '{"permissions":{"allow":["Bash","Write"]}}' } });
    const commands = ['touch made.txt', 'echo x > made.txt', 'node -e "fs.writeFileSync(`made.txt`, ``)"', 'echo FINE'];
    rig.api.reply(
      { calls: [agent('Explore')] },
      { calls: [WRITE, ...commands.map((command): Call => ['Bash', { command }])] },
    );
    await sent(rig);
    assert.deepEqual(toolNames(rig.api.requests[1]!), ['Read', 'Bash', 'Grep', 'Glob', 'Recall']);
    assert.match(rig.api.requests[2]!.text, /(Denied[^]*){3}FINE/);
    assert.ok(!existsSync(rig.path('made.txt')));
  });

  it("gets its definition's role, tools and skills, the project's instructions and its own scoped rules", async () => {
    const rig = await startAgent({
      files: {
        ...define('tools: Read, WebFetch, Agent\nskills: style'),
        '.claude/skills/style/SKILL.md': 'About.\n\nPRELOADED',
        '.claude/rules/ts.md': rule('*.ts', 'TS_RULE'),
        'CLAUDE.md': 'PROJECT',
        'a.ts': '',
      },
    });
    rig.api.reply({ calls: [agent('critic')] }, { calls: [['Read', { file_path: 'a.ts' }]] });
    assert.doesNotMatch(await sent(rig, 'PRIVATE'), /TS_RULE|PRELOADED/);
    const [, first, second] = rig.api.requests;
    assert.deepEqual(toolNames(first!), ['Read', 'Recall', 'WebFetch']);
    assert.match(second!.text, /Fetches an http[^]*ROLE[^]*PROJECT[^]*PRELOADED[^]*TASK[^]*TS_RULE/);
    assert.doesNotMatch(second!.text, /PRIVATE/);
  });

  it("uses the user's model unless its definition names another, which the chat then says", async () => {
    const rig = await startAgent({ files: define('model: sonnet') });
    rig.api.reply({ calls: [agent('critic', { model: 'haiku' })] }, 'Report.', {
      calls: [agent('Explore', { model: 'haiku' })],
    });
    await sent(rig);
    const [main, critic, , explorer] = rig.api.requests.map(({ body }) => body.model);
    assert.match(critic!, /sonnet/);
    assert.equal(explorer, main);
    assert.equal(card(rig).outcome, `1 step on ${critic}`);
  });

  it('is told to report at its step limit, and shows its cost even if it will not', async () => {
    const rig = await startAgent({ files: define('maxTurns: 1') });
    const glob = { calls: [['Glob', { pattern: '*' }] as Call] };
    rig.api.reply({ calls: [agent('critic')] }, glob, glob);
    assert.match(await sent(rig), /without a report/);
    assert.match(rig.api.requests[2]!.text, /no steps left/);
    assert.ok(card(rig).status === 'failed' && card(rig).subagent!.usd! > 0);
  });

  it('that a rule denies cannot be reached by another spelling or through a skill', async () => {
    const rig = await startAgent({
      files: {
        '.claude/settings.json': '{"permissions":{"deny":["Agent(Explore)"]}}',
        '.claude/skills/look/SKILL.md': '---\ncontext: fork\nagent: Explore\n---\nLook.',
      },
    });
    rig.api.reply({ calls: [agent('Explore'), agent('explore'), ['Skill', { skill: 'look' }]] });
    await sent(rig);
    assert.deepEqual(rig.api.requests.map(isMain), [true, true]);
  });

  it('ends with Stop, and the conversation goes on', async () => {
    const rig = await startAgent();
    rig.api.reply({ calls: [agent('Explore')] });
    const held = rig.api.hold({ text: 'A long report.' });
    const done = rig.agent.send('Look.');
    await held.started;
    rig.agent.stop();
    await done;
    held.release();
    assert.match(await sent(rig), /Interrupted/);
  });
});
