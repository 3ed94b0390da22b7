// Files as they are on disk, for the CLI and beneath the editor's buffers.
import { closeSync, constants, ftruncateSync, openSync, writeFileSync } from 'node:fs';
import { access, lstat, mkdir, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { unlessMissing } from '../system/files';
import type { Files } from './types';

/** For links that a rename would break. The file is never emptied first, and no other code runs in between. */
function writeInPlace(path: string, bytes: Uint8Array): void {
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  try {
    writeFileSync(fd, bytes);
    ftruncateSync(fd, bytes.length);
  } finally {
    closeSync(fd);
  }
}

export const diskFiles: Files = {
  read: (path) => readFile(path),

  async write(path, bytes) {
    const existing = await unlessMissing(stat(path));
    // A rename would replace a read-only file without complaint.
    await (existing ? access(path, constants.W_OK) : mkdir(dirname(path), { recursive: true }));
    const linked = existing ? existing.nlink > 1 : (await unlessMissing(lstat(path)))?.isSymbolicLink();
    if (linked) writeInPlace(path, bytes);
    // The rename is what guards against a kill. An fsync would only add delay to every edit.
    else await writeFileAtomic(path, Buffer.from(bytes), { fsync: false });
  },
};
