// Which links in the model's text may be followed: web pages and files, and nothing else.

export type FileTarget = { path: string; line?: number };
export type Target = { url: string } | FileTarget;

/** `:12`, `:12:5`, `:12-20`, `#L12` or `#L12-L20`. */
const LINE = /(?::|#L)(\d+)(?:[:-]L?\d+)?$/;

function fileTarget(text: string): FileTarget | undefined {
  const line = LINE.exec(text);
  const path = line ? text.slice(0, line.index) : text;
  // A colon is a scheme unless it follows a drive letter, and two slashes name another machine.
  if (!path || /^(#|[\\/]{2})|:/.test(path.replace(/^[a-z]:[\\/](?![\\/])/i, ''))) return undefined;
  return line ? { path, line: Number(line[1]) } : { path };
}

/** Where a Markdown link leads. */
export function linkTarget(href: string): Target | undefined {
  if (/^https?:\/\//i.test(href)) return URL.canParse(href) ? { url: new URL(href).href } : undefined;
  return fileTarget(href.replaceAll('%20', ' '));
}

/** Code is taken for a file when it has an extension and a folder or a line, which `console.log` has not. */
export function codeTarget(code: string): FileTarget | undefined {
  const target = fileTarget(code);
  if (!target || !/^(?:[a-z]:)?[\p{L}\p{N}_@.\\/[\]-]+\.[a-z]\w*$/iu.test(target.path)) return undefined;
  const isHost = /^[^\\/]+\.(com|org|net|io|dev)$/.test(target.path);
  return !isHost && (target.line !== undefined || /[\\/]/.test(target.path)) ? target : undefined;
}

/** `src/a.ts:12` in prose. The bounds keep a long word from taking quadratic time. */
export const FILE_AND_LINE = /(?<![\p{L}\p{N}_@.\\/:-])[\p{L}\p{N}_@.\\/-]{1,200}\.[a-z]\w{0,9}:\d+(?:[:-]\d+)?/giu;
