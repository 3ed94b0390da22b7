import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { findTranscripts } from '../../src/audit/find';
import { scratchDir, writeTree } from '../support/files';
import { text, Transcript } from './transcript';

const folderOf = (path: string) => path.replace(/[^A-Za-z0-9]/g, '-');

function saying(prompt: string) {
  const t = new Transcript();
  t.user('Injected', { isMeta: true });
  t.user(prompt);
  return t;
}

const titles = async (home: string, root: string, env = {}) =>
  (await findTranscripts({ roots: [root], home, env, platform: process.platform, trusted: true })).map(
    ({ title, here }) => (here ? title : `(${title})`),
  );

describe('finding transcripts', () => {
  it("lists this project's first, under both spellings of its path, newest first", async () => {
    const real = scratchDir();
    const home = scratchDir({ link: { symlink: real } });
    const link = join(home, 'link');
    const folders = { Old: folderOf(link), New: folderOf(real), Elsewhere: '-other' };
    for (const [i, [title, folder]] of Object.entries(folders).entries()) {
      const file = `.claude/projects/${folder}/talk.jsonl`;
      writeTree(home, { [file]: String(saying(title)) });
      utimesSync(join(home, file), 1000 + i, 1000 + i);
    }
    assert.deepEqual(await titles(home, link), ['New', 'Old', '(Elsewhere)']);
  });

  it('looks only in CLAUDE_CONFIG_DIR when it is set, and knows a long or a chosen folder name', async () => {
    const root = `/${'deep/'.repeat(50)}app`;
    const home = scratchDir({
      '.claude/projects/-app/a.jsonl': String(saying('Default')),
      [`moved/projects/${folderOf(root).slice(0, 200)}-1x2y3z/a.jsonl`]: String(saying('Long')),
      'moved/projects/chosen/a.jsonl': String(saying('Chosen')),
    });
    const env = { CLAUDE_CONFIG_DIR: join(home, 'moved') };
    assert.deepEqual(await titles(home, root, env), ['Long', '(Chosen)']);
    assert.deepEqual(await titles(home, '/app', { ...env, CLAUDE_CODE_PROJECT_DIR_NAME: 'chosen' }), [
      'Chosen',
      '(Long)',
    ]);
  });

  it('reads a title at the end of a long file, and passes over what is not a conversation', async () => {
    const long = saying('First prompt');
    long.reply([text('x'.repeat(500_000))]);
    long.add({ type: 'custom-title', customTitle: 'Renamed' });
    const home = scratchDir({
      '.claude/projects/-app/long.jsonl': String(long),
      '.claude/projects/-app/empty.jsonl': '',
      '.claude/projects/-app/agent-1.jsonl': String(saying('Subagent')),
      '.claude/projects/-app/folder.jsonl/x': '',
      '.claude/projects/.DS_Store': '',
    });
    assert.deepEqual(await titles(home, '/app'), ['Renamed']);
  });

  it('finds nothing where Claude Code has never run', async () => {
    assert.deepEqual(await titles(scratchDir(), '/app'), []);
  });
});
