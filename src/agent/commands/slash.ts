// Messages that start with a slash, and those among them that stand for a prompt.
import type { ToolContext } from '../../tools/tool';
import { type Attached, cappedPart } from '../message/attachments';
import type { Session } from '../session/session';
import { expandSkill } from '../setup/skills';

/** Text that merely starts with a path, such as `/etc/hosts is wrong`, is no command. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = /^\s*\/([\p{L}\p{N}_:.-]+)(?:\s(.*))?$/su.exec(text) ?? [];
  return name === undefined ? undefined : { name, args: args.trim() };
}

export const skillNamed = ({ workspace }: Session, name: string) =>
  workspace.project.skills.find((skill) => skill.userInvocable && skill.name === name);

/** What a message stands for, if it names a skill or a server's prompt. */
export async function expansionOf(session: Session, text: string, tools: ToolContext): Promise<Attached> {
  const command = parseCommand(text);
  if (!command) return { parts: [], files: [] };
  const { name, args } = command;
  const skill = skillNamed(session, name);
  if (skill) return expandSkill(session, skill, args, tools);
  if (!name.startsWith('mcp__')) throw new Error(`There is no command /${name}. /help lists them.`);
  const prompt = await session.workspace.hub.getPrompt(name, args, tools.signal);
  return { parts: [cappedPart(session, name, prompt)], files: [] };
}
