import { Random } from '../../test/support/random.ts';

/** Half a minute before q14's day time begins. */
const START = Date.UTC(2024, 0, 1, 7, 59, 30);
const EVENTS_PER_MS = 10;
/** Each round has one person, three auctions and 46 bids. The auctions are spaced out, so that no two have one time. */
const ROUND = 50;
const AUCTION_PLACES = [10, 20, 30];
const FIRST_ID = 1000;
/** The hot auction, seller and bidder change with every so many ids. */
const HOT_SPAN = 100;
/** An event may name a person or an auction that is this many ids from existing. */
const LEAD = 10;
const ACTIVE_PEOPLE = 1000;
const ACTIVE_AUCTIONS = 100;
/** On average, an auction stays open until `ACTIVE_AUCTIONS` more have opened. */
const LONGEST_AUCTION_MS = (2 * ACTIVE_AUCTIONS * ROUND) / AUCTION_PLACES.length / EVENTS_PER_MS;
const CHANNELS = 10_000;
const STATES = ['AZ', 'CA', 'ID', 'OR', 'WA', 'WY'];
const CITIES = ['Tucson', 'Fresno', 'Nampa', 'Salem', 'Tacoma', 'Casper', 'Eugene', 'Oakland', 'Spokane', 'Mesa'];

export const HOT_CHANNELS = ['Apple', 'Google', 'Facebook', 'Baidu'];
export const PARTITIONS = 4;

export interface Person {
  readonly id: number;
  readonly name: string;
  readonly email: string;
  readonly card: string;
  readonly city: string;
  readonly state: string;
  readonly extra: string;
}

export interface Auction {
  readonly id: number;
  readonly item: string;
  readonly description: string;
  readonly initialBid: number;
  readonly reserve: number;
  readonly expires: number;
  readonly seller: number;
  readonly category: number;
  readonly extra: string;
}

export interface Bid {
  readonly auction: number;
  readonly bidder: number;
  readonly price: number;
  readonly channel: string;
  readonly url: string;
  readonly extra: string;
}

/** `serial` counts the events. It breaks ties in time, so that each query has one answer. */
export type Event = { readonly serial: number; readonly time: number } & (
  | { readonly kind: 'person'; readonly person: Person }
  | { readonly kind: 'auction'; readonly auction: Auction }
  | { readonly kind: 'bid'; readonly bid: Bid }
  | { readonly kind: 'end' }
);

/** The table of q13. */
export const SIDE_ROWS = Array.from({ length: 10_000 }, (_, id) => ({ id, label: `label-${(id * 7919) % 10_007}` }));

class Market {
  private readonly random = new Random(4);
  private readonly letters = Array.from({ length: 65_536 }, () => String.fromCharCode(97 + this.random.below(26))).join(
    '',
  );
  private readonly hotChannels = HOT_CHANNELS.map((channel) => ({ channel, url: this.url() }));
  private readonly channels = Array.from({ length: CHANNELS }, (_, n) => ({
    channel: `channel-${n}`,
    url: this.url() + (n % 10 === 0 ? '' : `&channel_id=${this.random.below(2 ** 31)}`),
  }));
  private people = 0;
  private auctions = 0;

  person(): Person {
    const { random } = this;
    return {
      id: FIRST_ID + this.people++,
      name: `${this.text(5)} ${this.text(6)}`,
      email: `${this.text(7)}@${this.text(5)}.example`,
      card: [0, 1, 2, 3].map(() => 1000 + random.below(9000)).join(' '),
      city: random.pick(CITIES),
      state: random.pick(STATES),
      extra: this.text(135),
    };
  }

  auction(time: number): Auction {
    const { random } = this;
    const initialBid = this.price();
    return {
      id: FIRST_ID + this.auctions++,
      item: this.text(12),
      description: this.text(50),
      initialBid,
      reserve: initialBid + this.price(),
      expires: time + 1 + random.below(LONGEST_AUCTION_MS),
      seller: random.below(4) > 0 ? hot(this.people) : this.recent(this.people, ACTIVE_PEOPLE),
      category: 10 + random.below(5),
      extra: this.text(390),
    };
  }

  bid(): Bid {
    const { random } = this;
    const { channel, url } = random.pick(random.below(2) > 0 ? this.hotChannels : this.channels);
    return {
      auction: random.below(2) > 0 ? hot(this.auctions) : this.recent(this.auctions, ACTIVE_AUCTIONS),
      bidder: random.below(4) > 0 ? hot(this.people) + 1 : this.recent(this.people, ACTIVE_PEOPLE),
      price: this.price(),
      channel,
      url,
      extra: this.text(68),
    };
  }

  private recent(count: number, active: number): number {
    const oldest = Math.max(0, count - active);
    return FIRST_ID + oldest + this.random.below(count - oldest + LEAD);
  }

  /** Each power of ten from 100 to 100 million is as likely as the next. */
  private price(): number {
    return Math.round(10 ** (2 + this.random.below(6_000_000) / 1_000_000));
  }

  private url(): string {
    return `https://market.example/${this.text(5)}/${this.text(4)}/${this.text(5)}/item.htm?query=1`;
  }

  /** About this long, give or take a fifth. */
  private text(length: number): string {
    const from = this.random.below(this.letters.length - 2 * length);
    return this.letters.slice(from, from + Math.round(length * 0.8) + this.random.below(length * 0.4));
  }
}

function hot(count: number): number {
  const latest = Math.max(0, count - 1);
  return FIRST_ID + latest - (latest % HOT_SPAN);
}

/**
 * The same events at every call, in order of time. The last of each partition is an `end` a minute later, which no query
 * reads. It closes the windows.
 */
export function* generate(count: number, eventsPerMs = EVENTS_PER_MS): Generator<Event, void> {
  const market = new Market();
  for (let serial = 0; serial < count; serial++) {
    const [place, time] = [serial % ROUND, START + Math.floor(serial / eventsPerMs)];
    if (serial >= count - PARTITIONS) yield { kind: 'end', serial, time: time + 60_000 };
    else if (place === 0) yield { kind: 'person', serial, time, person: market.person() };
    else if (AUCTION_PLACES.includes(place)) yield { kind: 'auction', serial, time, auction: market.auction(time) };
    else yield { kind: 'bid', serial, time, bid: market.bid() };
  }
}
