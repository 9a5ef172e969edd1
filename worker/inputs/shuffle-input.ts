import type { InputReport, WorkerProblem } from '../../api/worker-report.ts';
import type { InputRecord } from '../../engine/record.ts';
import type { Stage } from '../../engine/stage.ts';
import { NO_PROGRESS, type Progress } from '../../engine/time/watermarks.ts';
import type { FlowContext } from '../context.ts';
import type { Note } from '../group/peers.ts';
import type { Outputs } from '../outputs/outputs.ts';
import { decodeShuffleProgress, type InputCheckpoint } from '../state/records.ts';
import type { Bell } from '../waiting.ts';
import { Feed } from './feed.ts';
import { finiteOrNull, type Inputs } from './inputs.ts';

/** Time comes in band here, so a poll that finds nothing tells nothing and may as well be long. */
const MAX_WAIT_MS = 5000;

/** One partition of a shuffle topic: packets, and the progress of each task that writes them. */
export class ShuffleInput implements Inputs {
  reads = 0;
  private readonly feed: Feed;
  private readonly origin: InputCheckpoint;
  private readonly upstream: Progress[];
  private readonly startedAt = Date.now();

  constructor({ cluster, source, plan }: FlowContext, origin: InputCheckpoint, bell: Bell) {
    const { topic, partition, offset } = origin.inputs[0]!;
    const sourceRecords = (record: InputRecord): InputRecord[] =>
      record.key() === null ? plan.packetRecords(valueOf(record)) : [];
    this.feed = new Feed(cluster, {
      topic,
      partition,
      offset,
      maxWaitMs: () => MAX_WAIT_MS,
      schemas: source.schemas,
      sourceRecords,
      bell,
    });
    this.origin = origin;
    // Until a sender says how many there are, one that has said nothing holds the watermark.
    this.upstream = origin.upstream.length > 0 ? [...origin.upstream] : [NO_PROGRESS];
  }

  get backlog(): boolean {
    return this.feed.backlog;
  }

  get problem(): WorkerProblem | undefined {
    return this.feed.problem;
  }

  start(): void {
    this.feed.start();
  }

  pump(stage: Stage, outputs: Outputs): boolean {
    const { cursor } = this.feed;
    if (cursor === undefined) return false;
    while (cursor.next()) {
      if (cursor.refusal !== undefined) throw cursor.refusal;
      if (cursor.key() === null) {
        stage.pushPacket(valueOf(cursor));
        this.reads++;
      } else {
        const { task, tasks, progress } = decodeShuffleProgress(valueOf(cursor));
        while (this.upstream.length < tasks) this.upstream.push(NO_PROGRESS);
        this.upstream[task] = progress;
      }
      this.feed.position = cursor.offset + 1;
      if (outputs.full) return true;
    }
    this.feed.finish();
    return true;
  }

  progress(): readonly Progress[] {
    return this.upstream;
  }

  checkpoint(): InputCheckpoint {
    const position = { ...this.origin.inputs[0]!, offset: this.feed.position };
    return { ...this.origin, inputs: [position], upstream: [...this.upstream] };
  }

  notes(): Pick<Note, 'watermark' | 'backlog'>[] {
    return [{ watermark: null, backlog: false }];
  }

  report(): InputReport[] {
    const { topic, partition, lag } = this.feed;
    const active = this.upstream.filter((progress) => !progress.idle);
    const slowest = active.toSorted((a, b) => (a.watermark < b.watermark ? -1 : 1))[0];
    const state = slowest === undefined ? 'Idle' : slowest.watermark === Infinity ? 'Stopped' : 'Active';
    const watermarkSince = Math.max(this.startedAt, slowest?.movedAt ?? 0);
    return [{ topic, partition, lag, watermark: finiteOrNull(slowest?.watermark ?? NaN), watermarkSince, state }];
  }

  close(): void {
    this.feed.close();
  }
}

function valueOf({ buffer, valueStart, valueEnd }: InputRecord): Buffer {
  return buffer.subarray(valueStart, valueEnd);
}
