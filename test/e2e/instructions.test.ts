import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { until } from '../support/files';
import { type Editor, openEditor, textOf } from './support/editor';

const rule = (front: string, body: string) => `---\n${front}\n---\n${body}\n`;
const INSTRUCTIONS = '# Project\n\nIndent with tabs.\n';

describe('instructions in the editor', () => {
  let editor: Editor;
  const lens = (pattern: RegExp) => textOf(editor.page.locator('.codelens-decoration:visible'), pattern);
  const pending = () => editor.sidebar.getByRole('region', { name: 'Pending changes' });
  const isWarning = () => editor.statusBar.evaluate((item) => item.classList.contains('warning-kind'));

  /** Takes a turn, and checks that its request reads the whole of the one before from the cache. */
  async function warmTurn(answer: string) {
    const { usage, tokens } = editor.api.last;
    await editor.turn('Go on', answer);
    assert.ok(editor.api.last.extendsLast);
    assert.ok(editor.api.last.usage.read >= tokens - usage.input, JSON.stringify(editor.api.last.usage));
  }

  before(async () => {
    editor = await openEditor({
      files: {
        'CLAUDE.md': INSTRUCTIONS,
        '.claude/rules/api.md': rule('paths:\n  - "api/**"', 'Handlers return JSON.'),
        '.claude/rules/styles.md': rule('paths:\n  - "*.css"', 'Colours are variables.'),
        '.claude/rules/sloppy.md': rule('globs: "lost/**"', 'Never loaded.'),
        '.claude/settings.json': '{ "permissions": { "deny": ["Read(./secret.env)"] } }',
        'api/users.txt': 'first line\nsecond line\n',
        'site.css': 'a {}\n',
        'notes.txt': 'private thought\n',
        'secret.env': 'TOKEN=hunter2\n',
      },
    });
    await editor.turn('Hello', 'Ready.');
  });

  it('previews a rule on a tab switch, and sends only that of the last focused file', async () => {
    const chip = editor.sidebar.getByRole('button', { name: /\+1 rule/ });
    await editor.openFile('site.css');
    await until(async () => /styles\.md/.test((await chip.getAttribute('title')) ?? ''));
    await editor.openFile('notes.txt');
    await chip.waitFor({ state: 'hidden' });
    await editor.openFile('api/users.txt');
    await until(async () => /api\.md/.test((await chip.getAttribute('title')) ?? ''));
    await editor.screenshot('rule-preview');
    assert.equal(editor.api.requests.length, 1);

    await warmTurn('With the rule.');
    assert.match(editor.api.last.text, /Handlers return JSON/);
    assert.doesNotMatch(editor.api.last.text, /Colours are variables|notes\.txt/);
    await chip.waitFor({ state: 'hidden' });
  });

  it('raises a warning for an outside edit, and clears it when the edit is undone', async () => {
    writeFileSync(editor.path('CLAUDE.md'), INSTRUCTIONS.replace('tabs', 'commas'));
    await pending().waitFor();
    await textOf(editor.statusBar, /1 pending/);
    assert.ok(await isWarning());
    await editor.click(/Compare CLAUDE.md/);
    await textOf(editor.page.locator('.monaco-diff-editor'), /commas/);
    await editor.screenshot('pending');
    await editor.command('View: Close All Editors');

    await warmTurn('With the old text.');
    assert.doesNotMatch(editor.api.last.text, /commas/);
    writeFileSync(editor.path('CLAUDE.md'), INSTRUCTIONS);
    await pending().waitFor({ state: 'hidden' });
    await until(async () => !(await isWarning()));
  });

  it('still knows of a pending change after a reload, and applies it with the cache intact', async () => {
    writeFileSync(editor.path('CLAUDE.md'), INSTRUCTIONS.replace('tabs', 'spaces'));
    await editor.reload();
    await pending().waitFor();
    await editor.openFile('CLAUDE.md');
    await lens(/changed\ssince.*Apply\snow/);
    await editor.click('Apply now');
    await pending().waitFor({ state: 'hidden' });
    await warmTurn('With the new text.');
    assert.match(editor.api.last.text, /Indent with spaces/);
    await lens(/about\s\d+\stokens\s·\sin\sthe\sprompt/);
    assert.ok(!(await isWarning()));
  });

  it('marks problems on their line, and mends one with a quick fix', async () => {
    await editor.openFile('.claude/rules/sloppy.md');
    await lens(/not\sin\sthe\sprompt/);
    await editor.command('Problems: Focus on Problems View');
    const problems = editor.page.locator('.markers-panel');
    await textOf(problems, /The key for a rule's scope is "paths".*Ln 2/s);
    await textOf(problems, /"lost\/\*\*" matches no file/);

    await editor.code.getByText('globs').click();
    await editor.page.keyboard.press('ControlOrMeta+.');
    await textOf(editor.page.locator('.action-widget'), /Rename to "paths"/);
    await editor.screenshot('quick-fix');
    await editor.page.keyboard.press('Enter');
    await until(() => /^paths:/m.test(readFileSync(editor.path('.claude/rules/sloppy.md'), 'utf8')));
    await problems.getByText('The key for a rule').waitFor({ state: 'hidden' });
  });

  it('keeps a denied file from the model, by selection and by mention', async () => {
    await editor.openFile('secret.env');
    await editor.page.keyboard.press('ControlOrMeta+a');
    await editor.sees(/secret\.env.* denied/);
    await editor.command('Strata: Add selection to Strata');
    await until(async () => (await editor.input.inputValue()).includes('secret.env'));
    await editor.turn(await editor.input.inputValue(), 'I cannot see that.');
    assert.doesNotMatch(editor.api.last.text, /hunter2/);
  });

  it('adds a selection to the message', async () => {
    await editor.openFile('api/users.txt');
    await editor.page.keyboard.press('ControlOrMeta+Home');
    await editor.page.keyboard.press('Shift+ArrowDown');
    await editor.command('Strata: Add selection to Strata');
    const mention = await until(() => editor.input.inputValue());
    await editor.command('View: Close All Editors');
    await editor.turn(mention, 'I see one line.');
    assert.match(editor.api.last.text, /first line/);
    assert.doesNotMatch(editor.api.last.text, /second line/);
  });

  it('stops sharing the active file for good', async () => {
    const chip = editor.sidebar.getByRole('switch', { name: /Share the active file/ });
    await editor.openFile('notes.txt');
    await chip.click();
    await until(async () => (await chip.getAttribute('aria-checked')) === 'false');
    await editor.reload();
    await editor.openFile('notes.txt');
    await editor.page.keyboard.press('ControlOrMeta+a');
    assert.equal(await chip.getAttribute('aria-checked'), 'false');
    await editor.turn('Anything', 'Nothing was shared.');
    assert.doesNotMatch(editor.api.last.text, /notes\.txt|private thought/);
  });
});

describe('a multi-root workspace', () => {
  it("applies the second root's instructions to its files, and comes back to a conversation there", async () => {
    const editor = await openEditor({
      files: {
        'test.code-workspace': '{ "folders": [{ "path": "one" }, { "path": "two" }] }',
        'one/CLAUDE.md': 'The first root speaks.',
        'two/CLAUDE.md': 'The second root speaks.',
        'two/page.txt': 'text',
      },
    });
    await editor.openFile('page.txt');
    await editor.turn('Hello', 'Both are known.');
    assert.match(editor.api.last.text, /The first root speaks.*The second root speaks/s);

    await editor.sidebar.getByRole('combobox', { name: 'Folder' }).click();
    await editor.sidebar.getByRole('option', { name: /^two/ }).click();
    await editor.sees('A conversation in');
    await editor.turn('Where are you?', 'In the second root.');
    assert.ok(editor.api.last.text.includes(`Working folder: ${editor.path('two')}`));
    await editor.reload();
    await editor.sees('In the second root.');
  });
});
