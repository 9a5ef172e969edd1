export type WindowKind = 'tumbling' | 'sliding' | 'session';

/** How a job's events, or its work, differ from those of `plain`: flat JSON with integer keys and prices. */
export type Variant =
  | 'plain'
  /** Nested, with escapes, text beyond ASCII and one hot key, in lz4 batches. */
  | 'untidy'
  | 'uuid'
  /** Prices have two places, and are added exactly. */
  | 'decimal'
  | 'avro'
  /** It also counts the different bidders. */
  | 'distinct'
  /** Two string fields decide which events count. */
  | 'filter';

/** Count, sum and highest of the price, per key and window. */
export interface Job {
  readonly title: string;
  /** Usually enough that a JVM is warm for the second half. */
  readonly events: number;
  readonly key: 'auction' | 'bidder';
  readonly window: WindowKind;
  /** A session's gap. */
  readonly sizeMs: number;
  readonly everyMs: number;
  readonly auctions: number;
  readonly variant: Variant;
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
  variant: 'plain',
  partitions: 4,
  outOfOrderMs: 1000,
};

export const JOBS = {
  a: TUMBLING,
  b: { ...TUMBLING, title: 'sliding 10 s every 2 s', events: 4_000_000, window: 'sliding', everyMs: 2000 },
  c: { ...TUMBLING, title: 'sessions by bidder, 10 s gap', events: 4_000_000, window: 'session', key: 'bidder' },
  d: { ...TUMBLING, title: 'tumbling, a million keys', events: 3_000_000, auctions: 1_000_000 },
  e: { ...TUMBLING, title: 'tumbling, untidy events in lz4', events: 8_000_000, variant: 'untidy' },
  uuid: { ...TUMBLING, title: 'tumbling, 10,000 UUID keys', events: 8_000_000, variant: 'uuid' },
  'uuid-1m': {
    ...TUMBLING,
    title: 'tumbling, a million UUID keys',
    events: 4_000_000,
    variant: 'uuid',
    auctions: 1_000_000,
  },
  decimal: { ...TUMBLING, title: 'tumbling, decimal prices', events: 8_000_000, variant: 'decimal' },
  avro: { ...TUMBLING, title: 'tumbling, Avro', events: 12_000_000, variant: 'avro' },
  distinct: { ...TUMBLING, title: 'tumbling, with countDistinct', events: 8_000_000, variant: 'distinct' },
  filter: { ...TUMBLING, title: 'tumbling, after a filter on strings', events: 8_000_000, variant: 'filter' },
} satisfies Record<string, Job>;

export const BID_SCHEMA = JSON.stringify({
  type: 'record',
  name: 'Bid',
  fields: Object.entries({
    auction: 'long',
    bidder: 'long',
    price: 'long',
    channel: 'string',
    url: 'string',
    time: 'long',
    extra: 'string',
  }).map(([name, type]) => ({ name, type })),
});

/** The job as a flow's source. */
export function sourceOf({ variant, outOfOrderMs }: Job, topic: string): object {
  return {
    topics: [topic],
    time: { from: 'event.time', maxOutOfOrder: `${outOfOrderMs}ms` },
    ...(variant === 'avro' && { format: { avro: { schema: BID_SCHEMA } } }),
  };
}

/** The job as a flow's step. */
export function stepOf({ key, window, sizeMs, everyMs, variant }: Job): object {
  const bid = variant === 'untidy' ? 'event.bid' : 'event';
  const price = variant === 'decimal' ? 'decimal(event.price)' : `${bid}.price`;
  const size = `${sizeMs}ms`;
  const windows = {
    tumbling: { size },
    sliding: { size, every: `${everyMs}ms` },
    session: { gap: size, mergeTouching: true },
  };
  return {
    ...(variant === 'filter' && { filter: 'event.channel != "partner" && event.extra.contains("fox")' }),
    key: `${bid}.${key}`,
    window: { [window]: windows[window] },
    aggregates: {
      count: 'count()',
      sum: `sum(${price})`,
      max: `max(${price})`,
      ...(variant === 'distinct' && { bidders: 'countDistinct(event.bidder)' }),
    },
  };
}
