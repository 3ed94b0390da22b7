// The geometry of the timeline. A request is one unit wide, and the largest is `HEIGHT` high.
import type { TimelinePoint, Usage } from '../../src/view/context-types';

export const HEIGHT = 100;
/** A few requests are bars, and not slabs. */
const MIN_SLOTS = 24;
/** Past this many, gaps would be thinner than a pixel. */
const MAX_GAPPED = 80;

/** From the bottom up. */
export const SERIES = {
  read: (usage: Usage) => usage.read,
  written: (usage: Usage) => usage.write5m + usage.write1h,
  uncached: (usage: Usage) => usage.input,
};
export type Series = keyof typeof SERIES;

export const inputOf = (usage: Usage): number => usage.read + SERIES.written(usage) + usage.input;

export const slotsFor = (points: TimelinePoint[]): number => Math.max(points.length, MIN_SLOTS);

/** One path for each series, so that thousands of requests are still three elements. */
export function chartOf(points: TimelinePoint[]): { peak: number; paths: Record<Series, string> } {
  const peak = points.reduce((most, { usage }) => Math.max(most, inputOf(usage)), 1);
  const width = points.length > MAX_GAPPED ? 1 : 0.8;
  const paths = { read: '', written: '', uncached: '' };
  points.forEach(({ usage }, index) => {
    let top = HEIGHT;
    for (const series of Object.keys(SERIES) as Series[]) {
      const height = (HEIGHT * SERIES[series](usage)) / peak;
      top -= height;
      if (height)
        paths[series] +=
          `M${(index + (1 - width) / 2).toFixed(2)} ${top.toFixed(2)}h${width}v${height.toFixed(2)}h${-width}z`;
    }
  });
  return { peak, paths };
}

export const isMarked = (point: TimelinePoint): boolean => point.miss !== undefined || point.events.length > 0;

const SNAP_PX = 3;

/** The request under the pointer. Where bars are thinner than a hand is steady, a marked one close by wins. */
export function pointAt(points: TimelinePoint[], x: number, width: number): number {
  const perPixel = slotsFor(points) / width;
  const index = Math.max(0, Math.min(points.length - 1, Math.floor(x * perPixel)));
  for (let distance = 0; distance <= SNAP_PX * perPixel; distance++) {
    const near = [index - distance, index + distance].find((each) => points[each] && isMarked(points[each]));
    if (near !== undefined) return near;
  }
  return index;
}
