import type { Bounds, BoundsOf } from '../time/bounds.ts';

/** Windows whose bounds depend on nothing but the time. */
export interface Grid {
  /** The stretch around a time in which no window starts or ends. All its events are in the same windows. */
  readonly sliceOf: BoundsOf;
  /** The windows that hold a slice, in order. There is none in a hole. */
  windowsOf(slice: Bounds): readonly Bounds[];
  isHole(time: number): boolean;
  /** The first end of a window that is after a time. */
  endAfter(time: number): number;
}

/** Tumbling and calendar windows. */
export function tilingGrid(boundsOf: BoundsOf): Grid {
  return {
    sliceOf: boundsOf,
    windowsOf: (slice) => [slice],
    isHole: () => false,
    endAfter: (time) => boundsOf(time).end,
  };
}

export function slidingGrid(size: number, every: number, offset: number): Grid {
  const lastMultiple = (time: number, origin: number): number => time - ((((time - origin) % every) + every) % every);
  return {
    sliceOf(time) {
      const lastStart = lastMultiple(time, offset);
      const lastEnd = lastMultiple(time, offset + size);
      return { start: Math.max(lastStart, lastEnd), end: Math.min(lastStart, lastEnd) + every };
    },
    windowsOf({ start: time }) {
      const windows: Bounds[] = [];
      for (let start = lastMultiple(time - size, offset) + every; start <= time; start += every) {
        windows.push({ start, end: start + size });
      }
      return windows;
    },
    isHole: (time) => time >= lastMultiple(time, offset) + size,
    endAfter: (time) => lastMultiple(time, offset + size) + every,
  };
}
