// Indexing and searching a long history: 1M tokens, and ten times that.
import { performance } from 'node:perf_hooks';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { SearchIndex } from '../../src/context/search/index';
import { quantile } from './support/measure';

const BYTES_PER_MILLION_TOKENS = 2_500_000;
const FACTS = 20;

const COMMON = `value result error file name path data user config request test type index state item list read update
  create handle parse cache token session message event option client server query buffer stream retry`.split(/\s+/);
const SYLLABLES = 'ba co de fi gu ha jo ke li mo nu pa ri so tu ve wa xi yo zu ran tel mon dis ver'.split(' ');
const QUERIES = [
  'const',
  'return value',
  'const value error',
  'file name path data',
  'updateUser',
  'src/cache/state.ts',
];

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (limit: number) => Math.floor(random() * limit);
/** Skewed, as words are: a few are everywhere, and most are rare. */
const pick = (words: string[]) => words[Math.floor(random() ** 2 * words.length)] ?? '';
const word = () => (random() < 0.75 ? pick(COMMON) : pick(SYLLABLES) + pick(SYLLABLES) + pick(SYLLABLES));
const name = () => word() + (random() < 0.4 ? pick(COMMON).replace(/^./, (first) => first.toUpperCase()) : '');

const LINES = [
  () => `  const ${name()} = await ${name()}.${name()}(${name()}, ${below(500)});`,
  () => `  if (!${name()}) throw new Error('Cannot ${word()} the ${word()} of this ${word()}');`,
  () => `  return ${name()}.map((${word()}) => ${name()}.${word()}_${pick(COMMON)});`,
  () => `// The ${word()} is kept until the ${word()} has a ${word()} for each ${word()}.`,
  () => `import { ${name()} } from '../src/${word()}/${word()}.ts';`,
  () => `export function ${name()}(${name()}: string): Promise<void> {`,
];

function fileRead(): string {
  const lines = Array.from({ length: 10 + below(200) }, (_, i) => `${i + 1}\t${LINES[below(LINES.length)]?.() ?? ''}`);
  return `commit ${below(2 ** 28).toString(16)}\n${lines.join('\n')}`;
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc') as () => void;

function megabytesInUse(): number {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** The time of each turn of the event loop until `work` is done, shortest first. */
async function turnsDuring(work: Promise<unknown>): Promise<number[]> {
  const turns: number[] = [];
  let last = performance.now();
  let next = setImmediate(function tick() {
    turns.push(performance.now() - last);
    last = performance.now();
    next = setImmediate(tick);
  });
  await work;
  clearImmediate(next);
  return turns.sort((a, b) => a - b);
}

const msAt = (times: number[], share: number) => `${quantile(times, share).toFixed(1)} ms`;

async function measure(scale: number): Promise<string[]> {
  const index = new SearchIndex();
  let bytes = 0;
  for (let id = 0; bytes < scale * BYTES_PER_MILLION_TOKENS; id++) {
    const text = Buffer.from(fileRead()).toString(); // Flat, as text from a file is.
    index.add(String(id), text);
    bytes += text.length;
  }
  const facts = Array.from({ length: FACTS }, (_, i) => COMMON.slice(i, i + 3).join(' '));
  for (const fact of facts) index.add(fact, `${fileRead()}\nWe settled on ${fact} in the end.\n${fileRead()}`);

  const before = megabytesInUse();
  const started = performance.now();
  const turns = await turnsDuring(index.search('', 1));
  const seconds = (performance.now() - started) / 1000;
  const memory = megabytesInUse() - before;

  const times: number[] = [];
  let found = 0;
  for (const query of [...QUERIES, ...facts.map((fact) => `settled ${fact}`), ...facts]) {
    const asked = performance.now();
    const hits = await index.search(query, 10);
    times.push(performance.now() - asked);
    if (hits.slice(0, 3).some(({ id }) => query === `settled ${id}`)) found++;
  }

  return [
    `${scale}M tokens (${(bytes / 1e6).toFixed(1)} MB)`,
    `${seconds.toFixed(1)} s`,
    msAt(turns, 0.99),
    msAt(turns, 1),
    msAt(times, 0.5),
    msAt(times, 1),
    `${memory.toFixed(0)} MB`,
    `${found} of ${FACTS}`,
  ];
}

async function main() {
  console.log(
    '| History | Indexing | Block, p99 | Longest block | Search, p50 | Search, max | Memory | Facts in top 3 |',
  );
  console.log('|---|--:|--:|--:|--:|--:|--:|--:|');
  for (const scale of [1, 10]) console.log(`| ${(await measure(scale)).join(' | ')} |`);
}

void main();
