import type { Log } from '../../system/log.ts';
import { WatermarkMerge } from '../../engine/time/watermarks.ts';
import type { Cluster } from '../../kafka/cluster.ts';
import { fetchGroupOffsets } from '../../kafka/group.ts';
import { parseNote } from '../group/peers.ts';
import { resultsProgress, topicTag } from '../group/results-watermark.ts';
import { isFault, logFieldsOf } from '../problems.ts';

const ASK_INTERVAL_MS = 1000;
/** A broker logs each denial. */
const DENIED_INTERVAL_MS = 30_000;
const MOST_GROUPS = 256;

/** What another flow's group said of its results. */
export interface WriterStatus {
  /** When the answer came. */
  readonly at: number;
  /** Every result with an earlier time had been committed by then. -Infinity if the group could not be read. */
  readonly watermark: number;
  /** When the watermark of one of its tasks last moved. */
  readonly movedAt: number;
  /** No task speaks of results there: the flow was deleted, or runs on another cluster. */
  readonly gone: boolean;
}

interface Watched {
  status: WriterStatus | undefined;
  nextAt: number;
  failing: boolean;
}

/** Asks how far the flows that write a source topic have come. A header cannot say so once its flow has no more results. */
export class WriterWatch {
  private readonly cluster: Cluster;
  private readonly tag: string;
  private readonly log: Log;
  private readonly groups = new Map<string, Watched>();

  constructor(cluster: Cluster, topic: string, log: Log) {
    this.cluster = cluster;
    this.tag = topicTag(topic);
    this.log = log;
  }

  /** The last answer. It asks again in the background, if that is due. */
  statusOf(group: string): WriterStatus | undefined {
    let watched = this.groups.get(group);
    if (watched === undefined) {
      if (this.groups.size >= MOST_GROUPS) this.groups.delete(this.groups.keys().next().value!);
      this.groups.set(group, (watched = { status: undefined, nextAt: 0, failing: false }));
    }
    if (Date.now() >= watched.nextAt) void this.ask(group, watched);
    return watched.status;
  }

  private async ask(group: string, watched: Watched): Promise<void> {
    watched.nextAt = Infinity;
    try {
      const offsets = await fetchGroupOffsets(this.cluster, group);
      const tasks = resultsProgress(
        offsets.map(({ metadata }) => parseNote(metadata)),
        this.tag,
      );
      const gone = tasks.length === 0;
      const watermark = gone ? -Infinity : new WatermarkMerge(-Infinity, -Infinity, false).update(tasks).watermark;
      watched.status = { at: Date.now(), watermark, movedAt: Math.max(...tasks.map((task) => task.movedAt)), gone };
      watched.nextAt = Date.now() + ASK_INTERVAL_MS;
      watched.failing = false;
    } catch (error) {
      if (!watched.failing && !isFault(error, 'Closed')) {
        const message = 'Cannot ask the flow that writes a source how far it is, so windows wait for its next results';
        this.log.warn(message, { group, ...logFieldsOf(error) });
      }
      watched.status = { at: Date.now(), watermark: -Infinity, movedAt: -Infinity, gone: false };
      watched.nextAt = Date.now() + (isFault(error, 'AccessDenied') ? DENIED_INTERVAL_MS : ASK_INTERVAL_MS);
      watched.failing = true;
    }
  }
}
