import assert from 'node:assert/strict';
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { currentSource, pendingChanges } from '../../src/project/pending';
import { activationsFor } from '../../src/project/scoped';
import { type ProjectWatcher, watchProject } from '../../src/project/watch';
import { type Tree, until, writeTree } from '../support/files';
import { rule, workspace } from './workspace';

const TREE = {
  'app/CLAUDE.md': 'One\nSee @docs/a.md',
  'app/docs/a.md': 'Imported',
  'app/.claude/rules/active.md': rule('paths: web/**'),
  'app/.claude/rules/waiting.md': rule('paths: api/**'),
  'app/web/CLAUDE.md': 'Nested @../docs/b.md',
  'app/docs/b.md': 'Imported by the nested file',
};

async function midConversation(tree: Tree = TREE) {
  const space = await workspace(tree);
  const lazy = activationsFor(space.project, space.at('app/web/x.ts')).map(({ source }) => source);
  const loaded = new Map<string, string | null>(
    [...space.project.sources, ...lazy].map(({ path, content }) => [path, content]),
  );
  const pending = () =>
    pendingChanges(space.project, loaded).map(
      ({ path, before, after }) => `${before === null ? '+' : after === null ? '-' : '~'}${space.short(path)}`,
    );
  return { space, loaded, pending, lazy: lazy.map(({ path }) => path) };
}

describe('pending changes', () => {
  const edits: [string, Tree, string[]][] = [
    ['a mere reload', {}, []],
    ['an edit', { 'app/docs/a.md': 'Edited' }, ['~app/docs/a.md']],
    ['a new start file', { 'app/CLAUDE.local.md': 'New' }, ['+app/CLAUDE.local.md']],
    ['a dropped import', { 'app/CLAUDE.md': 'One' }, ['~app/CLAUDE.md', '-app/docs/a.md']],
    ['a comment', { 'app/CLAUDE.md': 'One\n\n<!-- why -->\n\nSee @docs/a.md' }, []],
    ['new line ends', { 'app/CLAUDE.md': '\uFEFFOne\r\nSee @docs/a.md\r\n' }, []],
    ['a waiting rule', { 'app/.claude/rules/waiting.md': rule('paths: api/**', 'Edited') }, []],
    ['a rule that is now always on', { 'app/.claude/rules/waiting.md': 'Body.' }, ['+app/.claude/rules/waiting.md']],
    ["a nested file's import", { 'app/docs/b.md': 'Edited' }, ['~app/docs/b.md']],
    [
      'a loaded rule with a new import',
      { 'app/.claude/rules/active.md': rule('paths: web/**', '@../../c.md'), 'app/c.md': 'New' },
      ['~app/.claude/rules/active.md', '+app/c.md'],
    ],
  ];
  for (const [what, changes, expected] of edits) {
    it(`after ${what}: ${expected.length}`, async () => {
      const { space, pending } = await midConversation();
      await space.reload(changes);
      assert.deepEqual(pending(), expected);
    });
  }

  it('follow a loaded rule through deletion, undoing and applying', async () => {
    const { space, loaded, pending } = await midConversation();
    const path = space.at('app/.claude/rules/active.md');
    rmSync(path);
    await space.reload();
    assert.deepEqual(pendingChanges(space.project, loaded), [{ path, kind: 'rule', before: 'Body.', after: null }]);
    assert.equal(currentSource(space.project, path), undefined);
    await space.reload(TREE);
    assert.deepEqual([pending(), currentSource(space.project, path)?.content], [[], 'Body.']);
    loaded.set(path, null);
    assert.deepEqual(pending(), []);
  });
});

describe('the watcher', () => {
  let watcher: ProjectWatcher;
  afterEach(() => watcher.close());

  /** Long enough for the watcher to be armed and idle, so that what follows is seen by an event. */
  const settle = () => setTimeout(300);

  async function watched(tree: Tree) {
    const { space, pending, lazy } = await midConversation(tree);
    const calls = { count: 0 };
    watcher = watchProject(space.project, async () => {
      calls.count++;
      watcher.update(await space.reload(), lazy);
    });
    watcher.update(space.project, lazy);
    await settle();
    const write = (changes: Tree) => writeTree(space.at(''), changes);
    const sees = (text: string) => until(() => space.project.sources.some(({ content }) => content === text), text);
    return { space, pending, calls, write, sees };
  }

  it('sees each kind of file appear in folders that did not exist', async () => {
    const { space, write, sees } = await watched({});
    const steps: [Tree, () => unknown][] = [
      [{ 'home/.claude/rules/deep/тон.md': 'Tone' }, () => sees('Tone')],
      [{ [space.short(space.project.memory!.index)]: '- Note' }, () => sees('- Note')],
      [{ 'app/.claude/settings.json': '{"model": "m"}' }, () => space.project.settings.model],
      [{ 'app/.claude/skills/s/SKILL.md': 'Skill' }, () => space.project.skills.length],
      [{ 'app/.claude/agents/a.md': rule('name: a\ndescription: b') }, () => space.project.agents.length],
      [{ 'app/.mcp.json': '{"mcpServers": {"a": {"command": "x"}}}' }, () => space.project.mcpServers.length],
    ];
    for (const [changes, check] of steps) {
      write(changes);
      await until(check);
      await settle();
    }
  });

  it('sees a missing import appear, one folder at a time', async () => {
    const { space, write, sees } = await watched({ 'app/CLAUDE.md': '@a/b/c.md' });
    for (const folder of ['app/a', 'app/a/b']) {
      mkdirSync(space.at(folder));
      await settle();
    }
    write({ 'app/a/b/c.md': 'Late' });
    await sees('Late');
  });

  it('sees one atomic save after another, and a folder that is replaced', async () => {
    const { space, write, sees } = await watched(TREE);
    for (const text of ['First', 'Second']) {
      write({ 'app/docs/a.md.tmp': text });
      renameSync(space.at('app/docs/a.md.tmp'), space.at('app/docs/a.md'));
      await sees(text);
    }
    rmSync(space.at('app/docs'), { recursive: true });
    for (const text of ['Third', 'Fourth']) {
      write({ 'app/docs/a.md': text });
      await sees(text);
      await settle();
    }
  });

  it('sees renames, and edits to files that were loaded lazily', async () => {
    const { space, write, pending } = await watched(TREE);
    write({ 'app/docs/b.md': 'Edited' });
    await until(() => pending().includes('~app/docs/b.md'));
    write({ 'app/web/CLAUDE.md': 'Edited' });
    await until(() => pending().includes('~app/web/CLAUDE.md'));
    renameSync(space.at('app/.claude'), space.at('app/.claude-off'));
    await until(() => pending().includes('-app/.claude/rules/active.md'));
  });

  it("sees a link's target appear and change, and the link turn elsewhere", async () => {
    const link = 'home/.claude/CLAUDE.md';
    const { space, write, sees } = await watched({ [link]: { symlink: '../dotfiles/a.md' }, 'home/b.md': 'Other' });
    for (const text of ['Created', 'Changed']) {
      write({ 'home/dotfiles/a.md': text });
      await sees(text);
      await settle();
    }
    rmSync(space.at(link));
    write({ [link]: { symlink: '../b.md' } });
    await sees('Other');
  });

  it('sees a change made between loading and watching', async () => {
    const space = await workspace(TREE);
    writeTree(space.at('app'), { 'CLAUDE.md': 'Edited' });
    await new Promise<void>((resolve) => (watcher = watchProject(space.project, resolve)));
    assert.equal((await space.reload()).sources[0].content, 'Edited');
  });

  it('keeps quiet about other files, and holds no watch on their folders', async () => {
    const bulk = Array.from({ length: 300 }, (_, n) => [`${n % 2 ? 'app' : 'home'}/bulk${n}/file`, '']);
    const { calls, write } = await watched({ ...TREE, ...Object.fromEntries(bulk) });
    write({ 'app/index.ts': '', 'app/docs/other.md': '', 'home/.bash_history': '' });
    await settle();
    assert.equal(calls.count, 0);
    const watches = process.getActiveResourcesInfo().filter((kind) => kind === 'FSEventWrap').length;
    assert.ok(watches > 0 && watches < 50, `${watches} watches`);
  });
});
