// Child processes that hold no credential and can be ended with all that they started.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { win32 } from 'node:path';

export type Env = Readonly<Record<string, string | undefined>>;

export interface Launch {
  cwd: string;
  env: Env;
  platform: NodeJS.Platform;
}

export interface Command {
  file: string;
  args: string[];
}

const CREDENTIALS = /^(ANTHROPIC_(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS|IDENTITY_TOKEN)|STRATA_LIVE_KEY)$/i;

export const withoutCredentials = (env: Env): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).filter((pair): pair is [string, string] => pair[1] !== undefined && !CREDENTIALS.test(pair[0])),
  );

/** How to run a line of shell: Bash where there is one (Git Bash on Windows), else PowerShell. */
export function shellCommand(line: string, { env, platform }: Omit<Launch, 'cwd'>, exists = existsSync): Command {
  if (platform !== 'win32') return { file: 'bash', args: ['-c', line] };
  const installs = [env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA && `${env.LOCALAPPDATA}\\Programs`];
  const bash = [
    env.CLAUDE_CODE_GIT_BASH_PATH,
    ...installs.map((dir) => dir && win32.join(dir, 'Git/bin/bash.exe')),
  ].find((path) => path && exists(path));
  return bash
    ? { file: bash, args: ['-c', line] }
    : { file: 'powershell.exe', args: ['-NoProfile', '-NonInteractive', '-Command', line] };
}

/** Starts a process as the leader of its own group, so that `killTree` reaches its descendants. */
export const spawnTree = ({ file, args }: Command, { cwd, env, platform }: Launch): ChildProcessWithoutNullStreams =>
  spawn(file, args, { cwd, env: withoutCredentials(env), detached: platform !== 'win32', windowsHide: true });

export function killTree(pid: number | undefined, platform: NodeJS.Platform): void {
  if (pid === undefined) return;
  if (platform === 'win32') {
    spawn('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true }).on('error', () => undefined);
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has already ended.
  }
}
