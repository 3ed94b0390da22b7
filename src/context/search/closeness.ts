// How close together a passage has the words of a query. MiniSearch keeps no positions, so they are kept here.
import type { Token } from './tokenize';

/** A passage's tokens in six bytes each, so that thousands of passages can be weighed without being read again. */
export interface Layout {
  hashes: Int32Array;
  positions: Uint16Array;
}

/** One term of a query: what it is worth, and the indexed terms that count as it. */
export interface Wanted {
  weight: number;
  terms: string[];
}

export interface Closeness {
  /** 1 when all the terms are in one word, and down to `FAR_SHARE` of their weight when they are far apart. */
  score: number;
  /** The index of the token that completes the best group. */
  token: number;
}

const FAR_SHARE = 0.5;
/** The distance in words at which a term has lost half of what it can lose. */
const HALF_DISTANCE = 8;

/** FNV-1a, cut to the 30 bits that V8 keeps unboxed. */
function hash(term: string): number {
  let value = 0x811c9dc5;
  for (let i = 0; i < term.length; i++) value = Math.imul(value ^ term.charCodeAt(i), 0x01000193);
  return value >> 2;
}

export const layoutOf = (tokens: Token[]): Layout => ({
  hashes: new Int32Array(tokens.map((token) => hash(token.term))),
  positions: new Uint16Array(tokens.map((token) => token.position)),
});

export function closenessTo(query: Wanted[]): (layout: Layout) => Closeness {
  const total = query.reduce((sum, { weight }) => sum + weight, 0);
  const slots = query.map(({ weight, terms }) => ({ share: weight / total, terms, lastSeen: -1 }));
  const slotByHash = new Map(slots.flatMap((slot) => slot.terms.map((term) => [hash(term), slot] as const)));

  return ({ hashes, positions }) => {
    const best = { score: 0, token: 0 };
    for (const slot of slots) slot.lastSeen = -1;
    for (let token = 0; token < hashes.length; token++) {
      const found = slotByHash.get(hashes[token] ?? 0);
      if (!found) continue;
      found.lastSeen = positions[token] ?? 0;
      let score = 0;
      for (const { share, lastSeen } of slots) {
        if (lastSeen < 0) continue;
        score += share * (FAR_SHARE + (1 - FAR_SHARE) / (1 + (found.lastSeen - lastSeen) / HALF_DISTANCE));
      }
      if (score > best.score) Object.assign(best, { score, token });
    }
    return best;
  };
}
