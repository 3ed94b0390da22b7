// What the same work costs: replays the workloads through dist/cli.js against the fake API, and prints the bills.
//
//   cost.ts [--workload NAME] [--only N] [--needy] [--real-time] [--log FILE] [--peer PATH] [-- CLI arguments]
//
// With no option but --peer it compares several settings; otherwise it runs just the one described.
// --peer takes Claude Code's native binary, and --log writes a JSON line for each request.
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/system/errors';
import { type Contender, strata } from './cost/client';
import { claudeCode, PEER_SETTINGS } from './cost/peer';
import { replay, type Run } from './cost/replay';
import { BILL, LEDGER, summarize, tableHead, tableRow, TURNAROUND } from './cost/report';
import { loadWorkload, WORKLOADS } from './cost/workload';

const CLI = join(__dirname, '../../dist/cli.js');

interface Entrant {
  name: string;
  contender: Contender;
  needy?: boolean;
}

const COMPARISON: Entrant[] = [
  { name: 'Strata', contender: strata(CLI) },
  { name: 'Strata, needy model', contender: strata(CLI), needy: true },
  { name: 'Strata, folding off', contender: strata(CLI, ['--no-auto-fold']) },
  { name: 'Strata, 1-hour cache', contender: strata(CLI, ['--cache-ttl', '1h']) },
];

function readCommandLine() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const;
  const options = { workload: text, only: text, log: text, peer: text, needy: flag, 'real-time': flag };
  const { values, positionals: cliArgs } = parseArgs({ options, allowPositionals: true });
  const { peer, ...choices } = values;
  const { workload, only, log, needy, 'real-time': realTime = false } = choices;
  if (workload && !WORKLOADS.includes(workload)) throw new Error(`The workloads are ${WORKLOADS.join(' and ')}.`);

  const compares = !cliArgs.length && !Object.keys(choices).length;
  const chosen = { name: ['Strata', ...cliArgs].join(' '), contender: strata(CLI, cliArgs), needy };
  const entrants = compares ? [...COMPARISON] : [chosen];
  if (peer) {
    for (const [name, settings] of Object.entries(PEER_SETTINGS).slice(0, compares ? undefined : 1)) {
      entrants.push({ name, contender: claudeCode(resolve(peer), settings, realTime), needy });
    }
  }

  const workloads = (workload ? [workload] : WORKLOADS)
    .map((name) => ({ name, conversations: loadWorkload(name).filter((_, i) => !only || i === Number(only)) }))
    .filter(({ conversations }) => conversations.length);
  if (!workloads.length) throw new Error(`There is no conversation ${String(only)}; they are numbered from 0.`);
  return { entrants, workloads, realTime, log };
}

async function main(): Promise<void> {
  const { entrants, workloads, realTime, log } = readCommandLine();
  const columns = realTime ? { ...BILL, ...TURNAROUND } : BILL;
  const ledger = [tableHead(LEDGER)];
  const logged: object[] = [];
  console.log(tableHead(columns));
  for (const { name, contender, needy } of entrants) {
    for (const { name: workload, conversations } of workloads) {
      const runs: Run[] = [];
      for (const conversation of conversations) runs.push(await replay(conversation, contender, { needy, realTime }));
      const summary = summarize(runs);
      console.log(tableRow(columns, [name, workload], summary));
      if (summary.predictions) ledger.push(tableRow(LEDGER, [name, workload], summary));
      logged.push(
        ...runs.flatMap(({ rows }, conversation) => rows.map((row) => ({ name, workload, conversation, ...row }))),
      );
    }
  }
  console.log(`\n${ledger.join('\n')}`);
  if (log) writeFileSync(log, logged.map((row) => `${JSON.stringify(row)}\n`).join(''));
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
