// One shell command, from its start to the end of all that it started.
import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { codeOf } from '../../system/errors';
import { type Command, killTree, type Launch, shellCommand, shellOf, treeOptions } from '../../system/process';
import { oneLine } from '../../system/text';
import type { Captured } from '../capture';

/** After the shell exits, how long its output may stay open before whatever holds it is ended. */
const DRAIN_MS = 250;

/** Nobody can answer a pager, a prompt or an editor. The extension host's own Electron switch is not passed on. */
const UNATTENDED = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  ELECTRON_RUN_AS_NODE: undefined,
};

export type Ending =
  | { how: 'exited'; code: number }
  | { how: 'signalled'; signal: string }
  | { how: 'timedOut'; ms: number }
  | { how: 'stopped' }
  | { how: 'failed'; why: string };

interface RunOptions {
  launch: Launch;
  signal: AbortSignal;
  timeoutMs?: number;
  onOutput: (text: string) => void;
}

/** Sends both streams down one pipe, which keeps their order. */
export function mergedCommand(line: string, launch: Omit<Launch, 'cwd'>): Command {
  if (shellOf(launch) === 'powershell') return shellCommand(line, launch);
  // Node's pipes are sockets, which Linux cannot open as /dev/stderr. `cat` makes a real pipe, and is orphaned so
  // that `wait` does not wait for it.
  return shellCommand(`exec ${launch.platform === 'linux' ? '> >(cat <&0 &) ' : ''}2>&1; ${line}`, launch);
}

function whyNotStarted(error: Error, { file }: Command, cwd: string): string {
  return codeOf(error) === 'ENOENT' ? `${file} was not found, or the folder ${cwd} is gone` : error.message;
}

/** Throws at once for a command that the system will not take, such as one with a NUL. Never rejects. */
export function runShell(line: string, { launch, signal, timeoutMs, onOutput }: RunOptions): Promise<Ending> {
  const command = mergedCommand(line, launch);
  const child = spawn(command.file, command.args, {
    ...treeOptions({ ...launch, env: { ...launch.env, ...UNATTENDED } }),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream.setEncoding('utf8').on('data', onOutput);

  return new Promise((resolve) => {
    let ending: Ending | undefined;
    let timer: NodeJS.Timeout | undefined;
    const hangUp = () => streams.forEach((stream) => stream.destroy());
    const end = (how: Ending) => {
      if (ending) return false;
      ending = how;
      clearTimeout(timer);
      // The immediate lets output that is already waiting be read first, however late the timer fires.
      timer = setTimeout(() => setImmediate(hangUp), DRAIN_MS);
      return true;
    };
    const kill = (how: Ending) => {
      if (end(how)) killTree(child.pid, launch.platform);
    };
    const stop = () => kill({ how: 'stopped' });

    if (timeoutMs) timer = setTimeout(kill, timeoutMs, { how: 'timedOut', ms: timeoutMs });
    signal.addEventListener('abort', stop);
    child.on('error', (error) => end({ how: 'failed', why: whyNotStarted(error, command, launch.cwd) }));
    child.on('exit', (code, name) =>
      end(code === null ? { how: 'signalled', signal: String(name) } : { how: 'exited', code }),
    );
    child.on('close', () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      // Ends what the shell left behind. Windows knows no tree once its root is gone, and reuses the id at once.
      if (launch.platform !== 'win32') killTree(child.pid, launch.platform);
      resolve(ending ?? { how: 'stopped' });
    });
  });
}

export const succeeded = (ending: Ending): boolean => ending.how === 'exited' && ending.code === 0;

export function describeEnding(ending: Ending): string {
  switch (ending.how) {
    case 'exited':
      return `exit ${ending.code}`;
    case 'signalled':
      return `killed by ${ending.signal}`;
    case 'timedOut':
      return `timed out after ${ending.ms / 1000} s`;
    case 'stopped':
      return 'interrupted';
    case 'failed':
      return `could not start: ${ending.why}`;
  }
}

/** Without colour codes, carriage returns before line ends, or blank space at the end. */
export const tidy = (captured: Captured): Captured => ({
  ...captured,
  text: stripVTControlCharacters(captured.text).replaceAll('\r\n', '\n').trimEnd(),
});

/** The last line that reads like an error, or else the last line. */
export function lastError(output: string): string {
  const lines = output.split('\n');
  return oneLine(lines.findLast((line) => /error|fail|fatal|exception|panic/i.test(line)) ?? lines.at(-1) ?? '');
}
