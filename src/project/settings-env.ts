// The variables that a settings file sets, including those written the way a shell would take them.
import { applyEdits, modify, type Node } from 'jsonc-parser';
import type { JsonFile } from './json-file';
import { type Finding, offsetSpan } from './problems';
import { Scalar } from './schemas';

/** These would redirect requests or Strata's own files, so they come from the editor or the process alone. */
const RESERVED =
  /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|IDENTITY_TOKEN|CUSTOM_HEADERS|CONFIG_DIR|\w*BASE_URL)|CLAUDE_(CONFIG_DIR|CODE_PROJECT_DIR_NAME)|STRATA_\w+)$/i;
const ASSIGNMENT = /^([A-Z][A-Z\d_]+)\s*=\s*(.*)$/;
const VARIABLE = /^[A-Z][A-Z\d]*(_[A-Z\d]+)+$/;

function fixFor(json: JsonFile, entry: Node, name: string, value: string): Finding['fix'] {
  const pair = `"${name}": ${JSON.stringify(value)}`;
  const title = `Write "env": { ${pair} }`;
  const holder = entry.parent;
  // A key without a value is parsed as reaching over the bracket that follows it.
  const span = json.spanOf(entry.children?.length === 1 ? entry.children[0] : entry);
  if (holder !== json.tree && holder?.type === 'object') return { title, span, text: pair };
  if (holder === json.tree && json.nodes('env').length === 0) {
    return { title, span, text: `"env": { ${pair} }` };
  }
  if (holder !== json.tree) {
    const whole = holder?.type === 'array' ? holder : entry;
    return (whole.children?.length ?? 1) === 1 ? { title, span: json.spanOf(whole), text: `{ ${pair} }` } : undefined;
  }
  if (json.fault || json.nodes('env').some(({ type }) => type !== 'object')) return undefined;
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
  const moved = applyEdits(json.text, modify(json.text, [String(entry.children?.[0]?.value)], undefined, options));
  const text = applyEdits(moved, modify(moved, ['env', name], value, options));
  return { title, span: offsetSpan(json.text, 0, json.text.length), text };
}

/** `"NAME=1"` as a key or a list item, and a variable outside `env`. Each is reported, and taken as it was meant. */
function mistypedVariables(json: JsonFile): [string, string][] {
  const holders = [...json.nodes(), ...json.nodes('env')];
  return holders
    .flatMap((holder) => holder.children ?? [holder])
    .flatMap((entry): [string, string][] => {
      const [key, given] = entry.type === 'property' ? (entry.children ?? []) : [entry];
      const written = String(key?.value);
      const misplaced = entry.parent === json.tree && VARIABLE.test(written) && given?.value !== undefined;
      const [, name, value = ''] = misplaced ? ['', written, String(given.value)] : (ASSIGNMENT.exec(written) ?? []);
      if (!name || RESERVED.test(name)) return [];
      const message = `"${written}" is not a setting. A variable is written "env": { "${name}": ${JSON.stringify(value)} }.`;
      json.report(key, 'warning', message, () => fixFor(json, entry, name, value));
      return [[name, value]];
    });
}

export function variablesOf(json: JsonFile): [string, string][] {
  const proper = json.keys('env').flatMap((name): [string, string][] => {
    if (RESERVED.test(name)) {
      json.note(
        'warning',
        `${name} is ignored here: a settings file cannot choose the endpoint, the key or Strata's folders.`,
        'env',
        name,
      );
      return [];
    }
    const value = name.includes('=') ? undefined : json.get(Scalar, 'env', name);
    return value === undefined ? [] : [[name, value]];
  });
  return [...mistypedVariables(json), ...proper];
}
