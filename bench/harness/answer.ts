import type { Job } from './jobs.ts';

/** Windows this close to the last event are left out: an engine may rightly still hold them. */
const UNSETTLED_MS = 35_000;

interface Totals {
  start: number;
  end: number;
  count: number;
  sum: number;
  max: number;
}

/** Stands for a set of results, in any order. */
export class Digest {
  results = 0;
  hash = 0;
  readonly cutoff: number;

  constructor(cutoff: number) {
    this.cutoff = cutoff;
  }

  add(key: number, { start, end, count, sum, max }: Totals): void {
    if (end > this.cutoff) return;
    let hash = 0;
    for (const part of [key, start, end, count, sum, max]) {
      hash = Math.imul(hash ^ (part % 2 ** 32), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    this.results++;
    this.hash = (this.hash + hash) | 0;
  }
}

/** Works a job's results out from its events, which come in order of time, with no engine. */
export class Answer {
  readonly digest: Digest;
  private readonly job: Job;
  private readonly windows = new Map<number, Map<number, Totals>>();
  private readonly sessions = new Map<number, Totals>();

  constructor(job: Job, lastTime: number) {
    this.job = job;
    this.digest = new Digest(lastTime - UNSETTLED_MS);
  }

  add(key: number, time: number, price: number): void {
    const { window, sizeMs, everyMs } = this.job;
    if (window === 'session') {
      const open = this.sessions.get(key);
      if (open !== undefined && time > open.end) this.close(this.sessions, key);
      count(this.sessions, key, time, time + sizeMs, price);
      return;
    }
    for (let start = time - (time % everyMs); start > time - sizeMs; start -= everyMs) {
      if (!this.windows.has(start)) {
        this.closeWindows(time);
        this.windows.set(start, new Map());
      }
      count(this.windows.get(start)!, key, start, start + sizeMs, price);
    }
  }

  finish(): Digest {
    this.closeWindows(Infinity);
    for (const key of this.sessions.keys()) this.close(this.sessions, key);
    return this.digest;
  }

  private closeWindows(time: number): void {
    for (const [start, keys] of this.windows) {
      if (start + this.job.sizeMs > time) continue;
      for (const [key, totals] of keys) this.digest.add(key, totals);
      this.windows.delete(start);
    }
  }

  private close(open: Map<number, Totals>, key: number): void {
    this.digest.add(key, open.get(key)!);
    open.delete(key);
  }
}

function count(open: Map<number, Totals>, key: number, start: number, end: number, price: number): void {
  let totals = open.get(key);
  if (totals === undefined) open.set(key, (totals = { start, end, count: 0, sum: 0, max: 0 }));
  totals.end = end;
  totals.count++;
  totals.sum += price;
  totals.max = Math.max(totals.max, price);
}

/** Reads a result of Mullion's, or the flat one that the peers write. */
export function parseResult(text: string): { key: number; onTime: boolean } & Totals {
  const { key, window, pane, result, ...flat } = JSON.parse(text);
  const { start, end } = window ?? flat;
  const onTime = pane === undefined || pane.timing === 'onTime';
  return { key, onTime, ...(result ?? flat), start: millisOf(start), end: millisOf(end) };
}

/** Flink SQL writes UTC with no zone. */
function millisOf(time: number | string): number {
  return typeof time === 'number' ? time : Date.parse(time.endsWith('Z') ? time : `${time}Z`);
}
