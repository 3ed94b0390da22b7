import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { SearchIndex } from '../../src/context/search/index';
import { passagesOf } from '../../src/context/search/passages';
import { WorkQueue } from '../../src/context/search/work-queue';

function indexOf(texts: Record<string, string>) {
  const index = new SearchIndex();
  for (const [id, text] of Object.entries(texts)) index.add(id, text);
  return index;
}

const idsFor = async (index: SearchIndex, query: string, limit = 10) =>
  (await index.search(query, limit)).map((hit) => hit.id);

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');
const filler = (count: number, salt = 0) => lines(count, (i) => `const row${i % 50} = load(${salt}, ${i});`);

describe('search: words', () => {
  const cases = [
    ['parse header', 'call parseHTTPHeader() first'],
    ['http', 'call parseHTTPHeader() first'],
    ['maxRetryCount', 'MAX_RETRY_COUNT = 3'],
    ['getusername', 'see `getUserName`.'],
    ['ledger', 'in src/model/ledger.ts:14'],
    ['urls', 'fetchURLs()'],
    ['8443', 'listens on :8443'],
    ['sha', 'uses sha256'],
    ['9f3c2ab', 'commit 9f3c2ab41d7e08c5'],
    ['migra', 'the migration'],
    ['constructor', 'a constructor and __proto__'],
    ['duong dan', 'Đường dẫn bị sai'],
    ['đường dẫn', 'duong dan bi sai'],
    ['mật khẩu'.normalize('NFD'), 'đổi mật khẩu'],
    ['mật khẩu', 'đổi mật khẩu'.normalize('NFD')],
    ['缓存', '我们决定关闭缓存功能'],
    ['redis', '使用Redis作为'],
    ['猫', '黒い猫がいる'],
    ['データベース', '新しいデータベースを作る'],
    ['서버', '서버에서 오류'.normalize('NFD')],
  ];
  for (const [query, text] of cases) {
    it(`finds "${text}" by "${query}"`, async () => {
      assert.deepEqual(await idsFor(indexOf({ text, other: 'nothing like that' }), query), ['text']);
    });
  }

  const families = [
    'retry retries retried retrying',
    'cache caches cached caching',
    'stop stops stopped stopping',
    'use uses used using',
    'class classes',
    'status statuses',
    'alias aliases',
    'setting settings',
    'add added',
    'id ids',
    'choose chose chosen',
    'ошибка ошибки ошибку ошибкой ошибками ошибок',
    'пакет пакета пакетов пакетами',
    'новый новая нового новыми',
    'миграция миграции миграцией миграциях',
    'удалить удалил удалили',
    'ёлка елки',
  ];
  for (const family of families) {
    it(`finds each of "${family}" by any other, the exact one first`, async () => {
      const forms = family.split(' ');
      const index = indexOf(Object.fromEntries(forms.map((form) => [form, form])));
      for (const form of forms) {
        const ids = await idsFor(index, form);
        assert.equal(ids[0], form);
        assert.deepEqual(ids.sort(), forms.toSorted());
      }
    });
  }

  it('finds nothing for a query without words, or with unknown ones', async () => {
    for (const query of ['', ' ?! ', 'zebra']) assert.deepEqual(await idsFor(indexOf({ a: 'text', b: '' }), query), []);
  });
});

describe('search: ranking', () => {
  it('puts a whole identifier above its parts', async () => {
    const index = indexOf({ whole: `${filler(8)}\ngetUserName()`, parts: 'get user name, get user name' });
    assert.deepEqual(await idsFor(index, 'getUserName'), ['whole', 'parts']);
  });

  it('puts the path as asked above others with the same words', async () => {
    const index = indexOf({ right: 'edit src/model/cache.ts', wrong: 'edit src/cache/model.ts' });
    assert.equal((await idsFor(index, 'src/model/cache.ts'))[0], 'right');
  });

  it('tells Vietnamese words apart by their diacritics when the query has them', async () => {
    const index = indexOf({ sell: 'bán hàng', table: 'bàn hàng' });
    assert.deepEqual(await idsFor(index, 'bán hàng'), ['sell', 'table']);
  });

  it('finds each of 100 facts first among near duplicates that have the same words', async () => {
    const services = 'billing search upload login export mailer gateway report backup audit'.split(' ');
    const settings = 'timeout port owner region quota version budget schedule password replica'.split(' ');
    const index = new SearchIndex();
    const pairs = services.flatMap((service) => settings.map((setting) => [service, setting]));
    for (const [i, [service, setting]] of pairs.entries()) {
      index.add(`fact ${i}`, `${filler(i, i)}\nThe ${service} worker's ${setting} is now ${i}.\n${filler(30, i)}`);
      index.add(`apart ${i}`, `We checked the ${setting}.\n${service} is fine. So is ${service}. No ${setting} there.`);
    }
    for (const [i, [service, setting]] of pairs.entries()) {
      assert.deepEqual(await idsFor(index, `${service} ${setting}s`, 1), [`fact ${i}`]);
      assert.deepEqual(await idsFor(index, `what is the ${setting} of ${service}?`, 1), [`fact ${i}`]);
    }
  });

  it('finds a passage planted in 5 MB of documents that are full of its words', async () => {
    const words = 'refund window policy order customer days'.split(' ');
    const page = (salt: number) =>
      lines(
        5000,
        (i) =>
          `Section ${salt}.${i} covers the ${words[i % 6]} in some detail, with examples for every team that has to deal with it.`,
      );
    const texts = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`doc${i}`, page(i)]));
    texts.doc3 = `${page(3)}\nThe refund window is 45 days.\n${page(11)}`;
    assert.ok(Object.values(texts).join('').length > 5e6);
    const [hit] = await indexOf(texts).search('refund window days', 3);
    assert.equal(hit.id, 'doc3');
    assert.match(hit.excerpt, /^The refund window is 45 days\.$/m);
  });

  it('gives the newest of exact duplicates, once', async () => {
    const copies = Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`copy${i}`, 'flaky socket test']));
    const index = indexOf({ other: 'the socket test is flaky on Windows', ...copies });
    assert.deepEqual(await idsFor(index, 'flaky socket'), ['copy299', 'other']);
  });

  it('puts the same line read again after the other hits', async () => {
    const read = (n: number) => `${filler(3, n)}\n${n}\t// flaky socket test`;
    const index = indexOf({ a: read(1), b: read(2), c: read(3), other: 'the socket test is flaky on Windows' });
    assert.equal((await idsFor(index, 'flaky socket'))[1], 'other');
  });
});

describe('search: excerpts', () => {
  it('gives one hit in whole lines for each match in a long text', async () => {
    for (let gap = 20; gap < 50; gap++) {
      const text = `${filler(gap)}\nfirst walrus\n${filler(90)}\nsecond walrus\n${filler(gap)}\n`;
      const hits = await indexOf({ text }).search('walrus', 10);
      assert.equal(hits.length, 2);
      for (const { excerpt, offset } of hits) {
        assert.ok(text.startsWith(excerpt, offset) && excerpt.endsWith('\n'));
        assert.ok(offset === 0 || text[offset - 1] === '\n');
      }
    }
  });

  it('shows the match in a megabyte on one line', async () => {
    const half = '{"k":1234},'.repeat(50_000);
    const text = `${half}"lost walrus",${half}`;
    const [{ excerpt, offset }] = await indexOf({ text }).search('lost walrus', 1);
    assert.ok(excerpt.includes('lost walrus') && excerpt.length <= 800 && text.startsWith(excerpt, offset));
  });

  it('covers any text with exact slices that split no character', () => {
    const piece = fc.tuple(fc.constantFrom('a', 'word ', '\n', '\r\n', '😀', '𠀀', 'é'), fc.nat(900));
    const property = fc.property(fc.array(piece), (pieces) => {
      const whole = pieces.map(([unit, times]) => unit.repeat(times)).join('');
      let covered = 0;
      for (const { text, offset } of passagesOf(whole)) {
        assert.ok(offset <= covered && whole.startsWith(text, offset) && text.isWellFormed() && text.length <= 800);
        covered = offset + text.length;
      }
      assert.equal(covered, whole.length);
    });
    fc.assert(property, { seed: 4 });
  });
});

describe('search: changes', () => {
  it('finds exactly what is there after any adds, replacements, removals and searches', async () => {
    const step = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('walrus', 'otter', null), fc.boolean());
    const property = fc.asyncProperty(fc.array(step, { maxLength: 20 }), async (steps) => {
      const index = new SearchIndex();
      const model = new Map<string, string | null>();
      for (const [id, text, search] of steps) {
        if (text) index.add(id, text);
        else index.remove(id);
        model.set(id, text);
        assert.equal(index.has(id), text !== null);
        if (!search) continue;
        const found = (await idsFor(index, 'walrus')).map((hit) => model.get(hit));
        assert.deepEqual(found, [...model.values()].includes('walrus') ? ['walrus'] : []);
      }
    });
    await fc.assert(property, { seed: 4 });
  });

  it('does no work until it is started, and then a little in each turn of the event loop', async () => {
    let steps = 0;
    const queue = new WorkQueue();
    queue.push({ next: () => ({ done: ++steps === 1000, value: undefined }) });
    await setImmediate();
    assert.equal(steps, 0);
    queue.start();
    await setImmediate();
    assert.ok(steps > 0 && steps < 50);
    await queue.finish();
    assert.equal(steps, 1000);
  });

  describe('in a process with nothing else to do', () => {
    const run = (script: string) => {
      const path = JSON.stringify(join(__dirname, '../../src/context/search/work-queue.ts'));
      const setUp = `const queue = new (require(${path}).WorkQueue)(); let steps = 0;
        const job = (length) => ({ next: () => ({ done: ++steps === length }) });`;
      return execFileSync(process.execPath, ['--import=tsx', '-e', setUp + script], {
        encoding: 'utf8',
        timeout: 50_000,
      });
    };

    it('lets it end while warming', () => {
      assert.equal(
        run(`queue.push(job(Infinity)); queue.start(); process.on('exit', () => console.log('ended'))`),
        'ended\n',
      );
    });

    it('keeps it alive for a search', () => {
      assert.equal(run('queue.push(job(5000)); queue.finish().then(() => console.log(String(steps)))'), '5000\n');
    });

    it('goes on warming while it is idle', () => {
      const script = `const idle = setTimeout(() => console.log('stalled'), 40000);
        queue.push((function* () { for (let i = 0; i < 5000; i++) yield; clearTimeout(idle); console.log('warm'); })());
        queue.start();`;
      assert.equal(run(script), 'warm\n');
    });
  });
});
