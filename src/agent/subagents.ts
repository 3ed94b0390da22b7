// A subagent: the same loop in a context of its own, with the parent's permissions and checkpoint.
import { randomUUID } from 'node:crypto';
import { decide } from '../context/policy';
import { Recall } from '../context/recall';
import type { Frame, Part } from '../conversation/entries';
import { Log } from '../conversation/log';
import { resolveModel } from '../model/capabilities';
import { deferredPart, guidancePart, hookPart, skillPart, sourcePart } from '../prompt/parts';
import { subagentPrompt } from '../prompt/system';
import { LAST_STEP } from '../prompt/wording';
import { targetOf } from '../tools/target';
import { type AgentInput, schemaOf, type Tool, type ToolOutput } from '../tools/tool';
import { plural } from '../view/format';
import { sumUsd } from '../view/usage';
import { environmentOf } from './environment';
import { exchange } from './exchange';
import { situationOf } from './folding';
import { runHook } from './hooks';
import { type Driver, runLoop } from './loop';
import type { Session } from './session';
import { folderOf } from './skills';
import { type SubagentType, subagentTypes } from './subagent-types';
import { Thread } from './thread';
import { type Caller, runStepCalls } from './tool-calls';

const MAX_STEPS = 200;

/** These talk to the user, or would nest. */
const PARENT_ONLY = ['Agent', 'AskUserQuestion', 'ExitPlanMode', 'TodoWrite'];

function toolsFor({ workspace }: Session, { tools, disallowedTools }: SubagentType): Map<string, Tool> {
  const lists = (names: string[], { name }: Tool) =>
    names
      .map((listed) => listed.replace(/\(.*|(__)?\*$/s, ''))
      .some((listed) => name === listed || name.startsWith(`${listed}__`));
  const given = [...workspace.tools().values()].filter(
    (tool) =>
      tool.name === 'Recall' || ((!tools || lists(tools, tool)) && !lists([...disallowedTools, ...PARENT_ONLY], tool)),
  );
  // A definition that names its tools gets them whole, since it may lack ToolSearch.
  return new Map(given.map((tool) => [tool.name, tools ? { ...tool, deferred: false } : tool]));
}

function frameFor({ workspace: { project } }: Session, type: SubagentType, given: Map<string, Tool>): Frame {
  const tools = [...given.values()].map(schemaOf);
  const deferred = tools.filter((tool) => tool.deferred);
  const parts = [
    ...(type.omitInstructions ? [] : project.sources.filter(({ kind }) => kind !== 'memory').map(sourcePart)),
    ...project.skills
      .filter(({ name }) => type.skills.includes(name))
      .map((skill) => skillPart(skill.name, folderOf(skill), skill.body)),
    ...(deferred.length ? [deferredPart(deferred)] : []),
  ];
  return { system: subagentPrompt(type.prompt), tools, parts };
}

export async function runSubagent(
  session: Session,
  parent: Caller,
  input: AgentInput,
  callId: string,
): Promise<ToolOutput> {
  const { host, workspace } = session;
  const types = subagentTypes(workspace.project);
  const type = types.find(
    ({ name }) => name.toLowerCase() === (input.subagent_type || 'general-purpose').toLowerCase(),
  );
  if (!type) throw new Error(`There is no such subagent. The types are: ${types.map(({ name }) => name).join(', ')}.`);

  const tools = toolsFor(session, type);
  const frame = frameFor(session, type, tools);
  const { around, choices } = parent.thread;
  const named = [input.model, type.model].find((name) => name && name !== 'inherit');
  const own = { ...choices, model: named ? resolveModel(named) : choices.model, effort: type.effort ?? choices.effort };
  await around.catalog()?.lookUp(own.model, parent.signal);
  const log = new Log(() => host.now());
  // It is over in minutes, so the dearer 1-hour entries would never pay.
  const thread = new Thread(log, own, {
    ...around,
    draftFrame: () => frame,
    cacheSetting: () => around.cacheSetting() ?? '5m',
  });
  const costs: (number | null)[] = [];
  log.onAppend((entry) => {
    if (entry.type !== 'request') return;
    const { model, messageId, startedAt, firstTokenMs, usage } = entry;
    costs.push(thread.cost(usage));
    parent.thread.log.append({
      type: 'request',
      purpose: 'subagent',
      model,
      messageId,
      startedAt,
      firstTokenMs,
      usage,
      markers: [],
    });
  });
  log.append({ type: 'choices', ...own });
  log.append({ type: 'frame', frame });
  log.append({ type: 'prompt', text: input.prompt.toWellFormed(), parts: await environmentOf(workspace, host.now()) });

  const caller: Caller = {
    ...parent,
    thread,
    recall: new Recall(workspace.cwd),
    outbox: [],
    tools: () => tools,
    progress: () => undefined,
    subagent: {
      id: randomUUID(),
      name: type.name,
      mode: type.readOnly ? 'plan' : undefined,
      omitInstructions: type.omitInstructions,
    },
  };
  const report = await runLoop(
    thread,
    driverOf(session, caller, type, (line) => parent.progress(callId, `${line}\n`)),
    parent.signal,
  );
  const steps = costs.length;
  const folded = thread.context.shrinks.reduce((sum, { before, after }) => sum + before - after, 0);
  const keptOut = Math.max(0, thread.prompt.tokens + folded - thread.estimator.text(report));
  return { content: report, outcome: plural(steps, 'step'), subagent: { steps, usd: sumUsd(costs), keptOut } };
}

function driverOf(session: Session, caller: Caller, type: SubagentType, show: (line: string) => void): Driver {
  const { thread, outbox, signal, subagent } = caller;
  let [left, hookActive] = [type.maxTurns ?? MAX_STEPS, false];
  return {
    step() {
      if (left-- < 0) throw new Error(`The subagent used up its ${type.maxTurns ?? MAX_STEPS} steps without a report.`);
      const parts: Part[] = [...outbox.splice(0), ...(left < 0 ? [guidancePart('Last step', LAST_STEP)] : [])];
      if (parts.length) thread.log.append({ type: 'note', parts });
      const { situation, fold } = situationOf(thread, true);
      const decision = decide(situation);
      if (decision && fold) thread.log.append(fold(decision.reason));
      return exchange(thread, {
        purpose: 'step',
        signal,
        onRetry: (retry) => retry && show(`${retry.reason}: trying again`),
      });
    },
    async runCalls(calls) {
      if (left < 0) return;
      for (const call of calls) show(`${call.name} ${targetOf(call, session.workspace.cwd).target}`);
      await runStepCalls(session, caller, calls);
    },
    async goOn(reply) {
      const input = {
        agent_id: subagent?.id,
        agent_type: type.name,
        stop_hook_active: hookActive,
        last_assistant_message: reply,
      };
      const { blocked } = await runHook(session, 'SubagentStop', input, signal);
      hookActive = blocked !== undefined && left > 0;
      if (hookActive) outbox.push(hookPart('SubagentStop', blocked ?? ''));
      return hookActive;
    },
  };
}
