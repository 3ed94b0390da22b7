// Replays one conversation through a client, against the fake API, on a moved clock.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Recorded, type Reply, startFakeApi } from '../../../src/fake/server';
import type { Contender, Prediction } from './client';
import { ScriptedModel } from './model';
import { APPETITES } from './wanted';
import type { Conversation } from './workload';
import { prose, Workspace } from './workspace';

const SUMMARY_CHARS = 9000;
/** The user walks away at the end, and what the client spends meanwhile is billed too. */
const FINAL_IDLE_SECONDS = 4 * 3600;
/** Long enough for work that a client does behind a reply to finish, as it would with a real one. */
const REAL_REPLY_MS = 100;

export interface ReplayOptions {
  /** A model that wants more of its old results back. */
  needy?: boolean;
  /** Gives each reply some real time, so that turnarounds are fair. */
  realTime?: boolean;
}

export interface Row extends Pick<Recorded, 'at' | 'tokens' | 'usage' | 'usd' | 'rejection'> {
  purpose: Recorded['purpose'] | 'side' | 'rejected';
  /** Sent while the user was away. */
  idle: boolean;
  droppedThinking: boolean;
}

export interface Run {
  rows: Row[];
  counts: ScriptedModel['counts'] & { wrongFiles: number };
  /** From each reply with calls to the next request, tools included. */
  turnaroundsMs: number[];
  predictions: Prediction[];
  claimedUsd: number;
}

export async function replay(
  conversation: Conversation,
  contender: Contender,
  options: ReplayOptions = {},
): Promise<Run> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'strata-b')));
  const [cwd, home] = [join(root, 'project'), join(root, 'home')];
  mkdirSync(home);
  const workspace = new Workspace(cwd, conversation);
  const model = new ScriptedModel(conversation.steps, workspace, APPETITES[options.needy ? 'needy' : 'normal']);
  const rows: Row[] = [];
  const sideRequests = new WeakSet<Recorded>();
  const turnaroundsMs: number[] = [];
  let clock = 0;
  let answeredAt: number | undefined;

  /** The API reads its clock as a request arrives, before the checks that are no part of a turnaround. */
  function now(): number {
    if (answeredAt !== undefined) turnaroundsMs.push(performance.now() - answeredAt);
    answeredAt = undefined;
    return clock * 1000;
  }

  async function respond(request: Recorded): Promise<Reply> {
    if (!model.busy || !request.body.tools.length) {
      sideRequests.add(request);
      return { text: 'A short answer on the side' };
    }
    const { reply, seconds } = model.answer(request.blocks);
    if (seconds) await pass(seconds, false);
    if (options.realTime) await setTimeout(REAL_REPLY_MS);
    if (reply.calls?.length) answeredAt = performance.now();
    return reply;
  }

  function pass(seconds: number, idle: boolean): Promise<number> {
    clock += seconds;
    return jump({ seconds, idle });
  }

  /** Keeps only the figures: the bodies of a long conversation would fill the memory. */
  function collect(idle: boolean): void {
    for (const request of api.requests.splice(0)) {
      const { at, tokens, usage, usd, rejection } = request;
      const intended = sideRequests.has(request) ? 'side' : request.purpose;
      const purpose = rejection ? 'rejected' : intended;
      rows.push({ at, tokens, usage, usd, rejection, purpose, idle, droppedThinking: request.dropped.length > 0 });
    }
  }

  /** Stops at each of the client's deadlines, so that whatever it does on a timer happens on time. */
  async function stayAway(seconds: number): Promise<void> {
    const end = clock + seconds;
    let untilDeadline = await pass(0, true);
    collect(false);
    while (clock < end) untilDeadline = await pass(Math.min(end - clock, Math.max(0, untilDeadline) + 0.01), true);
    collect(true);
  }

  const summary = () => prose(SUMMARY_CHARS, `summary${clock}`);
  const api = await startFakeApi({ now, respond, summary, adapt: contender.adapt, pace: { chars: 100_000, ms: 0 } });
  const { client, jump } = contender.start({ cwd, home, url: api.url });
  try {
    for (let step = model.next; step; step = model.next) {
      await stayAway(step.wait);
      await client.prompt(model.beginTurn());
      if (model.busy) throw new Error(`The client ended a turn early. ${api.rejections.join(' ')}`);
    }
    await stayAway(FINAL_IDLE_SECONDS);
    const counts = { ...model.counts, wrongFiles: workspace.countWrongFiles() };
    return { rows, counts, turnaroundsMs, predictions: client.predictions, claimedUsd: client.claimedUsd };
  } finally {
    await client.stop();
    await api.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}
