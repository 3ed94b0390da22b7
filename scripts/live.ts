// npm run test:live [-- --slow]
// Checks against Anthropic's API, for some cents, what Strata relies on and the documentation leaves open.
// The key comes from STRATA_LIVE_KEY alone. --slow adds a check that waits for seven minutes.
import { parseArgs } from 'node:util';
import { messageOf } from '../src/system/errors';
import { keyFrom, runChecks } from './live/run';

async function main(): Promise<void> {
  const { slow } = parseArgs({ options: { slow: { type: 'boolean' } } }).values;
  const apiKey = keyFrom(process.env);
  // The SDK always reads this, and it can replace the key.
  delete process.env.ANTHROPIC_CUSTOM_HEADERS;
  const { findings, usd } = await runChecks(
    { apiKey, baseURL: 'https://api.anthropic.com' },
    { slow, onFinding: ({ verdict, claim, evidence }) => console.log(`${verdict.padEnd(8)}${claim}: ${evidence}`) },
  );
  console.log(`\nSpent $${usd.toFixed(3)}.`);
  if (findings.some(({ verdict }) => verdict === 'fails')) process.exitCode = 1;
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
