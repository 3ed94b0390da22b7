import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { type Setup, startAgent } from '../support/agent';
import { writeTree } from '../support/files';
import { assertCacheKept, count, FILLER, rule, sent, turn } from '../support/prompts';

const skill = (frontMatter: string, body: string) => ({
  '.claude/skills/job/SKILL.md': `---\ndescription: LISTED\n${frontMatter}\n---\n${body}`,
});
const asking: Setup['options'] = { mode: 'default' };

describe('a skill', () => {
  it('costs its listing until the model loads it, and then its body once', async () => {
    const rig = await startAgent({ files: { 'CLAUDE.md': FILLER, ...skill('', 'BODY $0') } });
    await turn(rig, ['Skill', { skill: 'job', args: 'x' }], ['Skill', { skill: '/job', args: 'x' }]);
    assert.deepEqual(
      rig.api.requests.map(({ text }) => count(text, 'BODY x')),
      [0, 1, 1],
    );
    assertCacheKept(rig.api.requests);
  });

  it('that is made during a conversation is listed from then on, with the cache intact', async () => {
    const rig = await startAgent({ files: { 'CLAUDE.md': FILLER, ...skill('', 'BODY') } });
    await sent(rig);
    writeTree(rig.cwd, {
      '.claude/commands/late.md': 'LATE',
      '.claude/agents/a.md': '---\nname: a\ndescription: AGENT\n---',
    });
    await sent(rig);
    const text = await sent(rig);
    assert.deepEqual(
      ['LISTED', '- late: LATE', '- a: AGENT'].map((line) => count(text, line)),
      [1, 1, 1],
    );
    assertCacheKept(rig.api.requests);
  });

  it('can be for the user alone or for the model alone', async () => {
    const mine = await startAgent({ files: skill('disable-model-invocation: true', 'BODY') });
    assert.match((await turn(mine, ['Skill', { skill: 'job' }]))[0]!, /no skill named/);
    assert.doesNotMatch(mine.api.last.text, /LISTED|BODY/);
    assert.match(await sent(mine, '/job'), /BODY/);
    const models = await startAgent({ files: skill('user-invocable: false', 'BODY') });
    await models.agent.send('/job');
    assert.match(models.notices().join(), /no command \/job/);
  });

  it('takes arguments as a slash command, and is not sent twice', async () => {
    const rig = await startAgent({ files: { '.claude/commands/db/reset.md': 'Reset $1 on $0 ($ARGUMENTS)' } });
    assert.match(await sent(rig, '/db:reset "my host" users'), /Reset users on my host \("my host" users\)/);
    assert.equal(count(await sent(rig, '/db:reset "my host" users'), 'Reset users'), 1);
  });

  it('attaches the files that it mentions, with their rules, each once', async () => {
    const files = {
      ...skill('', 'Compare @a.ts, @notes.md and $ARGUMENTS. !`cat list.txt`'),
      '.claude/skills/job/notes.md': 'BESIDE',
      '.claude/rules/ts.md': rule('a.ts', 'TS_RULE'),
      'a.ts': 'FIRST',
      'b.txt': 'SECOND',
      'list.txt': 'see @c.txt',
      'c.txt': 'THIRD',
    };
    const [typed, called] = [await startAgent({ files }), await startAgent({ files })];
    await sent(typed, '/job @b.txt');
    await turn(called, ['Skill', { skill: 'job', args: '@b.txt' }]);
    for (const { api } of [typed, called]) {
      const counts = ['FIRST', 'BESIDE', 'TS_RULE', 'SECOND', 'THIRD'].map((marker) => count(api.last.text, marker));
      assert.deepEqual(counts, [1, 1, 1, 1, 0]);
    }
  });

  it('attaches no file that Read would have to ask for', async () => {
    const rig = await startAgent({
      files: skill('', 'See @~/diary.txt'),
      home: { 'diary.txt': 'PRIVATE' },
      options: asking,
    });
    assert.doesNotMatch(await sent(rig, '/job'), /PRIVATE/);
    assert.match(rig.notices().join(), /diary\.txt was not attached/);
  });

  it('allows and forbids tools until the next message', async () => {
    const files = skill('allowed-tools: Bash(touch *)\ndisallowed-tools: Glob', 'BODY');
    const rig = await startAgent({ files, options: asking });
    const results = await turn(
      rig,
      ['Skill', { skill: 'job' }],
      ['Bash', { command: 'touch one' }],
      ['Glob', { pattern: '*' }],
    );
    assert.match(results[2]!, /Denied/);
    await turn(rig, ['Bash', { command: 'touch two' }]);
    assert.deepEqual([existsSync(rig.path('one')), existsSync(rig.path('two'))], [true, false]);
  });

  it('with `context: fork` runs in a subagent, and its text stays out of the conversation', async () => {
    const rig = await startAgent({
      files: skill('context: fork\nagent: Explore\ndisable-model-invocation: true', 'BODY $0'),
    });
    rig.api.reply({ calls: [['Skill', { skill: 'job', args: 'x' }]] }, 'REPORT');
    const text = await sent(rig, '/job x');
    assert.match(rig.api.requests[0]!.text, /Call Skill with skill "job"/);
    assert.match(rig.api.requests[1]!.text, /You can only read[^]*BODY x/);
    assert.ok(text.includes('REPORT') && !text.includes('BODY'));
  });

  it("wins over a built-in command of Strata's own, but not over one that Claude Code reserves", async () => {
    const rig = await startAgent({
      files: { '.claude/commands/remember.md': 'MINE', '.claude/commands/usage.md': 'Never.' },
    });
    assert.match(await sent(rig, '/remember x'), /<skill name="remember">\nMINE/);
    await rig.agent.send('/usage');
    await rig.agent.send('/strata:remember Use tabs');
    assert.equal(rig.api.requests.length, 1);
    assert.match(rig.notices().join(), /Saved to/);
  });
});

describe("a skill's command", () => {
  const touching = skill('allowed-tools: Bash(touch *)', '!`touch made`');

  it('puts its output in its place', async () => {
    const rig = await startAgent({
      files: { ...skill('', 'Version: !`cat v.txt`.'), 'v.txt': '1.2\n' },
      options: asking,
    });
    assert.match(await sent(rig, '/job'), /Version: 1\.2\./);
  });

  it('never asks: without a rule, or when it fails, nothing is sent', async () => {
    for (const [command, why] of [
      ['touch made', /needs a rule/],
      ['cat missing', /exit 1/],
    ] as const) {
      const rig = await startAgent({ files: skill('', `!\`${command}\``), options: asking, interactive: true });
      await rig.agent.send('/job');
      assert.match(rig.notices().join(), why);
      assert.deepEqual([rig.api.requests.length, existsSync(rig.path('made'))], [0, false]);
    }
  });

  it('passes through PreToolUse hooks', async () => {
    const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'echo NO >&2; exit 2' }] }] };
    const rig = await startAgent({ files: touching, home: { '.claude/settings.json': JSON.stringify({ hooks }) } });
    await rig.agent.send('/job');
    assert.match((await turn(rig, ['Skill', { skill: 'job' }]))[0]!, /Blocked: NO/);
    assert.ok(!existsSync(rig.path('made')));
  });

  for (const by of ['the user', 'the model']) {
    it(`is undone by a rewind when ${by} invoked it`, async () => {
      const rig = await startAgent({ files: touching, options: asking });
      await (by === 'the user' ? sent(rig, '/job') : turn(rig, ['Skill', { skill: 'job' }]));
      assert.ok(existsSync(rig.path('made')));
      await rig.agent.send('/rewind 1');
      assert.ok(!existsSync(rig.path('made')));
    });
  }

  it('does not run in an untrusted project', async () => {
    const rig = await startAgent({ files: touching, trusted: false });
    assert.match(await sent(rig, '/job'), /not run/);
    assert.ok(!existsSync(rig.path('made')));
  });
});
