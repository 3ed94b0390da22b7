import { ChatList } from './chat/list';
import { Welcome } from './chat/welcome';
import { Dock } from './dock/dock';
import { Banners } from './panel/banners';
import { Panel } from './panel/panel';
import { Strip } from './panel/strip';
import { chat } from './state/chat';
import { announcement, screen } from './state/screen';
import { view } from './state/view';

/** The panel covers the chat, which stays mounted and so keeps its place. */
function Stage() {
  return (
    <div class="stage">
      <div class="stage-chat" inert={screen.value !== null}>
        {chat.isEmpty.value ? <Welcome /> : <ChatList key={view.conversation.id} />}
      </div>
      {screen.value && <Panel {...screen.value} />}
    </div>
  );
}

export function Sidebar() {
  return (
    <main class="sidebar" aria-label="Strata">
      {!view.blocker && <Strip />}
      <Banners />
      <Stage />
      <Dock />
      <div class="sr-only" role="status">
        {announcement}
      </div>
    </main>
  );
}
