import { focusInput } from '../state/draft';
import { screen } from '../state/screen';

/** Goes back to the chat, where the result of an action shows. */
export function leavePanel(): void {
  screen.value = null;
  focusInput();
}
