import { digestOf } from './digest.ts';
import { backoff, jitter } from '../system/timing.ts';
import type { Outcome } from './outcome.ts';

const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;

/**
 * Paces the calls to an outside server, since most reconciles have nothing to ask it. A call is repeated when its
 * inputs change, at each resync, and with back-off while it gives a fault.
 */
export class Recheck {
  private readonly resyncMs: number;
  private inputs = '';
  private fault: Outcome | undefined;
  private failures = 0;
  private ranAt = 0;
  private dueAt = Infinity;

  constructor(resyncMs: number) {
    this.resyncMs = resyncMs;
  }

  /** Infinite once the time has passed with no call, as when the reconciler no longer needs one. */
  get dueInMs(): number {
    const ms = this.dueAt - performance.now();
    return ms < -1000 ? Infinity : Math.max(ms + 10, 250);
  }

  /** The last call was for these inputs, and gave no fault. */
  hasPassed(inputs: unknown): boolean {
    return inputs !== undefined && digestOf(inputs) === this.inputs && !this.fault;
  }

  async run(inputs: unknown, call: () => Promise<Outcome | undefined>): Promise<Outcome | undefined> {
    const digest = digestOf(inputs);
    if (digest === this.inputs && performance.now() < this.dueAt) return this.fault;
    this.fault = await call();
    this.failures = this.fault ? (digest === this.inputs ? this.failures : 0) + 1 : 0;
    this.inputs = digest;
    this.ranAt = performance.now();
    const retryMs = backoff(this.failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    this.dueAt = this.ranAt + Math.min(jitter(this.resyncMs), this.fault ? retryMs : Infinity);
    return this.fault;
  }

  /** Brings the next call forward, to `gapMs` after the last. */
  hurry(gapMs: number): void {
    this.dueAt = Math.min(this.dueAt, Math.max(this.ranAt + gapMs, performance.now()));
  }
}
