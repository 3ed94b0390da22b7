// Runs one of the user's commands with JSON on its standard input, within limits of time and output.
import type { Readable } from 'node:stream';
import { messageOf } from '../system/errors';
import { type Command, killTree, type Launch, spawnTree } from '../system/process';

export type Execution =
  | { kind: 'exited'; code: number; stdout: string; stderr: string; overflowed: boolean }
  | { kind: 'failed'; cause: string }
  | { kind: 'cancelled' };

interface Limits {
  timeoutSeconds: number;
  /** For each of the two streams. What comes after is read and dropped. */
  maxBytes: number;
  signal: AbortSignal;
}

/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;
/** How long to wait for the pipes to close, which something left in the background can hold open. */
const DRAIN_MS = 200;

function collect(stream: Readable, maxBytes: number) {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    if (size < maxBytes) chunks.push(chunk.subarray(0, maxBytes - size));
    size += chunk.length;
  });
  return { text: () => new TextDecoder().decode(Buffer.concat(chunks)), overflowed: () => size > maxBytes };
}

/** Never rejects. When it resolves, the command's whole process tree has been told to end. */
export async function execute(command: Command, input: object, launch: Launch, limits: Limits): Promise<Execution> {
  if (limits.signal.aborted) return { kind: 'cancelled' };
  try {
    return await supervise(command, JSON.stringify(input), launch, limits);
  } catch (error) {
    return { kind: 'failed', cause: `could not start (${messageOf(error)})` };
  }
}

async function supervise(command: Command, stdin: string, launch: Launch, limits: Limits): Promise<Execution> {
  const { timeoutSeconds, maxBytes, signal } = limits;
  const child = spawnTree(command, launch);
  const stdout = collect(child.stdout, maxBytes);
  const stderr = collect(child.stderr, maxBytes);
  // A command need not read its input.
  child.stdin.on('error', () => undefined).end(`${stdin}\n`);

  let timer: NodeJS.Timeout | undefined;
  const finished = new AbortController();
  try {
    return await new Promise<Execution>((resolve, reject) => {
      const report = () => {
        const { exitCode: code, signalCode } = child;
        if (code === null) resolve({ kind: 'failed', cause: `was ended by ${signalCode ?? 'a signal'}` });
        else
          resolve({
            kind: 'exited',
            code,
            stdout: stdout.text(),
            stderr: stderr.text(),
            overflowed: stdout.overflowed(),
          });
      };
      const timeOut = () => resolve({ kind: 'failed', cause: `timed out after ${timeoutSeconds} s` });
      timer = setTimeout(timeOut, Math.min(timeoutSeconds * 1000, MAX_DELAY_MS));
      signal.addEventListener('abort', () => resolve({ kind: 'cancelled' }), { signal: finished.signal });
      child.on('error', reject).on('close', report);
      child.on('exit', () => {
        clearTimeout(timer);
        // `setImmediate` lets output that is already in the pipe be read first, however late the timer fires.
        timer = setTimeout(() => setImmediate(report), DRAIN_MS);
      });
    });
  } finally {
    clearTimeout(timer);
    finished.abort();
    killTree(child.pid, launch.platform);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  }
}
