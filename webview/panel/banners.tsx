// Under the strip: the conditions that Strata runs under, and the one thing worth doing now.
import { useState } from 'preact/hooks';
import type { Suggestion } from '../../src/view/types';
import { host } from '../host';
import { chat } from '../state/chat';
import { isBusy, view } from '../state/view';
import { IconButton, Link, Note } from '../ui/parts';

const LABELS = { compact: 'Compact', clear: 'Clear', fold: 'Fold' };

const follow = ({ action, itemId }: Suggestion) => (action === 'fold' ? host.fold(itemId) : host[action]());

function Suggested() {
  const [dismissed, setDismissed] = useState('');
  const { suggestion } = view;
  // The text holds figures that change with every request, so it cannot tell one suggestion from the next.
  const key = [view.conversation.id, suggestion?.action, suggestion?.itemId].join();
  if (!suggestion || key === dismissed || isBusy()) return null;
  return (
    <section class="banner" aria-label="Suggestion">
      <Note
        icon="lightbulb"
        tone="info"
        actions={<Link onClick={() => follow(suggestion)}>{LABELS[suggestion.action]}</Link>}
      >
        {suggestion.text}
      </Note>
      <IconButton icon="close" label="Dismiss the suggestion" onClick={() => setDismissed(key)} />
    </section>
  );
}

interface BannerProps {
  icon: string;
  children: string;
  label: string;
  action: Parameters<typeof host.run>[0];
}

const Banner = ({ icon, children, label, action }: BannerProps) => (
  <div class="banner">
    <Note icon={icon} actions={<Link onClick={() => host.run(action)}>{label}</Link>}>
      {children}
    </Note>
  </div>
);

export const Banners = () => (
  <>
    {view.demo && (
      <Banner icon="beaker" label="End demo" action="endDemo">
        Demo: replies are scripted.
      </Banner>
    )}
    {view.blocker === 'noKey' && !chat.isEmpty.value && (
      <Banner icon="key" label="Set API key" action="setApiKey">
        There is no API key, so this conversation cannot go on yet.
      </Banner>
    )}
    {view.blocker === 'noFolder' && !chat.isEmpty.value && (
      <Banner icon="folder" label="Open folder" action="openFolder">
        No folder is open.
      </Banner>
    )}
    {!view.trusted && view.blocker !== 'noFolder' && (
      <Banner icon="workspace-untrusted" label="Manage trust" action="manageTrust">
        This workspace is not trusted, so its hooks, servers and allow rules are off.
      </Banner>
    )}
    <Suggested />
  </>
);
