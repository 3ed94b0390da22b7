// The demo is the real agent with another host: a scripted API, a scratch project, and none of the user's set-up.
import { sep } from 'node:path';
import { DEFAULT_OPTIONS, type Host } from '../agent/host';
import { homeIn, sampleIn } from './sample';

export interface Demo {
  host: Host;
  scratch: string;
  close: () => Promise<void>;
}

const POINTS_AT_USER_FILES = /^(CLAUDE|ANTHROPIC|STRATA|XDG)_/i;

export async function openDemo(real: Host, scratch: string): Promise<Demo> {
  const { startDemoApi } = await import('../fake/demo');
  const api = await startDemoApi();
  const root = sampleIn(scratch);
  const home = homeIn(scratch);
  const inherited = Object.entries(process.env).filter(([name]) => !POINTS_AT_USER_FILES.test(name));
  const env = { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home };
  const host: Host = {
    ...real,
    place: () => ({ roots: [root], home, env, platform: process.platform, trusted: true, managedDir: home }),
    options: () => ({ ...DEFAULT_OPTIONS, shareEditor: real.options().shareEditor }),
    endpoint: () => Promise.resolve({ apiKey: api.apiKey, baseURL: api.url, demo: true }),
    editor: () => [real.editor()].find((editor) => editor?.path.startsWith(root + sep)),
  };
  return { host, scratch, close: () => api.close() };
}
