// HTML to readable text, piece by piece as it arrives, so that a large page never blocks.
import { Parser } from 'htmlparser2';

const UNREAD = /^(script|style|noscript|template|svg|iframe|nav|select)$/;
const BLOCK = /^(p|div|br|hr|h[1-6]|ul|ol|li|d[ltd]|table|tr|pre|blockquote|section|article|header|footer|main|title)$/;

export interface TextSink {
  write(piece: string): void;
  end(): string;
}

function linkTarget(href: string | undefined, base: URL): string | undefined {
  if (!href || href.startsWith('#') || !URL.canParse(href, base.href)) return undefined;
  const url = new URL(href, base);
  return url.protocol.startsWith('http') ? url.href : undefined;
}

/** Keeps headings, lists, links and code as Markdown. */
export function htmlToText(base: URL): TextSink {
  const pieces: string[] = [];
  let [unreadDepth, preDepth] = [0, 0];
  let link: string | undefined;
  const add = (text: string) => text && pieces.push(text);
  const breakLine = () => pieces.at(-1)?.endsWith('\n') === false && add('\n');
  const collapsed = (text: string) => {
    const afterSpace = /\s/.test(pieces.at(-1)?.at(-1) ?? ' ');
    return (afterSpace ? text.trimStart() : text).replace(/\s+/g, ' ');
  };

  const parser = new Parser({
    onopentag(name, { href }) {
      if (UNREAD.test(name)) unreadDepth++;
      if (unreadDepth) return;
      if (BLOCK.test(name)) breakLine();
      if (/^h[1-6]$/.test(name)) add(`${'#'.repeat(Number(name[1]))} `);
      if (name === 'li') add('- ');
      if (name === 'td' || name === 'th') add('| ');
      if (name === 'pre' && preDepth++ === 0) add('```\n');
      if (name === 'a' && !preDepth && (link = linkTarget(href, base))) add('[');
    },
    ontext(text) {
      if (unreadDepth) return;
      add(preDepth ? text : collapsed(text));
    },
    onclosetag(name) {
      if (UNREAD.test(name)) unreadDepth--;
      if (unreadDepth) return;
      if (BLOCK.test(name)) breakLine();
      if (name === 'td' || name === 'th') add(' ');
      if (name === 'pre' && --preDepth === 0) add('```\n');
      if (name === 'a' && link) {
        add(`](${link})`);
        link = undefined;
      }
    },
  });

  return {
    write: (piece) => parser.write(piece),
    end() {
      parser.end();
      return pieces.join('').trim();
    },
  };
}
