import { backoff, pause } from '../../system/timing.ts';
import { type FlowContext, sourceOf, type TaskPlace } from '../context.ts';
import { postedNotes, postedOffsets } from '../group/postings.ts';
import { ResultsNotes } from '../group/results-notes.ts';
import type { Inputs } from '../inputs/inputs.ts';
import type { InputCheckpoint } from '../state/records.ts';
import { stopOf } from '../topology.ts';

/** A rebalance refuses offsets for a moment. */
const SEND_ATTEMPTS = 12;

/** Tells the other tasks, and lag tools, where a task stands. */
export class OffsetPublisher {
  readonly results: ResultsNotes;
  /** Whether the task waits for word from a table, whose tasks then speak. */
  awaitsTable = false;
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly inputs: Inputs;

  constructor(context: FlowContext, place: TaskPlace, inputs: Inputs) {
    this.context = context;
    this.place = place;
    this.inputs = inputs;
    this.results = new ResultsNotes(context, place);
  }

  post(committed: InputCheckpoint, done: boolean): void {
    const { context, place } = this;
    const { installation, peers, spec, plan, names } = context;
    const doneAt = done ? stopOf(spec, plan.stages, place.stage) : undefined;
    const topics = place.partition === 0 ? sourceOf(context, place.stage)?.spec.topics : undefined;
    const ofTask = {
      firstPartitions: topics?.toSorted().map((topic) => committed.firstPartitions[topic] ?? 0),
      awaitsTable: (this.awaitsTable && !done) || undefined,
      ...this.results.notes,
    };
    const notes = postedNotes(context, place, this.inputs.notes());
    postedOffsets(context, place, committed).forEach(({ topic, partition, offset }, index) => {
      const note = {
        ...notes[index]!,
        installation,
        generation: names.generation || undefined,
        doneAt,
        ...(index === 0 && ofTask),
      };
      peers.post({ topic, partition, offset, note });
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
    for (const { topic, partition, offset } of postedOffsets(this.context, this.place, committed))
      this.context.peers.withdraw(topic, partition, offset);
  }
}
