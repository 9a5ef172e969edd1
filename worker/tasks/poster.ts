import { backoff, pause } from '../../api/timing.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { InputCheckpoint } from '../state/records.ts';

/** A rebalance refuses offsets for a moment. */
const SEND_ATTEMPTS = 12;

/** Tells the other tasks, and lag tools, where a task stands. */
export class Poster {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly inputs: Inputs;

  constructor(context: FlowContext, place: TaskPlace, inputs: Inputs) {
    this.context = context;
    this.place = place;
    this.inputs = inputs;
  }

  post(committed: InputCheckpoint, done: boolean): void {
    const { installation, peers, spec } = this.context;
    const doneAt = done ? spec.source.stopAt : undefined;
    const isFirstTask = this.place.stage === 0 && this.place.partition === 0;
    const notes = this.inputs.notes();
    const counts = spec.source.topics.toSorted().map((topic) => committed.firstPartitions[topic] ?? 0);
    committed.inputs.forEach(({ topic, partition, offset }, index) => {
      const firstPartitions = isFirstTask && index === 0 ? counts : undefined;
      peers.post({ topic, partition, offset, note: { ...notes[index]!, installation, doneAt, firstPartitions } });
    });
  }

  async postAndSend(committed: InputCheckpoint, done: boolean, signal: AbortSignal): Promise<void> {
    this.post(committed, done);
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.context.peers.send();
      } catch (error) {
        if (attempt === SEND_ATTEMPTS || signal.aborted) throw error;
        await pause(backoff(attempt, 25, 2000), signal);
      }
    }
  }

  withdraw(committed: InputCheckpoint): void {
    for (const { topic, partition } of committed.inputs) this.context.peers.withdraw(topic, partition);
  }
}
