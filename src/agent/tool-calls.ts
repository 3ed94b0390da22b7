// Gives the tool pipeline what it needs from a conversation, and follows up on what the calls touched.
import type { Turn } from '../checkpoints/checkpoints';
import type { Recall } from '../context/recall';
import { resultsOf, visibleParts } from '../conversation/context';
import type { Mode, Part, ToolCall } from '../conversation/entries';
import { saveAllowRule } from '../project/settings-write';
import { toolsOf } from '../prompt/layout';
import { hookPart, skillPart } from '../prompt/parts';
import { SKILL_LOADED } from '../prompt/wording';
import { messageOf } from '../system/errors';
import type { Access } from '../tools/permissions/decide';
import { runCalls } from '../tools/pipeline';
import type { AgentInput, Tool, ToolContext, ToolOutput } from '../tools/tool';
import { rulesFor, unseen } from './additions';
import { runHook } from './hooks';
import { runRecall } from './recall-tool';
import type { Session } from './session';
import { folderOf, invokeSkill } from './skills';
import type { Thread } from './thread';
import { searchTools } from './tool-search';

/** Who makes the calls: the main conversation or one of its subagents. */
export interface Caller {
  thread: Thread;
  recall: Recall;
  outbox: Part[];
  signal: AbortSignal;
  checkpoint: Turn | undefined;
  tools(): ReadonlyMap<string, Tool>;
  progress(callId: string, text: string): void;
  spawn(input: AgentInput, callId: string): Promise<ToolOutput>;
  subagent?: { id: string; name: string; mode?: Mode; omitInstructions: boolean };
}

/** An edit is allowed for the conversation only; anything else is saved to the project's local settings. */
async function allowAlways(session: Session, rules: string[], { kind }: Access): Promise<void> {
  const { workspace, thread } = session;
  session.rules.conversation.push(
    ...rules.map((text) => ({ behavior: 'allow' as const, text, source: 'this conversation', base: workspace.cwd })),
  );
  if (kind === 'edit') return;
  try {
    for (const rule of rules) await saveAllowRule(workspace.project.place, rule);
  } catch (error) {
    thread.notify('warning', `${messageOf(error)} It holds for this conversation only.`);
  }
}

async function useSkill(session: Session, caller: Caller, name: string, args: string): Promise<ToolOutput> {
  const skill = session.workspace.project.skills.find((skill) => skill.name === name && skill.modelInvocable);
  if (!skill) throw new Error(`There is no skill named ${name}.`);
  const body = await invokeSkill(session, skill, args, caller.signal);
  if (skill.forkAgent && !caller.subagent)
    return caller.spawn({ description: name, prompt: body, subagent_type: skill.forkAgent }, '');
  // As a part, unlike a result, it outlives folds and compaction.
  caller.outbox.push(...unseen([skillPart(name, folderOf(skill), body)], visibleParts(caller.thread.context)));
  return { content: SKILL_LOADED, outcome: 'loaded' };
}

export function toolContextOf(session: Session, caller: Caller): ToolContext {
  const { host, workspace, asks, shared } = session;
  const { thread, signal, subagent, checkpoint } = caller;
  const hook = async (
    event: 'PreToolUse' | 'PostToolUse',
    { id, name, input }: ToolCall,
    access: Access,
    more?: object,
  ) => {
    const agent = subagent && { agent_id: subagent.id, agent_type: subagent.name };
    const outcome = await runHook(
      session,
      event,
      { tool_name: name, tool_input: input, tool_use_id: id, ...agent, ...more },
      signal,
      access,
    );
    caller.outbox.push(...outcome.context.map((text) => hookPart(event, text)));
    return outcome;
  };
  return {
    cwd: workspace.cwd,
    launch: workspace.launch,
    signal,
    files: host.files,
    diagnostics: host.diagnostics,
    get ripgrep() {
      return host.ripgrep();
    },
    spillDir: workspace.spillDir,
    jobs: shared.jobs,
    policy: () => session.policy(subagent?.mode),
    ask: (ask, edit) => asks.ask(ask.kind === 'tool' ? { ...ask, subagent: subagent?.name } : ask, signal, edit),
    allowAlways: (rules, access) => allowAlways(session, rules, access),
    touches: (path) =>
      resultsOf(thread.context.messages).flatMap(({ files = [] }) => files.filter((touch) => touch.path === path)),
    before: (call, access) => hook('PreToolUse', call, access),
    after: (call, output, access) =>
      hook('PostToolUse', call, access, { tool_response: output.response ?? output.content }),
    beforeEdit: async (path) => checkpoint?.beforeEdit(path),
    beforeCommand: async (command) => checkpoint?.beforeCommand(command),
    progress: (callId, text) => caller.progress(callId, text),
    record: (result) => void thread.log.append({ type: 'result', ...result }),
    recall: (input) => runRecall(session, thread, caller.recall, input),
    searchTools(query) {
      const { context, can } = thread.prompt;
      const declared = context.frame ? toolsOf(context, context.frame, can) : [];
      return Promise.resolve(
        searchTools(
          declared.filter(({ name, deferred }) => deferred && caller.tools().has(name)),
          query,
        ),
      );
    },
    skill: (name, args) => useSkill(session, caller, name, args),
    subagent: (input, callId) => caller.spawn(input, callId),
    async approvePlan(plan) {
      const answer = await asks.ask({ kind: 'plan', plan }, signal);
      if (answer.accept && thread.choices.mode === 'plan')
        thread.choices = { ...thread.choices, mode: answer.always ? 'acceptEdits' : 'default' };
      return answer;
    },
  };
}

/** Runs one reply's calls, and queues the rules that their files call for. Resolves to the files that were changed. */
export async function runStepCalls(session: Session, caller: Caller, calls: ToolCall[]): Promise<string[]> {
  const { thread, outbox } = caller;
  await runCalls(calls, caller.tools(), toolContextOf(session, caller));
  const { context } = thread;
  const touches = resultsOf(context.messages.slice(-1)).flatMap(({ files = [] }) => files);
  if (touches.length && !caller.subagent?.omitInstructions) {
    outbox.push(
      ...rulesFor(
        session.workspace,
        touches.map(({ path }) => path),
        [...visibleParts(context), ...outbox],
      ),
    );
  }
  return touches.filter(({ action }) => action !== 'read').map(({ path }) => path);
}
