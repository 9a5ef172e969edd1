import { Digest, millisOf } from '../harness/digest.ts';
import type { Events, Query, Row } from './model.ts';

/** The engines write times and decimals each in their own way, and fields in any order. */
function textOf(row: Row): string {
  const plain = (name: string, value: unknown) => {
    if (name === 'start' || name === 'end') return millisOf(value as string | number);
    return name === 'euros' ? Number(value) : value;
  };
  const names = Object.keys(row).sort();
  return JSON.stringify(names.map((name) => [name, plain(name, row[name])]));
}

export function expectedOf(query: Query, events: Events): Digest {
  const digest = new Digest();
  for (const row of query.answer(events)) digest.add(textOf(row));
  return digest;
}

/** Takes a sink's records in order, and keeps what a reader of that query would. */
export class SinkReader {
  private readonly query: Query;
  private readonly digest = new Digest();
  private readonly latest = new Map<string, string>();
  private readonly bidsByBidder = new Map<number, number>();

  constructor(query: Query) {
    this.query = query;
  }

  /** An empty value is a tombstone. */
  add(value: string, key: string): void {
    if (this.query.updatesBy) this.latest.set(key, value);
    else if (this.query.byClock) {
      const { bidder, bids } = JSON.parse(value);
      this.bidsByBidder.set(bidder, (this.bidsByBidder.get(bidder) ?? 0) + bids);
    } else this.digest.add(textOf(JSON.parse(value)));
  }

  finish(): Digest {
    for (const value of this.latest.values()) if (value !== '') this.digest.add(textOf(JSON.parse(value)));
    for (const [bidder, bids] of this.bidsByBidder) this.digest.add(textOf({ bidder, bids }));
    return this.digest;
  }
}
