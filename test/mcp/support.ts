import { join } from 'node:path';
import { McpHub } from '../../src/mcp/hub';
import type { McpServerConfig } from '../../src/project/types';
import { scratchDir } from '../support/files';

const hubs: McpHub[] = [];
export const closeHubs = () => Promise.all(hubs.splice(0).map((hub) => hub.close()));

export const config = (name: string, transport: McpServerConfig['transport']): McpServerConfig => ({
  name,
  transport,
  scope: 'user',
  source: '',
  written: '',
  standing: 'enabled',
  alwaysLoad: false,
});

export const stdio = (name: string, args: string[], command = process.execPath) =>
  config(name, { type: 'stdio', command, args, env: { OWN: 'yes' }, cwd: scratchDir() });

export const misbehaving = (name: string, ...args: string[]) =>
  stdio(name, [join(__dirname, '../support/mcp-server.mjs'), ...args]);

export function hubOf(configs: McpServerConfig[], env = {}) {
  const root = scratchDir();
  const seen = { changes: 0 };
  const launch = { cwd: root, env: { PATH: process.env.PATH, ...env }, platform: process.platform };
  const hub = new McpHub({ launch, roots: [root], onChange: () => seen.changes++ });
  hubs.push(hub);
  hub.sync(configs);
  const call = async (name: string, input = {}, signal = new AbortController().signal) => {
    const result = await hub.call(name, input, signal);
    return { ...result, text: textOf(result.content) };
  };
  return { hub, root, seen, call, names: () => hub.tools().map(({ schema }) => schema.name) };
}

export async function connected(configs: McpServerConfig[], env = {}) {
  const made = hubOf(configs, env);
  await made.hub.settled(50_000);
  return made;
}

export const textOf = (blocks: any[]): string => blocks.map((block) => block.text ?? '').join('');
