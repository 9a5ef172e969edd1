import type { Bids } from './bids.ts';
import type { Job, JOBS } from './jobs.ts';
import type { Bench } from './measure.ts';

/** What the suites of one run share. */
export interface Session extends Bench {
  readonly jobs: readonly (keyof typeof JOBS)[];
  readonly engines: readonly string[];
  readonly stores: readonly string[];
  readonly rounds: number;
  /** How often an input may be doubled for an engine whose rate is still rising. */
  readonly doublings: number;
  /** The part of a usual size that `--scale` asks for. */
  scaled(this: void, size: number): number;
  /** Written at its first use. */
  input(job: Job): Promise<Bids>;
  /** Shows a figure as soon as it is known, and gives it back. */
  note<T extends object>(this: void, what: string, figures: T): T;
}
