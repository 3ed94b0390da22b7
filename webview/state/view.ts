// The host's ViewState, with one signal for each field: a patch redraws only the views that read what it changed.
import { signal, type Signal } from '@preact/signals';
import type { ViewState } from '../../src/view/types';

const fields = new Map<string | symbol, Signal<unknown>>();

/** Complete from the first snapshot on; nothing that reads it is drawn earlier. */
export const view = new Proxy({} as Readonly<ViewState>, { get: (_, name) => fields.get(name)?.value });

export function updateView(state: Partial<ViewState>): void {
  for (const [name, value] of Object.entries(state)) {
    const field = fields.get(name);
    if (field) field.value = value;
    else fields.set(name, signal(value));
  }
}

export const isBusy = (): boolean => view.activity.state !== 'idle';

/** The wall clock, so that a countdown is right after a laptop's sleep. */
const tick = signal(0);
setInterval(() => tick.value++, 1000);

/** The time; whatever calls this is redrawn every second. */
export const now = (): number => (tick.value, Date.now());
