// The frame of every ask, and its keys.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { draft } from '../state/draft';
import { announcement } from '../state/screen';
import { view } from '../state/view';
import { consume, hasModifier, isEnter, isEscape } from '../ui/keys';
import { Icon } from '../ui/parts';
import { Button } from '../ui/toolkit';

export interface Choice {
  label: string;
  run: () => unknown;
  title?: string;
  disabled?: boolean;
}

interface AskCardProps {
  icon: string;
  title: string;
  /** The first accepts and the last declines. Each has its number as a key. */
  choices: Choice[];
  children: ComponentChildren;
  /** Under the buttons. */
  footer?: ComponentChildren;
}

const isField = (element: EventTarget | null): boolean =>
  element instanceof Element && element.matches('textarea, vscode-text-field, vscode-text-area');

/** Taking the focus from someone who is typing would turn their next key into an answer. */
function mayTakeFocus(): boolean {
  const focused = document.activeElement;
  return document.hasFocus() && (focused?.id === 'message' ? draft.peek() === '' : !isField(focused));
}

export function AskCard({ icon, title, choices, children, footer }: AskCardProps) {
  const card = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    announcement.value = title;
    if (mayTakeFocus()) card.current?.focus();
  }, []);

  const choose = (choice?: Choice) => {
    if (choice && !choice.disabled) choice.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.repeat || hasModifier(event) || isField(event.target)) return;
    const onCard = event.target === card.current;
    const numbered = /^\d$/.test(event.key) ? choices[Number(event.key) - 1] : undefined;
    const choice = isEscape(event) ? choices.at(-1) : onCard && isEnter(event) ? choices[0] : numbered;
    if (choice) {
      consume(event);
      choose(choice);
    } else if (onCard && (event.key.length === 1 || event.key === 'Process')) {
      // The user was starting a message: the key lands in the input.
      document.getElementById('message')?.focus();
    }
  };

  return (
    <section ref={card} class="box ask" role="dialog" aria-label={title} tabIndex={0} onKeyDown={onKeyDown}>
      <h2 class="line">
        <Icon name={icon} />
        <span class="grow">{title}</span>
        {view.asks.length > 1 && <span class="mark">1 of {view.asks.length}</span>}
      </h2>
      <div class="ask-body" tabIndex={0}>
        {children}
      </div>
      <div class="buttons">
        {choices.map((choice, index) => (
          <Button primary={index === 0} title={choice.title} disabled={choice.disabled} onClick={choice.run}>
            {choice.label}
            <kbd aria-hidden="true">{index + 1}</kbd>
          </Button>
        ))}
      </div>
      {footer}
    </section>
  );
}
