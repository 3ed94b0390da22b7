// Markdown to HTML. HTML in the source stays text, an image becomes a link, and no link has an `href`.
import { Marked, type Token } from 'marked';
import { highlight } from './highlight';
import { codeTarget, FILE_AND_LINE, linkTarget, type Target } from './links';

const escape = (text: string): string => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

function link(target: Target | undefined, html: string): string {
  if (!target) return html;
  const data =
    'url' in target
      ? `data-url="${escape(target.url)}" title="${escape(target.url)}"`
      : `data-path="${escape(target.path)}" data-line="${target.line ?? ''}" title="Open ${escape(target.path)}"`;
  return `<span class="link" role="link" tabindex="0" ${data}>${html}</span>`;
}

const COPY =
  '<button class="icon-button codicon codicon-copy" data-copy title="Copy code" aria-label="Copy code"></button>';

const marked: Marked = new Marked({
  breaks: true,
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    code({ text, lang = '' }) {
      const html = highlight(text, lang.split(/\s/)[0] ?? '') ?? escape(text);
      return `<div class="code">${COPY}<pre tabindex="0"><code>${html}</code></pre></div>`;
    },
    codespan: ({ text }) => link(codeTarget(text), `<code>${escape(text)}</code>`),
    link({ href, tokens }) {
      const label = this.parser.parseInline(tokens);
      // A label such as `src/a.ts:12` is not a second link inside the first.
      return link(linkTarget(href), label.replace(/<\/?span[^>]*>/g, ''));
    },
    image: ({ href, text }) => link(linkTarget(href), escape(`[image: ${text || href}]`)),
    checkbox: ({ checked }) => (checked ? '☑ ' : '☐ '),
    text(token) {
      if (token.type === 'escape' || token.tokens || !token.text.includes(':')) return false;
      const html = new marked.Renderer().text(token);
      return html.replace(FILE_AND_LINE, (match) => link(codeTarget(match), match));
    },
  },
});

/** Quotes or lists that are nested thousands deep overflow the stack. They show as they were written. */
function orVerbatim<T>(text: string, work: () => T, fallback: (block: Token) => T): T {
  try {
    return work();
  } catch {
    return fallback({ type: 'code', raw: text, text });
  }
}

const lex = (text: string) =>
  orVerbatim<Token[]>(
    text,
    () => marked.lexer(text),
    (block) => [block],
  );
const parse = (block: Token) => marked.parser([block]);

/** New text can change the last block, or join it to the one before the blank line. */
const OPEN_BLOCKS = 3;

/** Splits text into blocks. Those of `previous` that more text cannot change are kept, and not read again. */
export function blocksOf(text: string, previous: Token[] = []): Token[] {
  const source = text.replace(/\r\n?/g, '\n');
  const settled = previous.slice(0, -OPEN_BLOCKS);
  const start = settled.map((block) => block.raw).join('');
  return source.startsWith(start) ? [...settled, ...lex(source.slice(start.length))] : lex(source);
}

export const htmlOf = (block: Token): string => orVerbatim(block.raw, () => parse(block), parse);
