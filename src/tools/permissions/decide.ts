import type { PermissionRule } from '../../project/types';
import type { Access, Policy, Verdict } from './types';

export type { Access, Policy, Verdict };

export function decide(request: Access, policy: Policy): Verdict {
  const readOnly = request.kind === 'read' || (request.kind === 'named' && request.readOnly);
  const allowed = readOnly || policy.mode === 'bypassPermissions';
  return { behavior: allowed ? 'allow' : 'ask', reason: `${policy.mode} mode`, byRule: false, readOnly };
}

export const readDenied = (path: string, policy: Policy): boolean =>
  policy.rules.some((rule) => rule.behavior === 'deny' && rule.text === `Read(/${path})`);

export const toolRemoved = (name: string, rules: readonly PermissionRule[]): boolean =>
  rules.some((rule) => rule.behavior === 'deny' && rule.text === name);

/** Whether one rule, such as a hook's `if`, speaks of this call. */
export const ruleMatches = (text: string, request: Access, policy: Policy): boolean =>
  text === request.tool && policy.trusted;
