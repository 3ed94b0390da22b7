// The cache as it stands at a moment, since the host says nothing when it merely runs out.
import type { CacheView, Usd, Warmth } from '../../src/view/context-types';

export const cacheState = (warmth: Warmth, now: number): Warmth['state'] =>
  warmth.state === 'warm' && warmth.until <= now ? 'cold' : warmth.state;

export const nextPrice = ({ history, nextUsd, coldUsd }: CacheView, now: number): Usd =>
  cacheState(history, now) === history.state ? nextUsd : coldUsd;
