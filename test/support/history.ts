// Short ways to give a conversation a history, and to look at what the model gets.
import assert from 'node:assert/strict';
import type { Call, Reply } from '../../src/fake/types';
import type { ChatItem } from '../../src/view/types';
import type { Rig } from './agent';

export const read = (file_path: string, id?: string): Call => ['Read', { file_path }, id];
export const bash = (command: string, id?: string): Call => ['Bash', { command }, id];
export const write = (file_path: string, content: string): Call => ['Write', { file_path, content }];
export const edit = (file_path: string, old_string: string, new_string: string): Call => [
  'Edit',
  { file_path, old_string, new_string },
];

/** One turn: a step for each call or reply, and then one that answers. Resolves to the turn's last request. */
export async function turn(rig: Rig, prompt: string, ...steps: (Call | Reply)[]) {
  rig.api.reply(...steps.map((step) => (Array.isArray(step) ? { thinking: 'Go on.', calls: [step] } : step)), 'Done.');
  await rig.agent.send(prompt);
  assert.deepEqual(rig.api.rejections, []);
  return rig.api.last;
}

/** Enough small steps to push all earlier ones out of those that are always kept. */
export const padding = (rig: Rig) => turn(rig, 'Go on.', ...Array.from({ length: 6 }, () => read('no-such-file')));

export const itemsOf = <Kind extends ChatItem['kind']>(rig: Rig, kind: Kind) =>
  rig.items().filter((item): item is Extract<ChatItem, { kind: Kind }> => item.kind === kind);

export const count = (text: string, part: string) => text.split(part).length - 1;

/** What the model gets back from one call. */
export async function resultOf(rig: Rig, call: Call, prompt = 'Look it up.') {
  await turn(rig, prompt, call);
  const { content } = rig.logged('result').at(-1)!;
  return content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
}

export const scopedRule = (pattern: string, text: string) => `---\npaths: ["${pattern}"]\n---\n${text}\n`;
