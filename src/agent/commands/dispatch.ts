// Which command a name stands for, when Strata, a skill and a server may all offer one.
import type { AgentApi } from '../../view/api';
import type { ViewState } from '../../view/types';
import type { Session, Typed } from '../session/session';
import { type Call, COMMANDS } from './builtin';
import { parseCommand, skillNamed } from './slash';

const ALIASES = new Map([
  ['new', 'clear'],
  ['reset', 'clear'],
  ['cost', 'usage'],
  ['continue', 'resume'],
]);

/** Claude Code has no commands of these names, so its users may have their own. Theirs win. */
const YIELDING = [
  'fold',
  'recall',
  'pin',
  'mode',
  'apply',
  'remember',
  'knowledge',
  'approve',
  'key',
  ...ALIASES.keys(),
];

const OWN = 'strata:';

const yields = (session: Session, name: string) => YIELDING.includes(name) && skillNamed(session, name) !== undefined;

export function commandsOf(session: Session): ViewState['commands'] {
  const { project, hub } = session.workspace;
  const skills = project.skills.filter(
    ({ name, userInvocable }) => userInvocable && (!Object.hasOwn(COMMANDS, name) || yields(session, name)),
  );
  return [
    ...Object.entries(COMMANDS).map(([name, { description, hint }]) => ({
      name: yields(session, name) ? OWN + name : name,
      description,
      hint,
    })),
    ...skills.map(({ name, description, argumentHint }) => ({
      name,
      description: description.slice(0, 200),
      hint: argumentHint,
    })),
    ...hub.prompts().map(({ name, description, arguments: wanted }) => ({
      name,
      description,
      hint: wanted.map(({ name }) => name).join(' '),
    })),
  ];
}

function builtInNamed(name: string) {
  const bare = name.startsWith(OWN) ? name.slice(OWN.length) : name;
  const own = ALIASES.get(bare) ?? bare;
  return Object.hasOwn(COMMANDS, own) ? COMMANDS[own] : undefined;
}

export const isBuiltIn = (text: string): boolean => builtInNamed(parseCommand(text)?.name ?? '') !== undefined;

/** Runs a built-in command. Undefined if the text is none, and so is for the model. */
export function runCommand(agent: AgentApi, session: Session, typed: Typed): Promise<void> | undefined {
  const { name = '', args = '' } = parseCommand(typed.text) ?? {};
  const command = yields(session, name) ? undefined : builtInNamed(name);
  if (!command) return undefined;

  const { thread, host, shared } = session;
  const say = (text: string) => {
    thread.notify('info', text);
    return Promise.resolve();
  };
  const show: Call['show'] = async (screen, text) =>
    host.interactive ? shared.feed.emit({ type: 'open', screen, query: args }) : say(await text());
  if (typed.images.length) session.giveBack({ text: '', images: typed.images });
  return (async () => {
    try {
      await command.run({ agent, session, args, offered: () => commandsOf(session), say, show });
    } catch (error) {
      session.giveBack({ text: typed.text, images: [] });
      throw error;
    }
  })();
}
