import type { Cacheable } from './cache';
import { totalTokens } from './tokens';

type Blocks = Cacheable['blocks'];

/** The index of the first block of `earlier` that `later` does not repeat, or -1 if `later` extends it. */
export const divergence = (earlier: Blocks, later: Blocks): number =>
  earlier.findIndex((block, i) => block.key !== later[i]?.key);

/** Why a request cannot read all that an earlier one wrote. It compares the two, and knows nothing of expiry. */
export function missReason(earlier: Cacheable | undefined, later: Cacheable): object | undefined {
  if (!earlier) return { type: 'previous_message_not_found' };
  const missedFrom = (type: string, index: number) => ({
    type,
    cache_missed_input_tokens: totalTokens(earlier.blocks.slice(index)),
  });
  if (earlier.model !== later.model) return missedFrom('model_changed', 0);
  const index = divergence(earlier.blocks, later.blocks);
  const roles = [earlier.blocks[index]?.role, later.blocks[index]?.role];
  if (roles.includes('tools')) return missedFrom('tools_changed', index);
  if (roles.includes('instructions')) return missedFrom('system_changed', index);
  if (earlier.settings !== later.settings) return { type: 'unavailable' };
  return index < 0 ? undefined : missedFrom('messages_changed', index);
}
