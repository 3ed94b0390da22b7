import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { withoutCredentials } from '../system/process';

/** VS Code's own ripgrep, which moved to a new package in 1.122; or else the one on the PATH. */
export function findRipgrep(appRoot: string, platform: string = process.platform, arch: string = process.arch): string {
  const program = platform === 'win32' ? 'rg.exe' : 'rg';
  const folders = ['@vscode/ripgrep/bin', `@vscode/ripgrep-universal/bin/${platform}-${arch}`];
  const candidates = ['node_modules', 'node_modules.asar.unpacked'].flatMap((modules) =>
    folders.map((folder) => join(appRoot, modules, folder, program)),
  );
  return candidates.find((path) => existsSync(path)) ?? program;
}

/** The files under `root`, relative to it and with forward slashes. */
export async function listFiles(ripgrep: string, root: string, flags: string[] = []): Promise<string[]> {
  const child = spawn(ripgrep, ['--files', '--no-config', '--hidden', '--glob=!.git', ...flags], {
    cwd: root,
    env: withoutCredentials(process.env),
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const files: string[] = [];
  createInterface(child.stdout).on('line', (path) => files.push(path.replaceAll(sep, '/')));
  await once(child, 'close');
  return files;
}
