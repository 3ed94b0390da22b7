// Salvages permission rules from a settings file that does not parse. A JSON parser's own recovery is not enough:
// one missing brace moves the list elsewhere, and one wrong quote turns `/**` into the start of a comment. Pure.

/** Room for some thousands of rules, and a bound on the work that nonsense can cause. */
const MAX_LIST_LENGTH = 100_000;
const QUOTE = `["'“”‘’]`;
const TOKEN = new RegExp(
  [
    String.raw`\/\/.*|\/\*[^]{0,2000}?\*\/`,
    String.raw`(?<end>\]|${QUOTE}\w+${QUOTE}\s*:|\b\w+${QUOTE}?:\s*[[{])`,
    String.raw`(?<json>"(?:[^"\\\n]|\\["\\/])*")(?=\s*(?:[,;\]}"]|\/[/*]|$))`,
    String.raw`(?<call>\b[A-Za-z][\w-]*\(.{0,1000}?\))(?=${QUOTE}(?!\))|\s*(?:,\s*)?(?:\]|$)|,\s*[A-Z]\w*\()`,
    String.raw`${QUOTE}(?<name>[A-Za-z*][\w*-]*)(?=${QUOTE}|,?\s*$)${QUOTE}?`,
    String.raw`^[ \t]*(?<unopened>[A-Za-z][\w*-]*)(?=${QUOTE}?,?$)`,
  ].join('|'),
  'gm',
);

export function recoverRules(text: string, behavior: 'deny' | 'ask'): string[] {
  const rules = new Set<string>();
  const live = text.replaceAll('\0', '').replace(/^[ \t]*\/\/.*/gm, '');
  let readUpTo = 0;
  for (const key of live.matchAll(new RegExp(String.raw`(?<![\w-])${behavior}${QUOTE}?\s*(?:[:=]\s*\[?|\[)`, 'g'))) {
    if (key.index < readUpTo) continue;
    const start = key.index + key[0].length;
    readUpTo = live.length;
    for (const { groups = {}, index } of live.slice(start, start + MAX_LIST_LENGTH).matchAll(TOKEN)) {
      if (groups.end) {
        readUpTo = start + index;
        break;
      }
      const rule = groups.json?.slice(1, -1).replace(/\\(.)/g, '$1') ?? groups.call ?? groups.name ?? groups.unopened;
      if (rule && /^[A-Za-z*][\w*-]*(\(.*\))?$/.test(rule)) rules.add(rule);
    }
  }
  return [...rules];
}
