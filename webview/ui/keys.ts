/** Keys belong to the input method while it composes. Safari ends composition first, and leaves only the code 229. */
// eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else tells Safari's confirming Enter apart
export const isComposing = (event: KeyboardEvent): boolean => event.isComposing || event.keyCode === 229;

export const isEnter = (event: KeyboardEvent): boolean => event.key === 'Enter' && !isComposing(event);

export const isEscape = (event: KeyboardEvent): boolean => event.key === 'Escape' && !isComposing(event);

export const hasModifier = (event: KeyboardEvent): boolean => event.ctrlKey || event.metaKey || event.altKey;

/** Keeps a key that was used here from the browser, and from VS Code's own bindings. */
export function consume(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

const STEPS = { vertical: ['ArrowUp', 'ArrowDown'], horizontal: ['ArrowLeft', 'ArrowRight'] };

/** Where an arrow key leads in a list that wraps round; undefined for any other key. */
export function stepIndex(key: string, axis: keyof typeof STEPS, index: number, count: number): number | undefined {
  const direction = STEPS[axis].indexOf(key);
  return direction < 0 ? undefined : (index + (direction ? 1 : count - 1)) % count;
}
