import { setTimeout as sleep } from 'node:timers/promises';
import { KafkaFault } from './faults.ts';

/** Long enough for a cluster to notice a dead broker and elect new leaders. */
export const PATIENCE_MS = 20_000;

/** How long a topic that the cluster does not list is looked for, in case it is new. */
export const MISSING_TOPIC_MS = 3_000;
const LONGEST_PAUSE_MS = 250;

export interface RetryOptions {
  readonly forMs?: number;
  /** Narrows which transient faults are tried again. */
  readonly when?: (fault: KafkaFault) => boolean;
}

/** Repeats `attempt` while it fails with a transient fault. The first pauses are 1 ms: most such faults are that short. */
export async function retrying<T>(attempt: (again: boolean) => Promise<T>, options: RetryOptions = {}): Promise<T> {
  const { forMs = PATIENCE_MS, when = () => true } = options;
  const started = performance.now();
  for (let tries = 0; ; tries++) {
    try {
      return await attempt(tries > 0);
    } catch (error) {
      if (!(error instanceof KafkaFault) || !error.details.transient || !when(error)) throw error;
      const limit = error.reason === 'TopicMissing' ? Math.min(forMs, MISSING_TOPIC_MS) : forMs;
      if (performance.now() - started >= limit) throw error;
      await sleep(Math.min(Math.floor(1.5 ** tries), LONGEST_PAUSE_MS));
    }
  }
}
