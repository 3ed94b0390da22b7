// Preloaded into Strata's process, so that the benchmark can move its clock forward over IPC.
import { subscribe } from 'node:diagnostics_channel';
import type { ChildProcess } from 'node:child_process';
import timers from 'node:timers';
import promises from 'node:timers/promises';

export interface Jump {
  seconds: number;
  /** Whether the user is away. Otherwise a reply is streaming in, which uses up no timeout. */
  idle: boolean;
}

/** Shorter timers keep real time. */
const MOVED_FROM_MS = 2000;
/** Shorter timers are heartbeats: they fire after a jump, but do not shorten one. */
const DEADLINE_FROM_MS = 20_000;
/** An older child process is a server or a background job, and not worth waiting for. */
const YOUNG_MS = 1000;

const real = { setTimeout, clearTimeout, fetch, sleep: promises.setTimeout, date: Date.now };
const elapsed = performance.now.bind(performance);
const skipped = { wall: 0, idle: 0 };
const timerClock = () => elapsed() + skipped.idle;
const moved = new Map<unknown, { ms: number; due: number; fire: () => void }>();

function setMovedTimeout(callback: (...args: unknown[]) => void, ms = 0, ...args: unknown[]): NodeJS.Timeout {
  const fire = () => {
    clearMovedTimeout(timer);
    callback(...args);
  };
  if (ms < MOVED_FROM_MS) return real.setTimeout(callback, ms, ...args);
  const timer = real.setTimeout(fire, ms);
  moved.set(timer, { ms, due: timerClock() + ms, fire });
  return timer;
}

function clearMovedTimeout(timer: NodeJS.Timeout): void {
  moved.delete(timer);
  real.clearTimeout(timer);
}

/** A real sleep, which the moved clock may end first. */
const movedSleep: typeof promises.setTimeout = (ms, value, options) => {
  let timer: NodeJS.Timeout;
  const early = new Promise((resolve) => (timer = setMovedTimeout(resolve, ms, value).unref()));
  const slept = real.sleep(ms, value, options);
  return (Promise.race([slept, early]) as typeof slept).finally(() => clearMovedTimeout(timer));
};

let fetches = 0;
const births = new Map<ChildProcess, number>();
subscribe('child_process', (message) => {
  const child = (message as { process: ChildProcess }).process;
  births.set(child, elapsed());
  child.once('close', () => births.delete(child));
});

/** Waits until whatever the timers set off is over. */
async function settle(): Promise<void> {
  const isWorking = () =>
    fetches > 0 ||
    [...births.values()].some((birth) => elapsed() - birth < YOUNG_MS) ||
    process.getActiveResourcesInfo().some((kind) => kind.startsWith('FSReq') || kind === 'CloseReq');
  for (let calmTicks = 0; calmTicks < 3; calmTicks = isWorking() ? 0 : calmTicks + 1) await real.sleep(1);
}

/** Answers with the seconds until the next deadline. */
async function jump({ seconds, idle }: Jump): Promise<void> {
  skipped.wall += seconds * 1000;
  if (idle) {
    skipped.idle += seconds * 1000;
    for (const { due, fire } of moved.values()) if (due <= timerClock()) fire();
    await settle();
  }
  const deadlines = [...moved.values()].filter(({ ms }) => ms >= DEADLINE_FROM_MS).map(({ due }) => due - timerClock());
  process.send?.(Math.min(Number.MAX_SAFE_INTEGER, ...deadlines) / 1000);
}

Date.now = () => real.date() + skipped.wall;
performance.now = () => elapsed() + skipped.wall;
const movedTimers = { setTimeout: setMovedTimeout, clearTimeout: clearMovedTimeout };
Object.assign(timers, movedTimers);
Object.assign(promises, { setTimeout: movedSleep });
Object.assign(globalThis, movedTimers, {
  Date: new Proxy(Date, {
    construct: (target, args, subclass) =>
      Reflect.construct(target, args.length ? args : [Date.now()], subclass) as Date,
  }),
  fetch(...args: Parameters<typeof fetch>) {
    fetches++;
    return real.fetch(...args).finally(() => fetches--);
  },
});

// A forked child must not load this file too.
process.execArgv = [];
process.on('message', (message: Jump) => void jump(message));
process.channel?.unref();
