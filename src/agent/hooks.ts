// Runs the approved hooks for an event, with the fields that every hook gets.
import { type HookEvent, type HookOutcome, runHooks } from '../hooks/run';
import { type Access, ruleMatches } from '../tools/permissions/decide';
import type { Session } from './session';

export async function runHook(
  session: Session,
  event: HookEvent,
  input: Record<string, unknown>,
  signal: AbortSignal,
  access?: Access,
): Promise<HookOutcome> {
  const { workspace, thread, file } = session;
  const common = {
    session_id: file.id,
    transcript_path: file.path,
    cwd: workspace.cwd,
    permission_mode: thread.choices.mode,
  };
  const outcome = await runHooks(
    event,
    { ...common, ...input },
    {
      hooks: workspace.approvals.hooks,
      launch: workspace.launch,
      signal,
      passesIf: (rule) => access !== undefined && ruleMatches(rule, access, session.policy()),
    },
  );
  for (const message of outcome.messages) thread.notify('warning', message);
  if (outcome.stop !== undefined) {
    thread.notify('warning', `A ${event} hook stopped the turn. ${outcome.stop}`);
    session.stop();
  }
  return outcome;
}
