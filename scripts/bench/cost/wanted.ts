// Dropping context is not free: this decides which removed results the scripted model fetches again.
import { digest } from '../../../src/fake/tokens';
import { labelsOf, type Span } from './workspace';

/** The share of removed results that is wanted back, by age. These are assumptions, not measurements. */
export const APPETITES = {
  normal: { recent: 1, thisTurn: 0.25, older: 0.1 },
  needy: { recent: 1, thisTurn: 0.6, older: 0.3 },
};
export type Appetite = (typeof APPETITES)['normal'];

const RECENT_STEPS = 5;
const FETCHES_AT_ONCE = 2;
const MOST_TRIES = 3;

export interface Moment {
  step: number;
  turn: number;
}

export interface Fetch {
  span: Span;
  /** How often these lines were fetched again before. */
  tries: number;
}

interface Held extends Fetch, Moment {
  labels: string[];
  /** Settled when the result is first missed. */
  wanted?: boolean;
}

export class Results {
  private readonly held = new Set<Held>();

  constructor(private readonly appetite: Appetite) {}

  add(fetch: Fetch, moment: Moment): void {
    this.held.add({ ...fetch, ...moment, labels: labelsOf(fetch.span) });
  }

  /** What to fetch again now, newest first. Results that are not wanted back are forgotten. */
  missed(visible: ReadonlySet<string>, now: Moment): Fetch[] {
    const isGone = (label: string) => !visible.has(label);
    const fetches: Fetch[] = [];
    for (const result of [...this.held].reverse()) {
      const { labels, span, tries } = result;
      const first = labels.findIndex(isGone);
      if (first < 0) continue;
      result.wanted ??= this.isWanted(result, now);
      if (result.wanted && tries < MOST_TRIES) {
        if (fetches.length === FETCHES_AT_ONCE) continue;
        const count = labels.findLastIndex(isGone) - first + 1;
        fetches.push({ span: { source: span.source, from: span.from + first, count }, tries: tries + 1 });
      }
      this.held.delete(result);
    }
    return fetches;
  }

  /** A draw that depends on the result alone, so every client meets the same model. */
  private isWanted({ labels, step, turn }: Held, now: Moment): boolean {
    const draw = parseInt(digest(labels[0] ?? '', step).slice(0, 4), 16) / 2 ** 16;
    if (now.step - step <= RECENT_STEPS) return draw < this.appetite.recent;
    return draw < (turn === now.turn ? this.appetite.thisTurn : this.appetite.older);
  }
}
