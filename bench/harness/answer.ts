import type { Bid } from './bids.ts';
import { Digest, millisOf } from './digest.ts';
import type { Job } from './jobs.ts';
import { readTopic } from './topics.ts';

/** Windows this close to the last event are left out: an engine may rightly still hold them. */
const UNSETTLED_MS = 35_000;

type Key = number | string;

interface Totals {
  start: number;
  end: number;
  count: number;
  sum: number;
  max: number;
}

type OpenWindows = Map<Key, Totals & { bidders: Set<number> | undefined }>;

/** The results of the windows that end by a cutoff. */
export class WindowDigest extends Digest {
  readonly cutoff: number;

  constructor(cutoff: number) {
    super();
    this.cutoff = cutoff;
  }

  addWindow(key: Key, { start, end, count, sum, max }: Totals, bidders: number | undefined): void {
    if (end <= this.cutoff) this.add(`${typeof key} ${key} ${start} ${end} ${count} ${sum} ${max} ${bidders}`);
  }
}

/** Works a job's results out from its events, which come in order of time, with no engine. */
export class Answer {
  private readonly digest: WindowDigest;
  private readonly job: Job;
  private readonly windows = new Map<number, OpenWindows>();
  private readonly sessions: OpenWindows = new Map();

  constructor(job: Job, lastTime: number) {
    this.job = job;
    this.digest = new WindowDigest(lastTime - UNSETTLED_MS);
  }

  add(bid: Bid): void {
    const { window, sizeMs, everyMs, variant } = this.job;
    const { time, [this.job.key]: key } = bid;
    if (variant === 'filter' && (bid.channel === 'partner' || !bid.extra.includes('fox'))) return;
    if (window === 'session') {
      const open = this.sessions.get(key);
      if (open !== undefined && time > open.end) this.close(this.sessions, key);
      this.count(this.sessions, bid, time, time + sizeMs);
      return;
    }
    for (let start = time - (time % everyMs); start > time - sizeMs; start -= everyMs) {
      if (!this.windows.has(start)) {
        this.closeWindows(time);
        this.windows.set(start, new Map());
      }
      this.count(this.windows.get(start)!, bid, start, start + sizeMs);
    }
  }

  finish(): WindowDigest {
    this.closeWindows(Infinity);
    for (const key of this.sessions.keys()) this.close(this.sessions, key);
    return this.digest;
  }

  private count(open: OpenWindows, bid: Bid, start: number, end: number): void {
    const key = bid[this.job.key];
    let totals = open.get(key);
    if (totals === undefined) {
      const bidders = this.job.variant === 'distinct' ? new Set<number>() : undefined;
      open.set(key, (totals = { start, end, count: 0, sum: 0, max: 0, bidders }));
    }
    totals.end = end;
    totals.count++;
    totals.sum += bid.price;
    totals.max = Math.max(totals.max, bid.price);
    totals.bidders?.add(bid.bidder);
  }

  private closeWindows(time: number): void {
    for (const [start, open] of this.windows) {
      if (start + this.job.sizeMs > time) continue;
      for (const key of open.keys()) this.close(open, key);
      this.windows.delete(start);
    }
  }

  private close(open: OpenWindows, key: Key): void {
    const totals = open.get(key)!;
    this.digest.addWindow(key, totals, totals.bidders?.size);
    open.delete(key);
  }
}

/** Reads a result of Mullion's, or the flat one that the peers write. */
export function parseResult(text: string): { key: Key; onTime: boolean; bidders: number | undefined } & Totals {
  const { key, window, pane, result, ...flat } = JSON.parse(text);
  const { start, end } = window ?? flat;
  const { count, sum, max, bidders } = result ?? flat;
  const onTime = pane === undefined || pane.timing === 'onTime';
  return { key, onTime, count, bidders, sum: cents(sum), max: cents(max), start: millisOf(start), end: millisOf(end) };
}

/** A decimal comes as a string. One with a third place was not added exactly. */
function cents(amount: number | string): number {
  if (typeof amount !== 'string') return amount;
  return /^\d+(\.\d\d?)?$/.test(amount) ? Math.round(Number(amount) * 100) : NaN;
}

export async function digestOf(bootstrap: string, sink: string, cutoff: number): Promise<WindowDigest> {
  const digest = new WindowDigest(cutoff);
  await readTopic(bootstrap, sink, (text) => {
    const result = parseResult(text);
    // No event is late, so any other pane leaves its window missing.
    if (result.onTime) digest.addWindow(result.key, result, result.bidders);
  });
  return digest;
}
