import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { unlessMissing } from '../system/files';
import { oneAtATime } from '../system/waiting';
import { MIB, readVerbatim } from './text';

const inOrder = oneAtATime();

/** Replaces a file by `change` of its text, which is empty for a new file. Calls take turns, so none undoes another. */
export function rewrite(path: string, change: (text: string) => string): Promise<void> {
  return inOrder(async () => {
    const before = (await unlessMissing(readVerbatim(path, 4 * MIB))) ?? '';
    const after = change(before);
    if (after === before) return;
    await mkdir(dirname(path), { recursive: true });
    await writeFileAtomic(path, after);
  });
}
