import assert from 'node:assert/strict';
import type { ChatItem } from '../../src/view/types';
import { Chat } from '../../webview/state/chat';

const item = (id: string, text = id): ChatItem => ({ id, kind: 'thinking', text, streaming: false });
const texts = (chat: Chat) => chat.rows.value.map((row) => (row.item.value as { text: string }).text);

function chatOf(...ids: string[]) {
  const chat = new Chat();
  chat.reset(
    ids.map((id) => item(id)),
    5,
  );
  return chat;
}

describe('the loaded chat', () => {
  it('streams into one row and leaves the list alone', () => {
    const chat = chatOf('a', 'b');
    const rows = chat.rows.value;
    chat.extend('b', '!');
    chat.update([], [item('a', 'A')], []);
    assert.equal(chat.rows.value, rows);
    assert.deepEqual(texts(chat), ['A', 'b!']);
  });

  it('ignores changes to items that are not loaded, and never shows one twice', () => {
    const chat = chatOf('a', 'b');
    chat.extend('gone', '!');
    chat.update([item('b', 'B'), item('c')], [item('old')], ['a']);
    assert.deepEqual(texts(chat), ['B', 'c']);
  });

  it('moves an item that is removed and added in one patch', () => {
    const chat = chatOf('a', 'b');
    chat.update([item('a')], [], ['a']);
    assert.deepEqual(texts(chat), ['b', 'a']);
  });

  it('drops a page that comes twice, or for another conversation', () => {
    const chat = chatOf('c');
    chat.prepend('c', [item('b')], 4);
    chat.prepend('c', [item('b')], 4);
    chat.prepend('x', [item('w')], 0);
    assert.deepEqual([texts(chat), chat.earlier.value], [['b', 'c'], 4]);
  });

  it('hands a streamed row, open or not, to the finished item', () => {
    const chat = chatOf();
    chat.update([{ id: 'draft', kind: 'thinking', text: 'Hm', streaming: true }], [], []);
    chat.rows.value[0].open.value = true;
    chat.update([item('done'), item('next')], [], ['draft']);
    assert.deepEqual(
      chat.rows.value.map(({ id, key, open }) => [id, key, open.value]),
      [
        ['done', 'draft', true],
        ['next', 'next', null],
      ],
    );
  });

  it('keeps a card open across a snapshot', () => {
    const chat = chatOf('a', 'b');
    chat.rows.value[0].open.value = true;
    chat.reset([item('a')], 0);
    assert.deepEqual([chat.rows.value[0].open.value, chat.has('b')], [true, false]);
  });
});
