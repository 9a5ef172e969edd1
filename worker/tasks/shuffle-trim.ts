import type { Log } from '../../system/log.ts';
import type { FlowContext, TaskPlace } from '../context.ts';
import { logFieldsOf } from '../problems.ts';
import type { InputCheckpoint } from '../state/records.ts';

const TRIM_INTERVAL_MS = 10_000;

/** Deletes what a task has committed from its shuffle partition, which has no retention of its own. */
export class ShuffleTrim {
  private readonly context: FlowContext;
  private readonly place: TaskPlace;
  private readonly log: Log;
  private nextAt = 0;

  constructor(context: FlowContext, place: TaskPlace, log: Log) {
    this.context = context;
    this.place = place;
    this.log = log;
  }

  committed(inputs: InputCheckpoint): void {
    if (Date.now() >= this.nextAt) void this.finish(inputs);
  }

  async finish({ inputs }: InputCheckpoint): Promise<void> {
    const { topic, offset } = inputs[0]!;
    this.nextAt = Date.now() + TRIM_INTERVAL_MS;
    try {
      await this.context.cluster.deleteRecords(topic, this.place.partition, offset);
    } catch (error) {
      this.log.warn('Could not trim the shuffle; the next trim covers it', logFieldsOf(error));
    }
  }
}
