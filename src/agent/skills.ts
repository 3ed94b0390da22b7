// Invoking a skill, by the model or as a slash command.
import { dirname } from 'node:path';
import type { PermissionRule, Skill } from '../project/types';
import { renderSkill } from '../project/skills';
import { MAX_RESULT_CHARS } from '../tools/capture';
import { decide } from '../tools/permissions/decide';
import { describeEnding, runShell, succeeded } from '../tools/shell/run';
import type { Session } from './session';

const COMMAND_TIMEOUT_MS = 60_000;

export const folderOf = ({ path }: Skill): string | undefined =>
  path.endsWith('SKILL.md') ? dirname(path) : undefined;

/** The skill's text. A command in it never asks: it runs only where a rule or the mode already allows it. */
export async function invokeSkill(session: Session, skill: Skill, args: string, signal: AbortSignal): Promise<string> {
  const { workspace, thread, file } = session;
  const rules = (behavior: PermissionRule['behavior'], texts: string[]) =>
    texts.map((text) => ({ behavior, text, source: skill.path, base: workspace.cwd }));
  session.rules.turn.push(...rules('allow', skill.allowedTools), ...rules('deny', skill.disallowedTools));

  const run = async (command: string) => {
    const { project, launch } = workspace;
    if (!project.settings.skillShell)
      throw new Error(`The skill ${skill.name} runs commands, which disableSkillShellExecution forbids.`);
    if (!project.place.trusted && skill.scope === 'project')
      throw new Error(`The skill ${skill.name} runs commands, and this workspace is not trusted.`);
    const verdict = decide({ tool: 'Bash', input: { command }, kind: 'command', command }, session.policy());
    if (verdict.behavior !== 'allow')
      throw new Error(`The skill ${skill.name} needs a rule that allows \`${command}\`. ${verdict.reason}`);
    let output = '';
    const onOutput = (text: string) => void (output = (output + text).slice(0, MAX_RESULT_CHARS));
    const ending = await runShell(command, { launch, signal, timeoutMs: COMMAND_TIMEOUT_MS, onOutput });
    if (!succeeded(ending)) throw new Error(`The skill ${skill.name} ran \`${command}\`: ${describeEnding(ending)}.`);
    return output.trimEnd();
  };
  return renderSkill(
    skill,
    args,
    { sessionId: file.id, projectDir: workspace.cwd, effort: thread.choices.effort },
    run,
  );
}
