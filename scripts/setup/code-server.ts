// Runs code-server on loopback, with all its state in one profile folder.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, dirname } from 'node:path';
import { promisify } from 'node:util';
import { type Env, killTree } from '../../src/system/process';
import { ensureCodeServer } from './programs';

export interface CodeServer {
  url: string;
  /** Resolves when the server has ended. */
  ended: Promise<unknown>;
  stop: () => void;
}

// Paths are relative to the profile, because conda-forge's launcher splits its arguments at spaces.
const PROFILE = ['--config', 'config.yaml', '--user-data-dir', 'data', '--extensions-dir', 'extensions'];
const QUIET = ['--disable-telemetry', '--disable-update-check', '--disable-getting-started-override'];

function launchOf(profile: string, env: Env) {
  const program = ensureCodeServer();
  // That launcher also runs the first `node` on the PATH, which must be the one beside it.
  const PATH = [dirname(program), env.PATH].join(delimiter);
  return { program, options: { cwd: profile, env: { ...env, PATH } } };
}

/** `vsix` is a file in the profile folder. */
export async function installVsix(profile: string, vsix: string, env: Env): Promise<void> {
  const { program, options } = launchOf(profile, env);
  await promisify(execFile)(program, [...PROFILE, '--install-extension', vsix, '--force'], options);
}

export function startCodeServer(profile: string, args: string[], env: Env): Promise<CodeServer> {
  const { program, options } = launchOf(profile, env);
  const child = spawn(program, [...PROFILE, ...QUIET, '--bind-addr', '127.0.0.1:0', ...args], {
    ...options,
    detached: true,
  });
  const stop = () => killTree(child.pid, process.platform);
  process.on('exit', stop);
  const ended = once(child, 'exit').finally(() => process.off('exit', stop));

  return new Promise((resolve, reject) => {
    let log = '';
    const read = (text: string) => {
      log = (log + text).slice(-4000);
      const url = /listening on (http:\/\/[\d.:]+)\//.exec(log)?.[1];
      if (url) resolve({ url, ended, stop });
    };
    child.stdout.setEncoding('utf8').on('data', read);
    child.stderr.setEncoding('utf8').on('data', read);
    ended.then(() => reject(new Error(`code-server did not start:\n${log}`)), reject);
  });
}
