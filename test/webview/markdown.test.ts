import assert from 'node:assert/strict';
import fc from 'fast-check';
import { blocksOf, htmlOf } from '../../webview/markdown/html';
import { codeTarget, linkTarget } from '../../webview/markdown/links';

const html = (text: string) => blocksOf(text).map(htmlOf).join('');

describe('Markdown', () => {
  it('keeps HTML as text, even after a tag that would open a raw block', () => {
    for (const text of ['Array<T>', '<script>alert(1)</script>', 'a <code><img/src=x onerror=y>', '<div>\n<b>x</b>']) {
      assert.deepEqual(
        [...html(text).matchAll(/<(\w+)/g)].filter(([, tag]) => tag !== 'p' && tag !== 'br'),
        [],
        text,
      );
    }
    assert.equal(html('Array<T>'), '<p>Array&lt;T&gt;</p>\n');
  });

  it('writes no href and no image', () => {
    const out = html('[a](https://example.com) ![b](https://example.com/b.png) <https://example.com> www.example.com');
    assert.equal(out.match(/data-url=/g)?.length, 4);
    assert.doesNotMatch(out, /href|<img|<a /);
  });

  it('cannot be broken out of an attribute', () => {
    assert.doesNotMatch(html('[a](<x" data-url="command.x>)'), / data-url="/);
  });

  it('links a file and line in prose, in code and in a link, once each', () => {
    for (const text of ['See src/a.ts:12.', '`src/a.ts:12`', '[src/a.ts:12](src/a.ts#L12)', '- **src/a.ts:12**']) {
      assert.deepEqual(
        html(text).match(/data-path="[^"]*" data-line="\d*"/g),
        ['data-path="src/a.ts" data-line="12"'],
        text,
      );
    }
  });

  it('highlights known languages, and escapes all code', () => {
    assert.match(html('```js\nconst a = "<b>"'), /hljs-keyword">const/);
    assert.doesNotMatch(html('```nothing\n<b>\n```'), /<b>/);
  });

  it('shows text that is nested too deeply to parse', () => {
    assert.match(html(`${'> '.repeat(20_000)}<bottom>`), /&#60;bottom&#62;/);
  });

  it('keeps settled blocks as they are while text streams', () => {
    const before = blocksOf('# One\n\nTwo\n\nThree\n\nFou');
    const after = blocksOf('# One\n\nTwo\n\nThree\n\nFour', before);
    assert.equal(after[0], before[0]);
    assert.equal(htmlOf(after.at(-1)!), '<p>Four</p>\n');
  });

  it('gives the same page however the text is cut into tokens', () => {
    const line = fc.constantFrom(
      '',
      '',
      'text',
      '# Head',
      '- item',
      '  more',
      '1. one',
      '```ts',
      '```',
      '> quote',
      '---',
    );
    const lines = fc.array(fc.oneof(line, fc.constant('a | b\n--|--\n1 | 2')), { maxLength: 25 });
    const property = fc.property(
      lines,
      fc.integer({ min: 1, max: 9 }),
      fc.constantFrom('\n', '\r\n'),
      (all, step, end) => {
        const text = all.join(end);
        let blocks = blocksOf('');
        for (let at = step; at < text.length + step; at += step) blocks = blocksOf(text.slice(0, at), blocks);
        assert.equal(blocks.map(htmlOf).join(''), html(text));
      },
    );
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe('links', () => {
  it('lead only to web pages and local files', () => {
    assert.deepEqual(linkTarget('HTTPS://example.com/a b'), { url: 'https://example.com/a%20b' });
    assert.deepEqual(linkTarget('docs/my%20file.md#L3-L9'), { path: 'docs/my file.md', line: 3 });
    assert.deepEqual(linkTarget('C:\\src\\a.ts:4:2'), { path: 'C:\\src\\a.ts', line: 4 });
    const refused = ['command:workbench.action.quit', 'javascript:alert(1)', 'vscode://x/y', 'data:text/html,x'];
    for (const href of [...refused, 'file:///etc/passwd', '//host/share', '\\\\host\\share', '#top', 'https://', '']) {
      assert.equal(linkTarget(href), undefined, href);
    }
  });

  it('tell files from other code', () => {
    assert.deepEqual(codeTarget('app/[id]/trang-chủ.tsx'), { path: 'app/[id]/trang-chủ.tsx' });
    assert.deepEqual(codeTarget('a.py:7-9'), { path: 'a.py', line: 7 });
    for (const code of ['console.log', 'a / b.c', '127.0.0.1:8080', 'example.com:443', 'src/**/*.ts', 'and/or']) {
      assert.equal(codeTarget(code), undefined, code);
    }
  });
});
