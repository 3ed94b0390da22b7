import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { unlessMissing } from '../system/files';
import { MIB, readVerbatim } from './text';

let queue: Promise<unknown> = Promise.resolve();

/** Replaces a file by `change` of its text, which is empty for a new file. Calls take turns, so none undoes another. */
export function rewrite(path: string, change: (text: string) => string): Promise<void> {
  const done = queue.then(async () => {
    const before = (await unlessMissing(readVerbatim(path, 4 * MIB))) ?? '';
    const after = change(before);
    if (after === before) return;
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, after);
  });
  queue = done.catch(() => undefined);
  return done;
}
