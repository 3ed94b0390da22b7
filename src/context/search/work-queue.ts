import { MessageChannel, type MessagePort } from 'node:worker_threads';

// A step indexes one passage: a fifth of a millisecond for code, ten times that for Chinese.
const SLICE_STEPS = 16;
const SLICE_MS = 3;

let alarm: MessagePort | undefined;

/** An idle event loop does not wake for an unreferenced immediate, but it does for a message. */
function wakeEventLoop() {
  if (!alarm) {
    const { port1, port2 } = new MessageChannel();
    port1.on('message', () => undefined).unref();
    alarm = port2;
  }
  alarm.postMessage(null);
}

/** Runs jobs in order, a few steps in each turn of the event loop. It keeps the process alive only while awaited. */
export class WorkQueue {
  readonly #jobs = new Set<Iterator<unknown>>();
  readonly #waiting: (() => void)[] = [];
  #started = false;
  #nextSlice: NodeJS.Immediate | undefined;

  push(job: Iterator<unknown>) {
    this.#jobs.add(job);
    this.#schedule();
  }

  start() {
    this.#started = true;
    this.#schedule();
  }

  /** Until the next `start`. Jobs that someone waits for go on. */
  pause() {
    if (this.#waiting.length > 0) return;
    this.#started = false;
    clearImmediate(this.#nextSlice);
    this.#nextSlice = undefined;
  }

  async finish() {
    while (this.#jobs.size > 0) {
      await new Promise<void>((resolve) => {
        this.#waiting.push(resolve);
        this.start();
      });
    }
  }

  #schedule() {
    if (!this.#started || this.#jobs.size === 0) return;
    if (!this.#nextSlice) {
      this.#nextSlice = setImmediate(() => this.#runSlice()).unref();
      wakeEventLoop();
    }
    if (this.#waiting.length > 0) this.#nextSlice.ref();
  }

  #runSlice() {
    this.#nextSlice = undefined;
    const deadline = performance.now() + SLICE_MS;
    for (let steps = 0; steps < SLICE_STEPS && performance.now() < deadline; steps++) {
      const [job] = this.#jobs;
      if (job?.next().done) this.#jobs.delete(job);
    }
    if (this.#jobs.size === 0) for (const resolve of this.#waiting.splice(0)) resolve();
    this.#schedule();
  }
}
