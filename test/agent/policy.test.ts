import assert from 'node:assert/strict';
import { decide, foldThreshold, type Situation } from '../../src/context/policy';
import { pricesOf } from '../../src/model/prices';

const base: Situation = {
  midTurn: false,
  cold: false,
  tokens: 60_000,
  window: 1_000_000,
  compactAt: 800_000,
  mayFold: true,
  frees: 30_000,
  kept: 8000,
  folds: 0,
  prices: pricesOf('claude-opus-5-6', 0),
};
const kind = (change: Partial<Situation>) => decide({ ...base, ...change })?.kind;
const threshold = (change: Partial<Situation>) => foldThreshold({ ...base, ...change });

describe('the shrink policy', () => {
  it('folds soonest when cold, then between turns, and last within a turn', () => {
    assert.ok(threshold({ cold: true }) < threshold({}) && threshold({}) < threshold({ midTurn: true }));
    assert.deepEqual(
      [kind({ frees: 5000, cold: true }), kind({ frees: 5000 }), kind({}), kind({ midTurn: true })],
      ['fold', undefined, 'fold', undefined],
    );
  });

  it('waits longer when more has to be written again, and when reads are cheap', () => {
    assert.ok(threshold({ kept: 40_000 }) > threshold({}));
    const at = (model: string) => threshold({ kept: 20_000, prices: pricesOf(model, 0) });
    assert.ok(at('claude-opus-5') < at('claude-opus-5-6') && at('claude-opus-5-6') < at('claude-fable-5-2'));
  });

  it('folds before a small window fills, also without prices or with free reads', () => {
    for (const prices of [null, { input: 0, read: 0, write5m: 0, write1h: 0, output: 0 }]) {
      assert.ok(threshold({ window: 32_000, midTurn: true, prices }) < 16_000);
    }
  });

  it('compacts at its size at any time, and for the folds only between turns', () => {
    assert.equal(kind({ tokens: 800_000, midTurn: true }), 'compact');
    assert.deepEqual([kind({ folds: 50_000 }), kind({ folds: 50_000, midTurn: true })], ['compact', undefined]);
  });

  it('obeys both off switches', () => {
    assert.equal(
      kind({ tokens: 900_000, folds: 50_000, frees: 500_000, compactAt: undefined, mayFold: false }),
      undefined,
    );
  });
});

describe('prices', () => {
  it('follow the model, its dated id and the long-prompt tier', () => {
    assert.deepEqual(pricesOf('claude-haiku-4-5-20251001', 0), {
      input: 1,
      output: 5,
      read: 0.1,
      write5m: 1.25,
      write1h: 2,
    });
    assert.deepEqual(
      [100_000, 100_001].map((tokens) => pricesOf('claude-haiku-5-5', tokens)?.input),
      [0.1, 0.5],
    );
  });

  it('are never invented', () => {
    for (const model of ['claude-opus-9-9', 'opus-5-6', 'constructor', '']) assert.equal(pricesOf(model, 0), null);
  });
});
