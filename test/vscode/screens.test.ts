import assert from 'node:assert/strict';
import { contributes } from '../../package.json';
import type { Patch } from '../../src/view/types';
import { COMMAND_OF_SCREEN } from '../../src/vscode/screens';
import { startAgent } from '../support/agent';

describe("a slash command for one of the editor's own screens", () => {
  for (const [typed, command] of [
    ['/key', 'strata.setApiKey'],
    ['/memory', 'strata.openMemory'],
    ['/statusline', 'strata.chooseStatusFields'],
  ]) {
    it(`leads from ${typed} to ${command}`, async () => {
      const { agent } = await startAgent({ interactive: true });
      const patches: Patch[] = [];
      agent.subscribe((patch) => patches.push(patch));
      await agent.send(typed);
      assert.deepEqual(
        patches.flatMap((patch) => (patch.type === 'open' ? [COMMAND_OF_SCREEN[patch.screen]] : [])),
        [command],
      );
      assert.ok(contributes.commands.some((offered) => offered.command === command));
    });
  }
});
