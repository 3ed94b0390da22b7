import assert from 'node:assert/strict';
import { ScriptedModel } from '../../scripts/bench/cost/model';
import { APPETITES, Results } from '../../scripts/bench/cost/wanted';
import type { Step } from '../../scripts/bench/cost/workload';
import { Workspace } from '../../scripts/bench/cost/workspace';
import { scratchDir } from '../support/files';

describe("the cost benchmark's model", () => {
  function start(...calls: Step['calls'][]) {
    const steps = [...calls, []].map((each) => ({ wait: 1, calls: each }));
    const workspace = new Workspace(scratchDir(), { files: [[200, 40]], steps });
    const model = new ScriptedModel(steps, workspace, APPETITES.normal);
    model.beginTurn();
    /** The next call, given a prompt that shows the file's first lines. */
    const next = (visibleLines: number) => {
      const text = workspace.lines('f0').slice(0, visibleLines).join('\n');
      const { reply } = model.answer([{ role: 'user', type: 'text', text, key: text, tokens: 0 }]);
      const [name, { offset, limit }]: any = reply.calls?.[0] ?? ['nothing', {}];
      return offset ? `${name} ${offset}+${limit}` : name;
    };
    return { next, counts: model.counts, workspace };
  }

  it('fetches again just the lines that it has lost', () => {
    const { next, counts } = start([['read', 0, 1, 50]]);
    assert.deepEqual([next(0), next(30), next(50)], ['Read 1+50', 'Read 31+20', 'nothing']);
    assert.equal(counts.refetches, 1);
  });

  it('looks before it edits, and notices an edit that never reached the disk', () => {
    const { next, workspace } = start([['edit', 0, 100, 2]]);
    assert.deepEqual([next(0), next(200)], ['Read 60+83', 'Edit']);
    assert.equal(workspace.countWrongFiles(), 1);
  });

  it('wants the stated share of old results back', () => {
    for (const appetite of Object.values(APPETITES)) {
      for (const [age, now] of Object.entries({ recent: [5, 1], thisTurn: [6, 1], older: [6, 2] })) {
        const wanted = Array.from({ length: 2000 }, (_, job) => {
          const results = new Results(appetite);
          results.add({ span: { source: `j${job}`, from: 1, count: 1 }, tries: 0 }, { step: 0, turn: 1 });
          return results.missed(new Set(), { step: now[0], turn: now[1] });
        }).flat();
        assert.ok(Math.abs(wanted.length / 2000 - appetite[age as 'older']) < 0.03, `${age}: ${wanted.length}`);
      }
    }
  });
});
