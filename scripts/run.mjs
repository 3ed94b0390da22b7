// Runs a TypeScript program of this folder. In a fresh clone it installs the dependencies first.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const [script, ...args] = process.argv.slice(2);

// The flags undo what an outer `npm install --global` or `npm pack --dry-run` passes down.
const INSTALL = 'npm ci --include=dev --ignore-scripts --global=false --dry-run=false --no-audit --no-fund';
if (!existsSync('node_modules/tsx')) {
  console.error('Installing dependencies…');
  const { status } = spawnSync(INSTALL, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(1);
}

// Ctrl+C reaches the program too, which may have to tidy up before this one ends.
process.on('SIGINT', () => undefined);
const { status } = spawnSync(process.execPath, ['--import=tsx', `scripts/${script}`, ...args], { stdio: 'inherit' });
process.exit(status ?? 1);
