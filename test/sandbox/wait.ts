import { setTimeout as sleep } from 'node:timers/promises';

export interface WaitOptions {
  timeoutMs?: number;
  intervalMs?: number;
  /** Says why waiting longer is pointless, or nothing while it is not. */
  giveUp?: () => string | undefined;
  /** More to say when the wait fails, such as the end of a log. */
  explain?: () => string | Promise<string>;
}

type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/** Polls until `probe` gives something truthy, and returns that. A probe that throws is tried again. */
export async function waitFor<T>(
  what: string,
  probe: () => T | Promise<T>,
  { timeoutMs = 120_000, intervalMs = 200, giveUp, explain }: WaitOptions = {},
): Promise<Truthy<T>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const value = await probe();
      if (value) return value as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    const reason = giveUp?.() ?? (performance.now() > deadline ? `${timeoutMs / 1000} s passed` : undefined);
    if (reason) {
      const details = [cause instanceof Error ? cause.message : '', (await explain?.()) ?? ''].filter(Boolean);
      throw new Error([`Gave up waiting for ${what}: ${reason}.`, ...details].join('\n'), { cause });
    }
    await sleep(intervalMs);
  }
}
