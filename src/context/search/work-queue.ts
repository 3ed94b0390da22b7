import { MessageChannel, type MessagePort } from 'node:worker_threads';

/** A step indexes one passage, in about a fifth of a millisecond. */
const STEPS_PER_SLICE = 12;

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
  private readonly jobs = new Set<Iterator<unknown>>();
  private readonly waiting: (() => void)[] = [];
  private started = false;
  private nextSlice: NodeJS.Immediate | undefined;

  push(job: Iterator<unknown>) {
    this.jobs.add(job);
    this.schedule();
  }

  start() {
    this.started = true;
    this.schedule();
  }

  async finish() {
    while (this.jobs.size > 0) {
      await new Promise<void>((resolve) => {
        this.waiting.push(resolve);
        this.start();
      });
    }
  }

  private schedule() {
    if (!this.started || this.jobs.size === 0) return;
    if (!this.nextSlice) {
      this.nextSlice = setImmediate(() => this.runSlice()).unref();
      wakeEventLoop();
    }
    if (this.waiting.length > 0) this.nextSlice.ref();
  }

  private runSlice() {
    this.nextSlice = undefined;
    let steps = 0;
    for (const job of this.jobs) {
      while (steps++ < STEPS_PER_SLICE) {
        if (job.next().done) {
          this.jobs.delete(job);
          break;
        }
      }
      if (steps > STEPS_PER_SLICE) break;
    }
    if (this.jobs.size === 0) for (const resolve of this.waiting.splice(0)) resolve();
    this.schedule();
  }
}
