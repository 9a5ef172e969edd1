import { type Auction, type Bid, type Event, HOT_CHANNELS, type Person, SIDE_ROWS } from './events.ts';

export type Row = Readonly<Record<string, unknown>>;
/** Gives the events again at each call, since they may not fit in memory. */
export type Events = () => Iterable<Event>;

export interface Query {
  answer(events: Events): Iterable<Row>;
  /** The query updates its results, and only the last of each key counts. These fields are the key. */
  readonly updatesBy?: readonly string[];
  /** Its windows go by the clock, so only each bidder's sum over them has one answer. */
  readonly byClock?: boolean;
}

const WINDOW_MS = 10_000;
/** The bound that q3 and q20 get. At the generator's usual rate, no match lies outside it. */
const [JOIN_BEFORE_MS, JOIN_AFTER_MS] = [10_000, 1000];

type TimedBid = Bid & { readonly serial: number; readonly time: number };
type Timed<T> = T & { readonly time: number };

function* bids(events: Events): Generator<TimedBid> {
  for (const event of events())
    if (event.kind === 'bid') yield { ...event.bid, serial: event.serial, time: event.time };
}

function auctions(events: Events): Map<number, Timed<Auction>> {
  const all = new Map<number, Timed<Auction>>();
  for (const event of events())
    if (event.kind === 'auction') all.set(event.auction.id, { ...event.auction, time: event.time });
  return all;
}

function people(events: Events): Map<number, Timed<Person>> {
  const all = new Map<number, Timed<Person>>();
  for (const event of events())
    if (event.kind === 'person') all.set(event.person.id, { ...event.person, time: event.time });
  return all;
}

/** Folds the items of each key, in their order. */
function fold<T, K, S>(
  items: Iterable<T>,
  keyOf: (item: T) => K,
  add: (state: S | undefined, item: T) => S,
): Map<K, S> {
  const states = new Map<K, S>();
  for (const item of items) states.set(keyOf(item), add(states.get(keyOf(item)), item));
  return states;
}

function counts<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, number> {
  return fold(items, keyOf, (count: number | undefined) => (count ?? 0) + 1);
}

/** Each auction that got a bid while it was open, in order of time, with the earliest of its highest. */
function winners(events: Events): { auction: Timed<Auction>; bid: TimedBid }[] {
  const all = auctions(events);
  const isInTime = ({ auction, time }: TimedBid) =>
    all.has(auction) && time >= all.get(auction)!.time && time <= all.get(auction)!.expires;
  const best = fold(
    bids(events).filter(isInTime),
    (bid) => bid.auction,
    (top: TimedBid | undefined, bid) => (top && top.price >= bid.price ? top : bid),
  );
  return [...all.values()].filter(({ id }) => best.has(id)).map((auction) => ({ auction, bid: best.get(auction.id)! }));
}

const isNear = (event: { time: number }, other: { time: number }) =>
  other.time >= event.time - JOIN_BEFORE_MS && other.time <= event.time + JOIN_AFTER_MS;
const windowOf = ({ time }: { time: number }, size = WINDOW_MS) => time - (time % size);
const mean = (values: number[]) => Math.floor(values.reduce((sum, value) => sum + value) / values.length);
const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);
const eurosOf = (price: number) => (price * 908) / 1000;
const bandOf = ({ price }: Bid) => (price < 10_000 ? 'low' : price < 1_000_000 ? 'middle' : 'high');
const withoutSerial = ({ auction, bidder, price, channel, url, time, extra }: TimedBid) => ({
  auction,
  bidder,
  price,
  channel,
  url,
  time,
  extra,
});

function partOfDay(time: number): string {
  const hour = new Date(time).getUTCHours();
  if (hour >= 8 && hour <= 18) return 'day';
  return hour <= 6 || hour >= 20 ? 'night' : 'other';
}

/** The bids, bidders and auctions of a group, in all and in each band of prices. */
class Activity {
  last!: TimedBid;
  private readonly bands = new Map(
    ['all', 'low', 'middle', 'high'].map((band) => [band, { bids: 0, bidders: new Set(), auctions: new Set() }]),
  );

  static add(this: void, activity: Activity | undefined, bid: TimedBid): Activity {
    activity ??= new Activity();
    activity.last = bid;
    for (const band of [activity.bands.get('all')!, activity.bands.get(bandOf(bid))!]) {
      band.bids++;
      band.bidders.add(bid.bidder);
      band.auctions.add(bid.auction);
    }
    return activity;
  }

  get row(): Row {
    const fields = this.bands.entries().flatMap(([name, band]) => [
      [`${name}Bids`, band.bids],
      [`${name}Bidders`, band.bidders.size],
      [`${name}Auctions`, band.auctions.size],
    ]);
    return { day: dayOf(this.last.time), ...Object.fromEntries(fields) };
  }
}

/** What each query must give, worked out with no engine. */
export const QUERIES: Record<string, Query> = {
  q0: {
    answer: (events) =>
      bids(events).map(({ auction, bidder, price, time, extra }) => ({ auction, bidder, price, time, extra })),
  },
  q1: {
    answer: (events) =>
      bids(events).map(({ auction, bidder, price, time, extra }) => ({
        auction,
        bidder,
        euros: eurosOf(price),
        time,
        extra,
      })),
  },
  q2: {
    answer: (events) =>
      bids(events)
        .filter(({ auction }) => auction % 123 === 0)
        .map(({ auction, price }) => ({ auction, price })),
  },
  q3: {
    *answer(events) {
      const sellers = people(events);
      for (const auction of auctions(events).values()) {
        const seller = sellers.get(auction.seller);
        if (auction.category === 10 && seller && ['OR', 'ID', 'CA'].includes(seller.state) && isNear(auction, seller))
          yield { name: seller.name, city: seller.city, state: seller.state, auction: auction.id };
      }
    },
  },
  q4: {
    updatesBy: ['category'],
    answer: (events) =>
      Map.groupBy(winners(events), ({ auction }) => auction.category)
        .entries()
        .map(([category, won]) => ({ category, average: mean(won.map(({ bid }) => bid.price)) })),
  },
  q5: {
    *answer(events) {
      const ends = new Map<number, Map<number, number>>();
      for (const bid of bids(events)) {
        for (let end = windowOf(bid, 2000) + 2000; end <= bid.time + WINDOW_MS; end += 2000) {
          const window = ends.get(end) ?? ends.set(end, new Map()).get(end)!;
          window.set(bid.auction, (window.get(bid.auction) ?? 0) + 1);
        }
      }
      for (const [end, window] of ends) {
        const most = window.values().reduce((a, b) => Math.max(a, b));
        for (const [auction, count] of window) if (count === most) yield { auction, bids: count, end };
      }
    },
  },
  q6: {
    *answer(events) {
      for (const [seller, won] of Map.groupBy(winners(events), ({ auction }) => auction.seller)) {
        const prices = won.map(({ bid }) => bid.price);
        yield* prices.map((_, index) => ({ seller, average: mean(prices.slice(Math.max(0, index - 9), index + 1)) }));
      }
    },
  },
  q7: {
    answer(events) {
      const highest = fold(bids(events), windowOf, (top: number | undefined, { price }) => Math.max(top ?? 0, price));
      return bids(events)
        .filter((bid) => bid.price === highest.get(windowOf(bid)))
        .map(({ auction, bidder, price, time, extra }) => ({ auction, bidder, price, time, extra }));
    },
  },
  q8: {
    answer(events) {
      const sold = counts(auctions(events).values(), (auction) => `${auction.seller} ${windowOf(auction)}`);
      return people(events)
        .values()
        .filter((person) => sold.has(`${person.id} ${windowOf(person)}`))
        .map((person) => ({ person: person.id, name: person.name, start: windowOf(person) }));
    },
  },
  q9: {
    updatesBy: ['id'],
    answer: (events) =>
      winners(events).map(({ auction, bid }) => ({
        ...auction,
        bidder: bid.bidder,
        price: bid.price,
        bidTime: bid.time,
        bidExtra: bid.extra,
      })),
  },
  q11: {
    *answer(events) {
      const open = new Map<number, { bidder: number; bids: number; start: number; end: number }>();
      for (const { bidder, time } of bids(events)) {
        const session = open.get(bidder);
        const goesOn = session !== undefined && time <= session.end;
        if (session && !goesOn) yield session;
        open.set(bidder, {
          bidder,
          bids: goesOn ? session.bids + 1 : 1,
          start: goesOn ? session.start : time,
          end: time + WINDOW_MS,
        });
      }
      yield* open.values();
    },
  },
  q12: {
    byClock: true,
    answer: (events) =>
      counts(bids(events), ({ bidder }) => bidder)
        .entries()
        .map(([bidder, count]) => ({ bidder, bids: count })),
  },
  q13: {
    answer: (events) =>
      bids(events).map(({ auction, bidder, price, time }) => ({
        auction,
        bidder,
        price,
        time,
        label: SIDE_ROWS[auction % 10_000]!.label,
      })),
  },
  q14: {
    answer: (events) =>
      bids(events)
        .filter(({ price }) => eurosOf(price) > 1_000_000 && eurosOf(price) < 50_000_000)
        .map(({ auction, bidder, price, time, extra }) => ({
          auction,
          bidder,
          euros: eurosOf(price),
          partOfDay: partOfDay(time),
          time,
          extra,
          cs: extra.split('c').length - 1,
        })),
  },
  q15: {
    updatesBy: ['day'],
    answer: (events) =>
      fold(bids(events), ({ time }) => dayOf(time), Activity.add)
        .values()
        .map(({ row }) => row),
  },
  q16: {
    updatesBy: ['channel', 'day'],
    answer: (events) =>
      fold(bids(events), ({ channel, time }) => `${channel} ${dayOf(time)}`, Activity.add)
        .values()
        .map(({ row, last }) => ({
          ...row,
          channel: last.channel,
          minute: new Date(last.time).toISOString().slice(11, 16),
        })),
  },
  q17: {
    updatesBy: ['auction', 'day'],
    *answer(events) {
      const slim = bids(events).map((bid) => ({
        auction: bid.auction,
        day: dayOf(bid.time),
        price: bid.price,
        band: bandOf(bid),
      }));
      for (const group of Map.groupBy(slim, ({ auction, day }) => `${auction} ${day}`).values()) {
        const [prices, bands] = [group.map(({ price }) => price), counts(group, ({ band }) => band)];
        yield {
          auction: group[0]!.auction,
          day: group[0]!.day,
          allBids: group.length,
          ...Object.fromEntries(
            (['low', 'middle', 'high'] as const).map((band) => [`${band}Bids`, bands.get(band) ?? 0]),
          ),
          lowest: Math.min(...prices),
          highest: Math.max(...prices),
          average: mean(prices),
          total: prices.reduce((sum, price) => sum + price),
        };
      }
    },
  },
  q18: {
    updatesBy: ['bidder', 'auction'],
    answer: (events) =>
      new Map(bids(events).map((bid) => [`${bid.bidder} ${bid.auction}`, bid])).values().map(withoutSerial),
  },
  q19: {
    updatesBy: ['auction', 'place'],
    answer: (events) =>
      fold(
        bids(events),
        ({ auction }) => auction,
        (top: TimedBid[] | undefined, bid) => [...(top ?? []), bid].sort((a, b) => b.price - a.price).slice(0, 10),
      )
        .values()
        .flatMap((top) => top.map((bid, index) => ({ ...withoutSerial(bid), place: index + 1 }))),
  },
  q20: {
    *answer(events) {
      const all = auctions(events);
      for (const bid of bids(events)) {
        const auction = all.get(bid.auction);
        if (auction?.category !== 10 || !isNear(bid, auction)) continue;
        const { item, description, initialBid, reserve, expires, seller, category } = auction;
        const listing = { item, description, initialBid, reserve, expires, seller, category };
        yield { ...withoutSerial(bid), ...listing, auctionTime: auction.time, auctionExtra: auction.extra };
      }
    },
  },
  q21: {
    *answer(events) {
      for (const { auction, bidder, price, channel, url } of bids(events)) {
        const known = HOT_CHANNELS.indexOf(channel);
        const channelId = known >= 0 ? String(known) : url.split('&channel_id=')[1];
        if (channelId !== undefined) yield { auction, bidder, price, channel, channelId };
      }
    },
  },
  q22: {
    answer: (events) =>
      bids(events).map(({ auction, bidder, price, channel, url }) => {
        const [dir1, dir2, dir3] = url.split('/').slice(3);
        return { auction, bidder, price, channel, dir1, dir2, dir3 };
      }),
  },
};
