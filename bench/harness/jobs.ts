export type WindowKind = 'tumbling' | 'sliding' | 'session';

/** Count, sum and highest of the price, per key and window. */
export interface Job {
  readonly title: string;
  /** Enough that a JVM is warm for the second half. */
  readonly events: number;
  readonly key: 'auction' | 'bidder';
  readonly window: WindowKind;
  /** A session's gap. */
  readonly sizeMs: number;
  readonly everyMs: number;
  readonly auctions: number;
  /** Nested, with escapes, text beyond ASCII and one hot key, in lz4 batches. */
  readonly untidy: boolean;
  readonly partitions: number;
  readonly outOfOrderMs: number;
}

const TUMBLING: Job = {
  title: 'tumbling 10 s, 10,000 keys',
  events: 12_000_000,
  key: 'auction',
  window: 'tumbling',
  sizeMs: 10_000,
  everyMs: 10_000,
  auctions: 10_000,
  untidy: false,
  partitions: 4,
  outOfOrderMs: 1000,
};

export const JOBS = {
  a: TUMBLING,
  b: { ...TUMBLING, title: 'sliding 10 s every 2 s', events: 4_000_000, window: 'sliding', everyMs: 2000 },
  c: { ...TUMBLING, title: 'sessions by bidder, 10 s gap', events: 4_000_000, window: 'session', key: 'bidder' },
  d: { ...TUMBLING, title: 'tumbling, a million keys', events: 3_000_000, auctions: 1_000_000 },
  e: { ...TUMBLING, title: 'tumbling, untidy events in lz4', events: 8_000_000, untidy: true },
} satisfies Record<string, Job>;

/** The job as a flow's step. */
export function stepOf({ key, window, sizeMs, everyMs, untidy }: Job): object {
  const bid = untidy ? 'event.bid' : 'event';
  const size = `${sizeMs}ms`;
  const windows = {
    tumbling: { size },
    sliding: { size, every: `${everyMs}ms` },
    session: { gap: size, mergeTouching: true },
  };
  return {
    key: `${bid}.${key}`,
    window: { [window]: windows[window] },
    aggregates: { count: 'count()', sum: `sum(${bid}.price)`, max: `max(${bid}.price)` },
  };
}
