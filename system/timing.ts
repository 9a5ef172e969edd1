import { setTimeout } from 'node:timers/promises';

/** Node fires a longer timer at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(Math.min(ms, MAX_TIMER_MS), undefined, { signal }).catch(() => undefined);
}

/** Up to a fifth less than `ms`, so that timers which started together drift apart. */
export function jitter(ms: number): number {
  return ms * (1 - Math.random() / 5);
}

/** The wait after the given number of failures in a row, counted from 1. */
export function backoff(failures: number, firstMs: number, longestMs: number): number {
  return jitter(Math.min(longestMs, firstMs * 2 ** (failures - 1)));
}
