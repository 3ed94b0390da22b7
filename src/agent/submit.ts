// Turns what the user typed into a prompt entry.
import type { EntryOf, Part } from '../conversation/entries';
import { hookPart } from '../prompt/parts';
import { messageOf } from '../system/errors';
import { checkImage } from '../tools/image';
import type { ToolContext } from '../tools/tool';
import { formatTokens } from '../view/format';
import { news, rulesFor, unseen } from './additions';
import { editorParts, mentionsIn } from './attachments';
import { environmentOf } from './environment';
import { NO_KEY } from './exchange';
import { runHook } from './hooks';
import type { Session, Typed } from './session';

const MAX_IMAGES = 20;

/** How long a first message waits for MCP servers, so that their tools are in the cached prefix. */
const SERVER_WAIT_MS = 5000;

function check({ thread, workspace, shared }: Session, { text, images }: Typed): void {
  if (!workspace.project.place.roots.length)
    throw new Error('No folder is open. Open one, then send the message again.');
  if (!shared.catalog) throw new Error(NO_KEY);
  const [tokens, limit] = [thread.estimator.text(text), thread.capabilities().window / 2];
  if (tokens > limit) {
    throw new Error(
      `This message is about ${formatTokens(tokens)} tokens, over the limit of ${formatTokens(limit)} (half the window). Save it to a file and name that instead.`,
    );
  }
  if (images.length > MAX_IMAGES) throw new Error(`A message may have ${MAX_IMAGES} images.`);
  for (const { source } of images) {
    const checked = checkImage(Buffer.from(source.data, 'base64'));
    if ('problem' in checked) throw new Error(`An image ${checked.problem}.`);
  }
}

async function hookParts(session: Session, prompt: string, signal: AbortSignal): Promise<Part[]> {
  const { opening: source, thread } = session;
  session.opening = undefined;
  const started = source && (await runHook(session, 'SessionStart', { source, model: thread.choices.model }, signal));
  session.outbox.push(...(started?.context ?? []).map((text) => hookPart('SessionStart', text)));
  const submitted = await runHook(session, 'UserPromptSubmit', { prompt }, signal);
  if (submitted.blocked !== undefined)
    throw new Error(`A UserPromptSubmit hook blocked the message: ${submitted.blocked}`);
  return submitted.context.map((text) => hookPart('UserPromptSubmit', text));
}

/** Logs the model, effort and mode if the branch does not have them, as after a rewind. */
export function recordChoices({ thread: { log, choices } }: Session): void {
  const logged = log.last('choices');
  if (logged?.model !== choices.model || logged.effort !== choices.effort || logged.mode !== choices.mode)
    log.append({ type: 'choices', ...choices });
}

/** Resolves to undefined if the message could not be sent. It is then back in the input, with the reason in the chat. */
export async function submit(
  session: Session,
  typed: Typed,
  tools: ToolContext,
  queued: boolean,
): Promise<EntryOf<'prompt'> | undefined> {
  const { host, thread, workspace, shared } = session;
  const { signal } = tools;
  const text = typed.text.toWellFormed();
  try {
    await Promise.all([shared.catalog?.lookUp(thread.choices.model, signal), workspace.current()]);
    check(session, typed);
    if (!thread.context.frame) await workspace.hub.settled(SERVER_WAIT_MS);
    session.rules.turn = [];
    const hooks = await hookParts(session, text, signal);
    const expanded = (await typed.expand?.(signal)) ?? [];
    const [mentioned, environment] = await Promise.all([
      mentionsIn(text, session, tools),
      environmentOf(workspace, host.now()),
    ]);
    signal.throwIfAborted();

    recordChoices(session);
    if (!thread.context.frame) thread.log.append({ type: 'frame', frame: session.draftFrame() });
    const active = host.editor()?.path;
    const files = [...(active ? [active] : []), ...mentioned.files];
    const have = session.parts();
    const added = [
      ...news(session),
      ...unseen(environment, have),
      ...rulesFor(workspace, files, have),
      ...editorParts(session),
    ];
    const parts = [...session.outbox.splice(0), ...added, ...hooks, ...mentioned.parts, ...expanded];
    const { images } = typed;
    return thread.log.append({
      type: 'prompt',
      text,
      parts,
      files,
      ...(images.length && { images }),
      ...(queued && { queued }),
    });
  } catch (error) {
    session.giveBack(typed);
    if (!signal.aborted) thread.notify('error', messageOf(error));
    return undefined;
  }
}
