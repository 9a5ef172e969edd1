import { createHash } from 'node:crypto';
import avro from 'avsc';
import { createTopic, uniqueName } from '../../test/sandbox/index.ts';
import { Random } from '../../test/support/random.ts';
import { Answer, digestOf } from './answer.ts';
import { BID_SCHEMA, type Job, type Variant } from './jobs.ts';
import type { Input } from './measure.ts';
import { fillTopic } from './topics.ts';

const START = Date.UTC(2024, 0, 1);
const BIDS_PER_MS = 20;
/** A small input is spread over this much time all the same, so that it has windows to check. */
const SHORTEST_SPAN_MS = 60_000;
/** Each bidder bids about 20 times within 20 s, and is then never seen again. */
const ACTIVE_BIDDERS = 20_000;
/** Where bidders are counted, each auction has this many, so that about two bids in five repeat one. */
const REGULAR_BIDDERS = 16;
const CHANNELS = ['search', 'mobile', 'social', 'partner'];
const NOTES = ['Zürich → Kraków, \\"express\\"', '東京の出品者\\n翌日配送', 'caf\\u00e9 \\\\ cr\\u00e8me 🎉'];
const FILLER =
  'the quick brown fox jumps over the lazy dog while five boxing wizards jump quickly over it again and again';
const AVRO_BID = avro.Type.forSchema(JSON.parse(BID_SCHEMA));

export interface Bid {
  auction: number | string;
  bidder: number;
  /** In cents, where prices are decimals. */
  price: number;
  channel: string;
  url: string;
  time: number;
  extra: string;
}

export interface Bids extends Input {
  readonly job: Job;
}

export function randomBid(random: Random, auction: number, bidder: number, time: number): Bid {
  const from = random.below(32);
  return {
    auction,
    bidder,
    price: 100 + random.below(100_000),
    channel: random.pick(CHANNELS),
    url: `https://auctions.example/item/${auction}?ref=${random.below(1_000_000)}`,
    time,
    extra: FILLER.slice(from, from + 64),
  };
}

/** As plain JSON, about 218 bytes in seven fields. */
export function encodeBid(bid: Bid, variant: Variant): string | Buffer {
  if (variant === 'avro') return AVRO_BID.toBuffer(bid);
  const { bidder, channel, url, time, extra } = bid;
  const auction = variant === 'uuid' ? `"${bid.auction}"` : bid.auction;
  const price = variant === 'decimal' ? (bid.price / 100).toFixed(2) : bid.price;
  const core = `"auction":${auction},"bidder":${bidder},"price":${price}`;
  if (variant !== 'untidy') return `{${core},"channel":"${channel}","url":"${url}","time":${time},"extra":"${extra}"}`;
  const origin = `{"channel":"${channel}","url":"${url}","tags":["${extra.slice(0, 12)}",${bidder % 32},null]}`;
  return `{"origin":${origin},"note":"${NOTES[bid.price % NOTES.length]}","bid":{${core}},"time":${time}}`;
}

function uuidOf(auction: number): string {
  const hex = createHash('md5').update(String(auction)).digest('hex');
  return [hex.slice(0, 8), hex.slice(8, 12), `4${hex.slice(13, 16)}`, `a${hex.slice(17, 20)}`, hex.slice(20)].join('-');
}

/** Fills a new topic, round-robin over its partitions, and works the answer out on the way. */
export async function writeBids(bootstrap: string, job: Job): Promise<Bids> {
  const { events, partitions, auctions, variant } = job;
  const topic = await createTopic(bootstrap, uniqueName('bids'), partitions);
  const bidsPerMs = Math.min(BIDS_PER_MS, events / SHORTEST_SPAN_MS);
  const random = new Random(1);
  const answer = new Answer(job, START + events / bidsPerMs);
  const uuids = new Array<string | undefined>(auctions);
  const record = (index: number) => {
    const auction = variant === 'untidy' && random.below(4) === 0 ? 0 : random.below(auctions);
    const bidder =
      variant === 'distinct'
        ? auction + auctions * random.below(REGULAR_BIDDERS)
        : Math.floor(index / 20) + random.below(ACTIVE_BIDDERS);
    const bid = randomBid(random, auction, bidder, START + Math.floor(index / bidsPerMs));
    if (variant === 'uuid') bid.auction = uuids[auction] ??= uuidOf(auction);
    answer.add(bid);
    return encodeBid(bid, variant);
  };
  const flags = ['-z', variant === 'untidy' ? 'lz4' : 'none'];
  await fillTopic(bootstrap, topic, { records: events, record, partitions, flags });
  const expected = answer.finish();
  const verdict = async (sink: string) => (await digestOf(bootstrap, sink, expected.cutoff)).against(expected);
  return { job, topic, events, leastResults: expected.results, verdict };
}
