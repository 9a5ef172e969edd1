import { MAX_TIMER_MS } from '../system/timing.ts';

/** A sleep that others can cut short. A call with nobody asleep cuts the next sleep short, so none is missed. */
export class Wakeup {
  private woken = false;
  private endSleep: (() => void) | undefined;

  readonly wake = (): void => {
    this.woken = true;
    this.endSleep?.();
  };

  async sleep(ms: number): Promise<void> {
    if (!this.woken) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.endSleep = resolve;
        if (ms !== Infinity) timer = setTimeout(resolve, Math.min(Math.max(0, ms), MAX_TIMER_MS));
      });
      clearTimeout(timer);
      this.endSleep = undefined;
    }
    this.woken = false;
  }
}

/** Runs `work`, and calls `onAbort` if the signal aborts before it ends. */
export async function whileListening<T>(signal: AbortSignal, onAbort: () => void, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  signal.addEventListener('abort', onAbort);
  try {
    return await work();
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** Stops waiting for `promise` when the signal aborts. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  promise.catch(() => undefined);
  return new Promise<T>((resolve, reject) => {
    const cancel = (): void => reject(signal.reason as Error);
    whileListening(signal, cancel, () => promise).then(resolve, reject);
  });
}
