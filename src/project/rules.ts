// What a rule's front matter says about its scope. Pure.
import { type Document, fieldsOf, flagOf, listOf, yamlOf } from './front-matter';
import { compilePatterns, type Pattern } from './patterns';
import { type Finding, lineSpan } from './problems';
import type { Place, Rule } from './types';

/** The first is Claude Code's. The others come from other tools, or are slips. */
const SCOPE_KEYS = ['paths', 'globs', 'applyTo', 'path', 'glob'];

export interface RuleScope extends Pick<Rule, 'patterns' | 'span' | 'broken'> {
  compiled: Pattern[];
}

const ALWAYS: RuleScope = { patterns: [], compiled: [] };

/** `a/** b/**` is two patterns, and `My Notes/**` is one. */
function splitAtSpaces(pattern: string): string[] {
  const words = pattern.split(/\s+/);
  return words.every((word) => word.includes('*')) && !/,\s/.test(pattern) ? words : [pattern];
}

/** Adds whatever is wrong with the scope to the document's findings. */
export function scopeOf(document: Document, place: Place, base: string | undefined): RuleScope {
  const given = SCOPE_KEYS.flatMap((key) =>
    fieldsOf(document, key)
      .slice(0, 1)
      .map((field) => ({ ...field, patterns: listOf(document, key).flatMap(splitAtSpaces) })),
  );
  const chosen = given.find(({ patterns }) => patterns.length > 0) ?? given[0];
  if (!chosen) return ALWAYS;
  const { key, span, patterns } = chosen;
  const note = (severity: Finding['severity'], message: string, fix?: Finding['fix']) =>
    document.findings.push({ span, severity, message, fix });

  const always = flagOf(document, 'alwaysApply') === true;
  if (always && (key.toLowerCase() !== 'paths' || patterns.length === 0)) return ALWAYS;
  if (patterns.length === 0) {
    note('warning', `"${key}" lists no pattern, so this rule is always on.`);
    return ALWAYS;
  }
  if (always) note('warning', '"alwaysApply" contradicts "paths". The rule loads only for files that match.');
  if (key !== 'paths') {
    const message = `The key for a rule's scope is "paths". Strata honours "${key}", but Claude Code would always load this rule.`;
    const fix = { title: 'Rename to "paths"', span, text: yamlOf('paths', patterns) };
    note('warning', message, given[0] === chosen ? fix : undefined);
  }
  for (const other of given) {
    if (other.patterns.every((pattern) => patterns.includes(pattern))) continue;
    const message = `"${other.key}" is ignored, because "${key}" sets the scope.`;
    document.findings.push({ span: lineSpan(other.span.line, 0, other.key.length), severity: 'warning', message });
  }

  const { usable, rejected } = compilePatterns(patterns, place, base);
  const faults = rejected.map(({ text, reason }) => `"${text.slice(0, 80)}" cannot be used: ${reason}.`);
  for (const fault of faults.slice(0, 10)) note('error', fault);
  if (usable.some((pattern) => !pattern.negated)) return { patterns, span, compiled: usable };
  const onlyNegated = 'Every pattern starts with "!", so no file is in scope.';
  const fix = { title: 'Apply to all other files', span, text: yamlOf('paths', ['**', ...patterns]) };
  if (faults.length === 0) note('error', onlyNegated, fix);
  return { patterns, span, compiled: [], broken: faults[0] ?? onlyNegated };
}
