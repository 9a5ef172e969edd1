import { backoff } from '../../system/timing.ts';

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 60_000;

/** Gives the time until the key is due again, or nothing if only a change can make it so. */
export type Handler = (key: string) => Promise<number | undefined>;

/**
 * Runs a handler for each key that is added. Repeats merge, no key runs twice at once, a key added during its run
 * runs again, and a failure backs off. Keys never wait for each other: a `Limiter` guards each server instead.
 */
export class WorkQueue {
  private readonly handle: Handler;
  private readonly onFailure: (key: string, error: unknown) => void;
  private readonly due = new Set<string>();
  private readonly running = new Map<string, Promise<void>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly failures = new Map<string, number>();
  private open = false;

  constructor(handle: Handler, onFailure: (key: string, error: unknown) => void) {
    this.handle = handle;
    this.onFailure = onFailure;
  }

  get depth(): number {
    return this.open ? new Set([...this.due, ...this.running.keys()]).size : 0;
  }

  add(key: string): void {
    this.due.add(key);
    this.dispatch(key);
  }

  /** Keys added before this are kept for it. */
  start(): void {
    this.open = true;
    for (const key of this.due) this.dispatch(key);
  }

  /** Starts nothing more, and waits for what is running. */
  async stop(): Promise<void> {
    this.open = false;
    await Promise.all(this.running.values());
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private dispatch(key: string): void {
    if (this.open && !this.running.has(key)) this.running.set(key, this.run(key));
  }

  private async run(key: string): Promise<void> {
    // Changes that arrived in one read from a watch make one run.
    await new Promise(setImmediate);
    this.due.delete(key);
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    const delay = await this.attempt(key);
    this.running.delete(key);
    if (this.due.has(key)) this.dispatch(key);
    else if (delay !== undefined) this.timers.set(key, setTimeout(() => this.add(key), delay).unref());
  }

  private async attempt(key: string): Promise<number | undefined> {
    try {
      const delay = await this.handle(key);
      this.failures.delete(key);
      return delay;
    } catch (error) {
      const failures = (this.failures.get(key) ?? 0) + 1;
      this.failures.set(key, failures);
      this.onFailure(key, error);
      return backoff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
    }
  }
}
