// The project's files and servers as a front end shows them, set against what the model has.
import { join } from 'node:path';
import type { Part } from '../../conversation/entries';
import { unsupportedHooks } from '../../hooks/config';
import { currentSource } from '../../project/pending';
import type { PendingChange } from '../../project/types';
import { diffOf } from '../../prompt/parts';
import { shortPath } from '../../system/paths';
import { compareText } from '../../system/values';
import type { RuleView, ServerView, ViewState } from '../../view/types';
import { loadedFiles, pendingIn, rulesFor } from '../message/additions';
import type { Session } from '../session/session';
import { standingOf } from '../setup/approvals';

export function labelOf({ workspace }: Session, path: string): string {
  const short = shortPath(path, workspace.cwd);
  const inHome = shortPath(path, workspace.project.place.home);
  return short === path && inHome !== path ? join('~', inHome) : short;
}

/** Before the first message, what it would freeze. */
const partsOrDraft = (session: Session): Part[] => [
  ...(session.thread.context.frame ? [] : session.draftFrame().parts),
  ...session.parts(),
];

function scopedView(session: Session, state: 'active' | 'next', { label: path, text, trigger }: Part): RuleView[] {
  if (!trigger) return [];
  const patterns = session.workspace.project.rules.find((rule) => rule.path === path)?.patterns ?? [trigger.pattern];
  const tokens = session.thread.estimator.text(text);
  return [
    {
      path,
      label: labelOf(session, path),
      tokens,
      patterns,
      state,
      pattern: trigger.pattern,
      file: labelOf(session, trigger.file),
    },
  ];
}

/** The rules that the next message would add for the active file. Nothing is added by looking. */
export function previewOf(session: Session): RuleView[] {
  const path = session.host.editor()?.path;
  return path
    ? rulesFor(session.workspace, [path], partsOrDraft(session)).flatMap((part) => scopedView(session, 'next', part))
    : [];
}

function rulesOf(session: Session): RuleView[] {
  const parts = partsOrDraft(session);
  const loaded = loadedFiles(parts);
  const active = parts
    .filter(({ label }) => loaded.get(label) !== null)
    .flatMap((part) => scopedView(session, 'active', part));
  const views = new Map(active.map((view) => [view.path, view]));
  const always = new Set(session.workspace.project.sources.map(({ path }) => path));
  for (const { path, content, patterns, broken } of session.workspace.project.rules) {
    const common = { path, label: labelOf(session, path), patterns, tokens: session.thread.estimator.text(content) };
    if (broken) views.set(path, { ...common, state: 'broken', why: broken });
    else if (!views.has(path)) views.set(path, { ...common, state: always.has(path) ? 'always' : 'waiting' });
  }
  return [...views.values()].sort((a, b) => compareText(a.label, b.label));
}

function serversOf(session: Session): ServerView[] {
  const { workspace, thread } = session;
  const { hub, project, preferences } = workspace;
  if (!project.mcpServers.length) return [];
  const { head, blocks } = thread.prompt.layout;
  const pieces = [head, ...blocks].flatMap((block) => block.pieces);
  const [running, offered] = [hub.servers(), hub.tools()];
  return project.mcpServers.map((config) => {
    const { name } = config;
    const [standing, server] = [standingOf(config, preferences), running.find((server) => server.name === name)];
    const tools = new Set(offered.filter((tool) => tool.server === name).map(({ schema }) => schema.name));
    const whole = pieces.filter(
      ({ kind, label }) => (kind === 'tool' && tools.has(label)) || (kind === 'server' && label === name),
    );
    const names = [...tools].map((tool) => tool.replace(/^mcp__.+?__/, '')).join();
    const state = standing === 'on' ? (server?.state ?? 'connecting') : standing;
    return {
      name,
      state,
      detail: server?.detail ?? config.written,
      tools: tools.size,
      tokens: thread.tokensOf(whole) + thread.estimator.text(names),
    };
  });
}

export interface FileStatus {
  tokens: number;
  state: 'inPrompt' | 'pending' | 'waiting' | 'next';
}

/** Undefined for a file that holds no instructions. */
export function fileStatusOf(session: Session, { pending, preview }: ViewState, path: string): FileStatus | undefined {
  const { project } = session.workspace;
  const content = (currentSource(project, path) ?? project.rules.find((rule) => rule.path === path))?.content;
  if (content === undefined) return undefined;
  const tokens = session.thread.estimator.text(content);
  const among = (views: readonly { path: string }[]) => views.some((view) => view.path === path);
  if (among(pending)) return { tokens, state: 'pending' };
  if (typeof loadedFiles(partsOrDraft(session)).get(path) === 'string') return { tokens, state: 'inPrompt' };
  return { tokens, state: among(preview) ? 'next' : 'waiting' };
}

function kindOf({ before, after }: PendingChange): 'added' | 'deleted' | 'modified' {
  if (before === null) return 'added';
  return after === null ? 'deleted' : 'modified';
}

export type ProjectView = Pick<
  ViewState,
  'pending' | 'rules' | 'memoryOmitted' | 'warnings' | 'unapproved' | 'servers' | 'knowledge'
>;

export function projectViewOf(session: Session): ProjectView {
  const { workspace, host } = session;
  const { project, approvals, knowledge, unreadable } = workspace;
  const errors = project.problems.filter(({ severity }) => severity === 'error');
  return {
    pending: pendingIn(session).map((change) => ({
      path: change.path,
      label: labelOf(session, change.path),
      change: kindOf(change),
      diff: diffOf(change),
    })),
    rules: rulesOf(session),
    memoryOmitted: project.memory?.omitted ?? [],
    warnings: [
      ...errors.map(({ path, message }) => ({ path, text: `${labelOf(session, path)}: ${message}` })),
      ...unsupportedHooks(project.settings.hooks),
      ...unreadable,
    ],
    unapproved: approvals.waiting.map(({ id, title, detail }) => ({ id, title, detail })),
    servers: serversOf(session),
    knowledge: {
      mode: knowledge.mode(host.options().knowledgeTokens),
      files: [...knowledge.documents, ...unreadable.map(({ path }) => ({ path, tokens: 0 }))].map(
        ({ path, tokens }) => ({ path, tokens, label: labelOf(session, path) }),
      ),
    },
  };
}

export const awaitingApproval = ({ unapproved, servers }: ProjectView): { id: string; detail: string }[] => [
  ...unapproved,
  ...servers.filter(({ state }) => state === 'needsApproval').map(({ name, detail }) => ({ id: name, detail })),
];
