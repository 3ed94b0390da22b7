#!/usr/bin/env node
// The agent without an editor.
import { createInterface } from 'node:readline';
import { text as readAll } from 'node:stream/consumers';
import * as z from 'zod';
import { version } from '../../package.json';
import { type Agent, createAgent } from '../agent/agent';
import { textOf } from '../conversation/context';
import { imagesIn } from '../prompt/pieces';
import { messageOf } from '../system/errors';
import { findRipgrep, type Flags, hostOf, parseFlags, USAGE } from './options';
import { plain, Printer } from './printer';

const block = z.union([
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({
    type: z.literal('image'),
    source: z.object({ type: z.literal('base64'), media_type: z.string(), data: z.string() }),
  }),
]);
const inputLine = z.object({
  type: z.literal('user'),
  message: z.object({ content: z.union([z.string(), z.array(block)]) }),
});

function contentOf(line: string) {
  try {
    const { content } = inputLine.parse(JSON.parse(line.trim())).message;
    return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  } catch {
    return undefined;
  }
}

async function audit(flags: Flags): Promise<boolean> {
  const [{ auditTranscript }, { findTranscripts }, { formatAudit }] = await Promise.all([
    import('../audit/audit'),
    import('../audit/find'),
    import('../audit/format'),
  ]);
  const file = flags.positionals[1] ?? (await findTranscripts(hostOf(flags).place())).find(({ here }) => here)?.file;
  if (!file) throw new Error('Claude Code has no transcript for this folder. Name a file: strata audit FILE');
  const { report } = await auditTranscript(file);
  console.log(flags.json ? JSON.stringify(report) : plain(formatAudit(report)));
  return true;
}

async function converse(agent: Agent, flags: Flags): Promise<boolean> {
  const printer = new Printer(agent, flags.output);
  if (flags.input === 'text') {
    const prompt = flags.positionals.join(' ') || (process.stdin.isTTY ? '' : await readAll(process.stdin));
    await agent.send(prompt);
    return printer.result(prompt.trim() ? undefined : 'Give a prompt: strata -p "prompt"');
  }
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
    if (!line.trim()) continue;
    const content = contentOf(line);
    if (content) await agent.send(textOf(content), imagesIn(content));
    printer.result(
      content ? undefined : 'Each line must be {"type":"user","message":{"role":"user","content":"text"}}.',
    );
  }
  return true;
}

async function main(): Promise<boolean> {
  const flags = parseFlags(process.argv.slice(2));
  if (flags.positionals[0] === 'audit' && !flags.print) return audit(flags);
  if (flags.help || flags.version || (!flags.print && flags.input === 'text')) {
    console.log(flags.version ? version : USAGE);
    return !flags.positionals.length;
  }
  const agent = await createAgent(hostOf(flags, await findRipgrep()), {
    resume: flags.resume ?? (flags.continue ? 'latest' : undefined),
  });
  // Commands run in process groups of their own, which a signal to this one does not reach.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => void agent.dispose().finally(() => process.exit(130)));
  process.stdout.on('error', () => void agent.dispose().finally(() => process.exit(1)));
  try {
    if (flags.resume ?? flags.continue)
      await agent.choose({ model: flags.options.model, effort: flags.options.effort });
    return await converse(agent, flags);
  } finally {
    await agent.dispose();
  }
}

main().then(
  (succeeded) => (process.exitCode = succeeded ? 0 : 1),
  (error: unknown) => {
    console.error(plain(messageOf(error)));
    process.exitCode = 1;
  },
);
