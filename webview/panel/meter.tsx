// The five layers as a bar. Its full width is the next fold or compaction; against the window they would be slivers.
import type { Layer, Meter } from '../../src/view/context-types';
import { formatPercent, formatTokens, LAYERS } from '../../src/view/format';

const share = (part: number, whole: number): string => `${whole ? Math.min(100, (100 * part) / whole) : 0}%`;

export function LayerBar({ meter }: { meter: Meter }) {
  const scale = Math.max(meter.limit.tokens, meter.tokens);
  return (
    <span class="bar" aria-hidden="true">
      {(Object.keys(LAYERS) as Layer[]).map((layer) => {
        const tokens = meter.layers[layer];
        const title = `${LAYERS[layer]}: ${formatTokens(tokens)}`;
        return (
          tokens > 0 && (
            <span key={layer} class={`fill ${layer}`} title={title} style={{ width: share(tokens, scale) }} />
          )
        );
      })}
    </span>
  );
}

const LIMITS = { fold: 'the next fold', compact: 'the next compaction', full: 'a full window' };

/** The bar with both of its scales in words. */
export function Scales({ meter }: { meter: Meter }) {
  const { tokens, limit, window } = meter;
  const room = limit.tokens - tokens;
  return (
    <div class="scales">
      <div class="spread">
        <span>
          {room > 0 ? `${formatTokens(room)} until ${LIMITS[limit.kind]}` : `At the size for ${LIMITS[limit.kind]}`}
        </span>
        <span class="figure">{formatTokens(limit.tokens)}</span>
      </div>
      <LayerBar meter={meter} />
      <span class="bar window" aria-hidden="true">
        <span class="fill" style={{ width: share(tokens, window) }} />
        <span class="tick" style={{ left: share(limit.tokens, window) }} />
      </span>
      <div class="spread muted">
        <span>{formatPercent(tokens, window)} of the window</span>
        <span class="figure">{formatTokens(window)}</span>
      </div>
    </div>
  );
}
