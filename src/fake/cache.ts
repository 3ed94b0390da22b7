import { allParts, type Body } from './body';
import type { Billed, ModelSpec } from './models';
import type { PromptBlock } from './prompt';
import { digest, totalTokens } from './tokens';

const LOOK_BACK = 20;
const LIFETIME_MS = { '5m': 300_000, '1h': 3_600_000 };

/** What the cache is keyed on. */
export interface Cacheable {
  model: string;
  /** The parameters whose change loses the messages, but not the tools or the system prompt. */
  settings: string;
  blocks: readonly Pick<PromptBlock, 'role' | 'type' | 'key' | 'tokens' | 'ttl'>[];
}

/** The prompt up to and including one block. */
interface Prefix {
  key: string;
  tokens: number;
  position: number;
  /** Zero where the block has no marker. */
  lifetime: number;
}

export function settingsOf(body: Body, model: ModelSpec): string {
  const { thinking, output_config: output, tool_choice: choice } = body;
  return JSON.stringify([
    thinking?.type ?? (model.thinksByDefault ? 'adaptive' : 'disabled'),
    thinking?.type === 'enabled' && thinking.budget_tokens,
    output?.effort ?? model.defaultEffort,
    output?.format,
    [choice?.type ?? 'auto', choice?.name, choice?.disable_parallel_tool_use ?? false],
    allParts(body).some((part) => part.type === 'image'),
  ]);
}

function prefixesOf({ model, settings, blocks }: Cacheable): Prefix[] {
  let [key, tokens, position] = [model, 0, 0];
  return blocks.map((block, i) => {
    key = digest(key, block.key, block.role === 'tools' || block.role === 'instructions' ? '' : settings);
    tokens += block.tokens;
    const continuesRun = ['tool_use', 'tool_result'].includes(block.type) && blocks[i - 1]?.type === block.type;
    if (!continuesRun) position++;
    return { key, tokens, position, lifetime: block.ttl ? LIFETIME_MS[block.ttl] : 0 };
  });
}

export class PromptCache {
  readonly #entries = new Map<string, { lifetime: number; expires: number }>();

  clear(): void {
    this.#entries.clear();
  }

  /** Reads and writes the cache for a request that starts at `now`, and says how its prompt is billed. */
  use(request: Cacheable, rules: { now: number; minimum: number; renewsShorter: boolean }): Omit<Billed, 'output'> {
    const { now, minimum, renewsShorter } = rules;
    const live = ({ key }: Prefix) => {
      const entry = this.#entries.get(key);
      return entry && entry.expires > now ? entry : undefined;
    };
    const prefixes = prefixesOf(request);
    const markers = prefixes.filter(({ lifetime, tokens }) => lifetime && tokens >= minimum);
    const inReach = ({ position, tokens }: Prefix) =>
      markers.some((marker) => tokens <= marker.tokens && marker.position - position < LOOK_BACK);
    const hit = prefixes.findLast((prefix) => live(prefix) && inReach(prefix));
    const read = hit?.tokens ?? 0;

    for (const prefix of prefixes) {
      const entry = live(prefix);
      const renewed = prefix === hit || (prefix.tokens <= read && (renewsShorter || prefix.lifetime > 0));
      if (entry && renewed) entry.expires = now + entry.lifetime;
    }

    const written = { write5m: 0, write1h: 0 };
    let covered = read;
    for (const marker of markers.filter((prefix) => !live(prefix))) {
      let { lifetime } = marker;
      if (hit && marker.tokens <= read) {
        // Nothing is charged for an entry inside the hit, so it lasts no longer than the one that was paid for.
        lifetime = Math.min(lifetime, live(hit)?.lifetime ?? 0);
      } else {
        written[lifetime === LIFETIME_MS['1h'] ? 'write1h' : 'write5m'] += marker.tokens - covered;
        covered = marker.tokens;
      }
      this.#entries.set(marker.key, { lifetime, expires: now + lifetime });
    }
    return { input: totalTokens(request.blocks) - covered, read, ...written };
  }
}
