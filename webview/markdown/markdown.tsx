import DOMPurify from 'dompurify';
import type { Token } from 'marked';
import { memo } from 'preact/compat';
import { useMemo, useRef } from 'preact/hooks';
import { host } from '../host';
import { isEnter } from '../ui/keys';
import { blocksOf, htmlOf } from './html';

/** The second line of defence: exactly what `htmlOf` writes, and nothing that can load or navigate. */
const ALLOWED = {
  ALLOWED_TAGS: [
    ...['p', 'br', 'hr', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'blockquote', 'ul', 'ol', 'li', 'strong', 'em', 'del'],
    ...['table', 'thead', 'tbody', 'tr', 'th', 'td', 'div', 'pre', 'code', 'span', 'button'],
  ],
  ALLOWED_ATTR: ['class', 'title', 'role', 'tabindex', 'start', 'align'],
};

const Block = memo(({ block }: { block: Token }) => (
  <div class="block" dangerouslySetInnerHTML={{ __html: DOMPurify.sanitize(htmlOf(block), ALLOWED) }} />
));

const COPIED_MS = 1500;

function activate({ target }: Event): void {
  const element = (target as HTMLElement).closest<HTMLElement>('[data-url], [data-path], [data-copy]');
  if (!element) return;
  const { url, path, line } = element.dataset;
  if (url) void host.openLink(url);
  else if (path) void host.openFile(path, Number(line) || undefined);
  else {
    void host.copy(element.nextElementSibling?.textContent ?? '');
    element.classList.replace('codicon-copy', 'codicon-check');
    setTimeout(() => element.classList.replace('codicon-check', 'codicon-copy'), COPIED_MS);
  }
}

function onKeyDown(event: KeyboardEvent): void {
  if (isEnter(event) && (event.target as HTMLElement).role === 'link') activate(event);
}

/** Finished text is read whole once more, since a link may be defined below its use. */
export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const blocks = useRef<Token[]>([]);
  blocks.current = useMemo(() => blocksOf(text, streaming ? blocks.current : []), [text, streaming]);
  return (
    <div class="markdown" onClick={activate} onKeyDown={onKeyDown}>
      {blocks.current.map((block, index) => block.type !== 'space' && <Block key={index} block={block} />)}
    </div>
  );
}
