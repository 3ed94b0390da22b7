import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readEntries } from '../../src/conversation/read';
import { BYPASS, filesUnder, startCli } from '../support/cli';
import { bash, calling, read } from '../support/turns';

/** The heap's cap leaves out buffers, so the process also reports the most memory that it ever held. */
const MEMORY_MB = 350;

async function capped(setup?: Parameters<typeof startCli>[0]) {
  const cli = await startCli(setup);
  const [probe, report] = [join(cli.home, 'probe.cjs'), join(cli.home, 'peak')];
  const peak = `String(process.resourceUsage().maxRSS)`;
  writeFileSync(probe, `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(report)}, ${peak}))`);
  cli.env.NODE_OPTIONS = `--max-old-space-size=128 --require "${probe}"`;
  const stayedSmall = () => {
    const used = Number(readFileSync(report, 'utf8')) / 1024;
    assert.ok(used < MEMORY_MB, `${used} MB`);
  };
  return { ...cli, stayedSmall };
}

describe('limits, under a memory cap', () => {
  it('refuses a prompt that never ends', async () => {
    const { run, stayedSmall } = await capped();
    const { stderr, code } = await run(['-p'], '', ['sh', '-c', 'yes | "$@"', 'sh']);
    assert.deepEqual(
      [code, stderr],
      [1, 'The input is over the limit of 32 MB. Save it to a file and name that instead.\n'],
    );
    stayedSmall();
  });

  it('refuses a line of 500 MB and a message of 10 MB, and takes the next', async () => {
    const { stream, stayedSmall } = await capped();
    const cli = stream();
    const megabyte = Buffer.alloc(2 ** 20, 'x');
    for (let i = 0; i < 500; i++) if (!cli.child.stdin.write(megabyte)) await once(cli.child.stdin, 'drain');
    assert.match((await cli.sendLine('')).result, /32 MB/);
    assert.match((await cli.send('x'.repeat(1e7))).result, /2 million characters/);
    assert.equal((await cli.send('Hello.')).result, 'Done.');
    await cli.end();
    stayedSmall();
  });

  it('refuses a file, an image, a mention and an import of 3 GB each, and cuts 300 MB of output', async () => {
    const huge = ['huge.txt', 'huge.png', 'huge.md'];
    const files = { 'CLAUDE.md': '@huge.md', ...Object.fromEntries(huge.map((name) => [name, 'text\n'.repeat(9000)])) };
    const { api, cwd, run, stayedSmall } = await capped({ files });
    for (const name of huge) truncateSync(join(cwd, name), 3e9);
    api.reply(calling(read('huge.txt'), read('huge.png'), bash('yes | head -c 300000000')));
    const { stdout, stderr } = await run(['-p', 'See @huge.txt', ...BYPASS]);
    assert.deepEqual([stdout, api.rejections], ['Done.\n', []]);
    assert.match(stderr, /huge\.md/);
    const [text, image, output] = api.last.blocks.filter(({ type }) => type === 'tool_result').map(({ text }) => text);
    for (const refusal of [text, image]) assert.match(refusal!, /MB/);
    assert.ok(output!.length < 32_000);
    stayedSmall();
  });
});

describe('a disk that fills up', () => {
  it('is told, costs no answer, and leaves a file that opens whole', async () => {
    const { api, home, stream, run } = await startCli();
    // The limit is in blocks of 1,024 bytes, and a write that crosses it is cut short as on a full disk.
    const cli = stream([], ['bash', '-c', 'ulimit -f 24; exec "$@"', 'bash']);
    await cli.send('Saved.');
    for (const text of ['Too long to save. '.repeat(2000), 'Next.'])
      assert.equal((await cli.send(text)).result, 'Done.');
    assert.match(api.last.text, /Too long to save/);
    assert.match(JSON.stringify(cli.lines), /not being saved.*EFBIG/);
    assert.equal(await cli.end(), 0);

    const { damaged } = await readEntries(filesUnder(home).find((file) => /[\w-]{36}\.jsonl$/.test(file))!);
    assert.deepEqual([damaged, await run(['-p', 'Go on.', '-c'])], [0, { stdout: 'Done.\n', stderr: '', code: 0 }]);
    assert.match(api.last.text, /Saved\./);
    assert.deepEqual(api.rejections, []);
  });
});
