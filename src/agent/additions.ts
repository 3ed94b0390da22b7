// What has to be appended so that the model is up to date: rules, facts, late tools and changed files.
import { referencesIn, resultsOf } from '../conversation/context';
import type { Part } from '../conversation/entries';
import { pendingChanges } from '../project/pending';
import { activationsFor } from '../project/scoped';
import type { PendingChange } from '../project/types';
import { toolsOf } from '../prompt/layout';
import { activationPart, deferredPart, factPart, guidancePart, writtenPart } from '../prompt/parts';
import { jobEnded, memoryOverLimit, PLAN_OFF, PLAN_ON } from '../prompt/wording';
import { schemaOf } from '../tools/tool';
import { arrivingParts } from './frame';
import type { Session } from './session';
import type { Workspace } from './workspace';

/** Each instruction file among `parts`, with the content that the model last got. */
export const loadedFiles = (parts: readonly Part[]): Map<string, string | null> =>
  new Map(parts.flatMap(({ file }) => (file ? [[file.path, file.content] as const] : [])));

/** The scoped rules and nested instructions that `files` call for, less those among `have`. */
export function rulesFor(workspace: Workspace, files: readonly string[], have: readonly Part[]): Part[] {
  const activations = files.flatMap((file) => activationsFor(workspace.project, file));
  const loaded = activations.length ? loadedFiles(have) : new Map<string, string | null>();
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

/** Declares deferred tools that came or changed since the frame. One that the model has loaded stays as it was. */
function declareLateTools({ thread, workspace }: Session): Part[] {
  const { context } = thread;
  const can = thread.capabilities();
  if (!context.frame || !can.features.has('deferredTools')) return [];
  const declared = new Map(toolsOf(context, context.frame, can).map((tool) => [tool.name, tool]));
  const loaded = new Set(referencesIn(resultsOf(context.messages)));
  const tools = [...workspace.tools().values()]
    .map((tool) => ({ ...schemaOf(tool), deferred: true }))
    .filter((tool) => {
      const old = declared.get(tool.name);
      return !old || (old.deferred && !loaded.has(tool.name) && JSON.stringify(old) !== JSON.stringify(tool));
    });
  if (tools.length) thread.log.append({ type: 'tools', tools });
  const added = tools.filter(({ name }) => !declared.has(name));
  return added.length ? [deferredPart(added)] : [];
}

const checkedAt = new WeakMap<Session, { version: number; branch: unknown }>();

/** What has come up since the last request, other than through the model's own calls. */
export function news(session: Session): Part[] {
  const { workspace, host, thread, shared } = session;
  const have = session.parts();
  const checked = checkedAt.get(session);
  const stale = checked?.version !== workspace.version || checked.branch !== thread.log.branch;
  checkedAt.set(session, { version: workspace.version, branch: thread.log.branch });
  return [
    ...(stale
      ? [...declareLateTools(session), ...unseen(arrivingParts(workspace, host.options().knowledgeTokens), have)]
      : []),
    ...modePart(session, have),
    ...shared.jobs
      .takeFinished()
      .map(({ id, command, outcome }) => guidancePart('Background command', jobEnded(id, command, outcome))),
  ];
}

/** The model knows what it has just written, so that raises no warning, unless an outside edit was waiting there too. */
export async function acknowledgeWrites(
  session: Session,
  paths: readonly string[],
  pendingBefore: readonly PendingChange[],
): Promise<Part[]> {
  const { workspace } = session;
  const loaded = loadedFiles(session.parts());
  if (!paths.some((path) => loaded.has(path) || /\.md$|[\\/]\.claude[\\/]/i.test(path))) return [];
  await workspace.reload();
  const own = pendingIn(session).filter(
    ({ path }) => paths.includes(path) && !pendingBefore.some((change) => change.path === path),
  );
  const { memory } = workspace.project;
  const overLimit = memory?.omitted.length && paths.includes(memory.index);
  return [
    ...own.map(writtenPart),
    ...(overLimit ? [guidancePart('Memory', memoryOverLimit(memory.omitted.length))] : []),
  ];
}
