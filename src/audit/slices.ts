import { setImmediate } from 'node:timers/promises';

const SLICE = 500;

/** Visits each item, and lets the editor run in between: a long transcript has a hundred thousand records. */
export async function inSlices<T>(items: Iterable<T>, visit: (item: T) => void) {
  let visited = 0;
  for (const item of items) {
    if (visited++ % SLICE === 0) await setImmediate();
    visit(item);
  }
  await setImmediate();
}
