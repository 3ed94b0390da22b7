import { join } from 'node:path';
import { messageOf } from '../../src/system/errors';

export const ROOT = join(__dirname, '../..');

/** Runs a script's work. A failure is one message and exit code 1. */
export function main(work: () => Promise<unknown>): void {
  work().catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
}
