// What has to be appended so that the model is up to date: rules, facts, late tools and new listings.
import type { Part } from '../../conversation/entries';
import { pendingChanges } from '../../project/pending';
import { activationsFor } from '../../project/scoped';
import type { PendingChange } from '../../project/types';
import { toolsOf } from '../../prompt/layout';
import { activationPart, factPart, guidancePart, lateToolParts } from '../../prompt/parts';
import { jobEnded, PLAN_OFF, PLAN_ON } from '../../prompt/wording';
import { sameItems } from '../../system/values';
import { schemaOf } from '../../tools/tool';
import type { Session } from '../session/session';
import type { Workspace } from '../setup/workspace';
import { listings, serverParts } from './frame';

/** Each instruction file among `parts`, with the content that the model last got. */
export const loadedFiles = (parts: readonly Part[]): Map<string, string | null> =>
  new Map(parts.flatMap(({ file }) => (file ? [[file.path, file.content] as const] : [])));

/** The scoped rules and nested instructions that `files` call for, less those among `have`. */
export function rulesFor(workspace: Workspace, files: readonly string[], have: readonly Part[]): Part[] {
  const activations = [...new Set(files)].flatMap((file) => activationsFor(workspace.project, file));
  const loaded = loadedFiles(activations.length ? have : []);
  return activations.flatMap((activation) => {
    const { path, content } = activation.source;
    if (typeof loaded.get(path) === 'string') return [];
    loaded.set(path, content);
    return [activationPart(activation)];
  });
}

/** Those of `wanted` that differ from the newest part of their kind and label. */
export const unseen = (wanted: readonly Part[], have: readonly Part[]): Part[] =>
  wanted.filter(
    (part) => have.findLast(({ kind, label }) => kind === part.kind && label === part.label)?.text !== part.text,
  );

export const pendingIn = (session: Session): PendingChange[] =>
  session.thread.context.frame ? pendingChanges(session.workspace.project, loadedFiles(session.parts())) : [];

function modePart({ thread }: Session, have: readonly Part[]): Part[] {
  const planning = thread.choices.mode === 'plan';
  const part = factPart('Mode', planning ? PLAN_ON : PLAN_OFF);
  return planning || have.some(({ label }) => label === part.label) ? unseen([part], have) : [];
}

/**
 * Declares deferred tools that came or changed since the frame, and gives the parts that name them.
 * One that the model has loaded stays as it was.
 */
function declareLateTools({ thread, workspace }: Session): Part[] {
  const { context } = thread;
  const can = thread.capabilities();
  if (!context.frame || !can.features.has('deferredTools') || !workspace.tools().has('ToolSearch')) return [];
  const declared = new Map(toolsOf(context, context.frame, can).map((tool) => [tool.name, tool]));
  const offered = [...workspace.tools().values()].map((tool) => ({ ...schemaOf(tool), deferred: true }));
  const tools = offered.filter((tool) => {
    const old = declared.get(tool.name);
    return (
      !old || (old.deferred && !context.loadedTools.has(tool.name) && JSON.stringify(old) !== JSON.stringify(tool))
    );
  });
  if (tools.length) thread.log.append({ type: 'tools', tools });
  const framed = new Set(context.frame.tools.map(({ name }) => name));
  return lateToolParts(offered.filter(({ name }) => !framed.has(name)));
}

const checkedFor = new WeakMap<Session, unknown[]>();

/** What the project has gained since the frame. It is worked out again only when the answer could differ. */
function arrivals(session: Session, have: readonly Part[]): Part[] {
  const { workspace, host, thread } = session;
  const inputs = [workspace.version, thread.log.branch, thread.context.frame, thread.choices.model];
  if (sameItems(checkedFor.get(session), inputs)) return [];
  checkedFor.set(session, inputs);
  const knowledge = workspace.knowledge.parts(host.options().knowledgeTokens, have);
  return [
    ...unseen([...declareLateTools(session), ...serverParts(workspace), ...knowledge], have),
    ...listings(workspace.project, workspace.tools(), have),
  ];
}

/** What has come up since the last request, other than through the model's own calls. */
export function news(session: Session): Part[] {
  const have = session.parts();
  const ended = session.shared.jobs.takeFinished();
  return [
    ...arrivals(session, have),
    ...modePart(session, have),
    ...ended.map(({ id, command, outcome }) => guidancePart('Background command', jobEnded(id, command, outcome))),
  ];
}
