// What the agent itself writes to instruction and memory files raises no warning.
import { realPath } from '../../project/disk';
import { changePart, guidancePart, writtenPart } from '../../prompt/parts';
import { memoryOverLimit } from '../../prompt/wording';
import { loadedFiles, pendingIn } from '../message/additions';
import type { Session } from '../session/session';

/**
 * Call this before `paths` are written, and what it resolves to afterwards. A file with an outside edit waiting stays
 * pending. `seen` says that the main conversation's model knows the change from its own call; otherwise it is told.
 */
export async function expectWrites(
  session: Session,
  paths: readonly string[],
  seen: boolean,
): Promise<(() => Promise<void>) | undefined> {
  const { workspace } = session;
  if (!paths.some((path) => /\.md$|[\\/]\.claude[\\/]/i.test(path) || loadedFiles(session.parts()).has(path))) {
    return undefined;
  }
  await workspace.refresh();
  const waiting = new Set(pendingIn(session).map(({ path }) => path));
  return async () => {
    await workspace.refresh();
    const written = new Set(paths.map(realPath));
    const own = pendingIn(session).filter(({ path }) => written.has(realPath(path)) && !waiting.has(path));
    const { memory } = workspace.project;
    const omitted = memory && written.has(realPath(memory.index)) ? memory.omitted.length : 0;
    session.add([
      ...own.map(seen ? writtenPart : changePart),
      ...(omitted ? [guidancePart('Memory', memoryOverLimit(omitted))] : []),
    ]);
  };
}
