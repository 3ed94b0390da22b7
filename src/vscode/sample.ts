// A scratch folder for the demo: a copy of the sample project, beside an empty home.
import { cp, mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const sampleIn = (scratch: string): string => join(scratch, 'sample');
export const homeIn = (scratch: string): string => join(scratch, 'home');

export async function copySample(extensionDir: string): Promise<string> {
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'strata-demo-')));
  await cp(join(extensionDir, 'media/sample'), sampleIn(scratch), { recursive: true });
  await mkdir(homeIn(scratch));
  return scratch;
}
