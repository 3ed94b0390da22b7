// One turn of the main conversation: a prompt, and the steps that answer it.
import { randomUUID } from 'node:crypto';
import { decide } from '../context/policy';
import type { EntryOf, ToolCall } from '../conversation/entries';
import type { Answered } from '../model/client';
import { RequestFailed, TooBulky } from '../model/failures';
import { guidancePart } from '../prompt/parts';
import { STOPPED } from '../prompt/wording';
import { messageOf } from '../system/errors';
import { runSubagent } from './calls/subagents';
import { type Caller, runStepCalls, toolContextOf } from './calls/tool-calls';
import { parseCommand } from './commands/slash';
import { type Driver, keepReply, runLoop } from './loop';
import { news } from './message/additions';
import { recordChoices, submit } from './message/submit';
import type { Session, Typed } from './session/session';
import { stopHooks } from './setup/hooks';
import { autoCompactAt, compact, KEEP } from './shrink/compaction';
import { inToolTurn, situationOf } from './shrink/folding';
import { foldImages } from './shrink/images';
import { dropFeature, exchange } from './thread/exchange';
import { culpritIn } from './thread/sizes';

/** Skip holds for a whole turn, but not past this share of the window, where the next request would be refused. */
const SKIP_LIMIT = 0.95;

/** This many compactions with at most two steps between them show that the window refills at once. */
const RAPID_COMPACTIONS = 3;

/** The id of a prompt's checkpoint. An imported prompt has none, and gets one that nothing is kept under. */
export const turnIdOf = ({ turn, id, at }: EntryOf<'prompt'>): string => turn ?? `${at}-${id}`;

class MainTurn implements Driver {
  readonly #id = randomUUID();
  readonly caller: Caller;
  readonly #objections: ReturnType<typeof stopHooks>;
  #steps = 0;
  #mayCompact = true;
  /** The step at which each of this turn's compactions was made. */
  readonly #compactions: number[] = [];

  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal,
  ) {
    const { thread, recall, outbox, workspace, chat } = session;
    this.#objections = stopHooks(session, signal);
    this.caller = {
      thread,
      recall,
      outbox,
      signal,
      checkpoint: undefined,
      tools: () => workspace.tools(),
      progress: (callId, text) => chat.progress(callId, text),
      spawn: (input, callId) => runSubagent(session, this.caller, input, callId),
    };
  }

  /** False if the message could not be sent. */
  async begin(typed: Typed): Promise<boolean> {
    const { session, caller } = this;
    // A skill may run commands as it is expanded. Anything else takes no snapshot for a message that is refused.
    if (parseCommand(typed.text)) this.#checkpoint();
    const prompt = await submit(session, typed, toolContextOf(session, caller), { turn: this.#id });
    if (prompt) this.#checkpoint();
    return prompt !== undefined;
  }

  async end(): Promise<void> {
    const files = (await this.caller.checkpoint?.end()) ?? [];
    if (files.length) this.session.thread.log.append({ type: 'changes', turn: this.#id, files });
  }

  #checkpoint(): void {
    const { project, checkpoints } = this.session.workspace;
    if (project.settings.checkpoints) this.caller.checkpoint ??= checkpoints.begin(this.#id);
  }

  async step(): Promise<Answered> {
    const { session } = this;
    const midTurn = this.#steps++ > 0;
    if (midTurn) {
      session.add(news(session));
      for (let typed; !this.signal.aborted && (typed = session.queue.shift());)
        await submit(session, typed, toolContextOf(session, this.caller), { queued: true });
    }
    const { tokens, can } = session.thread.prompt;
    if (!session.skipShrink || tokens > can.window * SKIP_LIMIT) await this.#shrink(midTurn);
    for (const keep of [KEEP.midTurn, KEEP.none, undefined]) {
      const answer = await this.#send();
      if (answer) return answer;
      if (keep && autoCompactAt(session) !== undefined)
        await this.#compact('The prompt was too long for the model.', keep, keep === KEEP.none);
      else break;
    }
    const advice = autoCompactAt(session) === undefined ? 'Automatic compaction is off: run /compact. ' : '';
    throw new RequestFailed('other', `The prompt is too long. ${advice}${culpritIn(session.thread)}`);
  }

  async #shrink(midTurn: boolean): Promise<void> {
    const { session } = this;
    const { situation, fold } = situationOf(
      session.thread,
      midTurn,
      this.#mayCompact ? autoCompactAt(session) : undefined,
    );
    const decision = decide(situation);
    if (decision?.kind === 'fold' && fold) session.thread.log.append(fold(decision.reason));
    if (decision?.kind !== 'compact') return;
    await this.#compact(decision.reason, midTurn ? KEEP.midTurn : KEEP.usual, false);
    // The turn goes on while the prompt still fits, and a fold may yet help.
    if (!this.#mayCompact) await this.#shrink(midTurn);
  }

  /** After a failure that is not the `last` resort, the user is told and this turn tries no more by itself. */
  async #compact(reason: string, keep: readonly number[], last: boolean): Promise<void> {
    const { session, signal } = this;
    const rapid =
      this.#compactions.filter((step) => this.#steps - step <= 2 * RAPID_COMPACTIONS).length >= RAPID_COMPACTIONS;
    if (rapid)
      throw new RequestFailed(
        'other',
        `The window fills again straight after each compaction. ${culpritIn(session.thread)}`,
      );
    try {
      await compact(session, { signal, reason, keep });
      this.#compactions.push(this.#steps);
    } catch (error) {
      if (last || signal.aborted) throw error;
      if (this.#mayCompact) session.thread.notify('warning', messageOf(error));
      this.#mayCompact = false;
    }
  }

  /** Undefined when the prompt is too long. */
  async #send(): Promise<Answered | undefined> {
    const { session, signal } = this;
    const { thread, chat } = session;
    session.flush();
    try {
      const answer = await exchange(thread, {
        purpose: 'step',
        signal,
        onDelta: (kind, text) => chat.stream(kind, text),
        onRetry(retry) {
          chat.endStream();
          session.showRetry(retry, 'thinking');
        },
      });
      return answer.stopReason === 'model_context_window_exceeded' ? undefined : answer;
    } catch (error) {
      if (signal.aborted) keepReply(thread, { content: [{ type: 'text', text: chat.streamed }] });
      if (!(error instanceof RequestFailed)) throw error;
      if (error instanceof TooBulky && foldImages(session, error.message)) return await this.#send();
      if (error.kind === 'tooLong') return undefined;
      if (error.kind !== 'invalid') throw error;
      if (this.#undoRejectedShrink(error.message)) return await this.#send();
      throw new RequestFailed(
        'other',
        `The API refused the request: ${error.message} Try again, rewind, or choose another model with /model.`,
      );
    }
  }

  /** A fold strips the thinking of an open tool turn, which an endpoint may refuse. */
  #undoRejectedShrink(why: string): boolean {
    const { thread } = this.session;
    const newest = thread.log.branch.findLast(
      ({ type }) => type === 'reply' || type === 'fold' || type === 'compaction',
    );
    const untried = newest !== undefined && newest === thread.context.shrinks.at(-1);
    const suspect = /thinking/i.test(why) && inToolTurn(thread) && thread.prompt.can.features.has('midTurnFolds');
    if (!untried || !suspect) return false;
    thread.log.append({ type: 'undo', target: newest.id });
    dropFeature(thread, 'midTurnFolds', why);
    return true;
  }

  async runCalls(calls: ToolCall[]): Promise<void> {
    const { session } = this;
    session.activity = { state: 'tools' };
    await session.keepWarm.during(runStepCalls(session, this.caller, calls));
  }

  async goOn(reply: string): Promise<boolean> {
    const parts = await this.#objections(reply);
    this.session.add(parts);
    return parts.length > 0;
  }
}

async function runTurn(session: Session, typed: Typed, signal: AbortSignal): Promise<void> {
  const { thread, chat, shared } = session;
  session.keepWarm.set(false);
  session.activity = { state: 'thinking' };
  const turn = new MainTurn(session, signal);
  if (!(await turn.begin(typed))) return turn.end();

  const ended = await runLoop(thread, turn, signal).then(
    (text) => ({ text, failed: false }),
    (error: unknown) => ({ text: messageOf(error), failed: true }),
  );
  chat.endStream();
  session.skipShrink = false;
  if (signal.aborted) {
    session.add([guidancePart('Stop', STOPPED)]);
    thread.notify('info', 'Stopped.');
  } else if (ended.failed) thread.notify('error', ended.text);
  // Approving a plan changes the mode.
  recordChoices(session);
  await turn.end();
  if (!signal.aborted) shared.feed.emit({ type: 'turnEnded', ...ended });
}

/** A running turn takes the message at its next step; otherwise it starts the next turn. */
export function enqueue(session: Session, typed: Typed): Promise<void> {
  session.queue.push(typed);
  session.shared.feed.changed();
  return session.exclusive((signal) => (session.dequeue(typed.id) ? runTurn(session, typed, signal) : undefined));
}
