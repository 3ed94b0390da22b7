import assert from 'node:assert/strict';
import { dispatch } from '../../src/vscode/calls';

describe('calls from a webview', () => {
  const echo = (...args: unknown[]) => args;
  const api: any = { send: echo, compact: echo, choose: echo, answer: echo, openLink: echo, run: echo, dispose: echo };
  const call = (method: string, ...args: unknown[]) => dispatch([{}, api], method, args);

  it('reach the method, with null as a missing argument', () => {
    assert.deepEqual(call('send', 'Hello'), ['Hello']);
    assert.equal((call('compact', null) as unknown[])[0], undefined);
    assert.deepEqual(call('choose', { effort: null }), [{ effort: null }]);
  });

  it('cannot reach what is not part of the API, or not offered to this view', () => {
    for (const method of ['dispose', 'constructor', '__proto__', 'toString', 'rewind']) {
      assert.throws(() => call(method), /cannot be done here/);
    }
  });

  it('are refused when an argument does not fit', () => {
    const wrong: [string, ...unknown[]][] = [
      ['send', { text: 'Hello' }],
      ['send', 'Hello', [{ type: 'image', source: { type: 'url', url: 'http://127.0.0.1/a.png' } }]],
      ['answer', 'id', { accept: 'no' }],
      ['choose', { mode: 'anything' }],
      ['run', 'workbench.action.terminal.new'],
      ['openLink', 'command:strata.clear'],
      ['openLink', 'vscode://settings'],
      ['openLink', 'file:///notes.txt'],
    ];
    for (const [method, ...args] of wrong) assert.throws(() => call(method, ...args), /invalid input/);
    assert.deepEqual(call('openLink', 'https://example.com/a?b=1'), ['https://example.com/a?b=1']);
  });
});
