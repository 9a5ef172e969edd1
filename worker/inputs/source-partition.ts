import type { InputReport } from '../../api/worker-report.ts';
import type { TimeSettings } from '../../engine/plan.ts';
import type { Stage } from '../../engine/stage.ts';
import type { Progress, TableReach } from '../../engine/time/watermarks.ts';
import type { RecordCursor } from '../../kafka/record-cursor.ts';
import type { Outputs } from '../outputs/outputs.ts';
import { type InputPosition, latestTimeOf } from '../state/records.ts';
import type { Feed } from './feed.ts';
import { finiteOrNull } from './inputs.ts';
import type { WriterHold } from './writer-hold.ts';

/** How often a turn looks at the memory that its state takes. */
const RECORDS_PER_LOOK = 32;

/** What all of a source's partitions go by. */
export interface SourceRules {
  readonly name: string;
  readonly time: TimeSettings;
  readonly stopTime: number;
  /** A table with a time that is only looked up. */
  readonly idlesAtEnd: boolean;
  /** A table with no time, for which a lookup waits. */
  readonly mustLoad: boolean;
}

/** One source partition: its watermark, its idleness and its stop. */
export class SourcePartition {
  readonly feed: Feed;
  /** Infinity once it has reached its stop. */
  watermark: number;
  /** It has events, and is too far ahead of another partition to read them. */
  waiting = false;
  private readonly origin: InputPosition;
  private readonly rules: SourceRules;
  private readonly time: TimeSettings;
  private readonly stopOffset: number;
  private readonly stopTime: number;
  private readonly hold: WriterHold | undefined;
  /** What the watermark would be if no flow that writes the partition held it back. */
  private eventWatermark: number;
  private latestTime: number;
  private movedAt: number;
  private lastEventAt: number;
  /** The highest event time of the last turn. */
  private highest = -Infinity;

  constructor(feed: Feed, origin: InputPosition, rules: SourceRules, hold: WriterHold | undefined) {
    this.feed = feed;
    this.origin = origin;
    this.rules = rules;
    this.time = rules.time;
    this.stopOffset = origin.stopOffset < 0 ? Infinity : origin.stopOffset;
    this.stopTime = rules.stopTime;
    this.watermark = origin.offset >= this.stopOffset ? Infinity : origin.watermark;
    this.hold = hold;
    this.eventWatermark = origin.hold?.eventWatermark ?? origin.watermark;
    this.latestTime = latestTimeOf(origin, rules.time.maxOutOfOrder);
    this.movedAt = this.lastEventAt = Date.now();
  }

  get stopped(): boolean {
    return this.watermark === Infinity;
  }

  /** Records that give no time, such as filtered ones, do not break the silence: they cannot move the watermark. */
  get idle(): boolean {
    if (this.time.domain !== 'Event' || this.waiting || this.hold?.awaitsActiveWriter === true) return false;
    if (this.rules.idlesAtEnd && !this.feed.backlog) return true;
    return this.feed.settled - this.lastEventAt >= this.time.idleAfter;
  }

  /** An idle partition that cannot be read holds it too, since it cannot confirm that it is still idle. */
  get holds(): boolean {
    return !this.stopped && (!this.idle || this.feed.problem !== undefined);
  }

  get backlog(): boolean {
    return !this.stopped && !this.idle && this.feed.backlog;
  }

  /** A feed first settles when it reaches the end that its first fetch found. */
  get loading(): boolean {
    return this.rules.mustLoad && !this.stopped && this.feed.settled === -Infinity;
  }

  get reach(): TableReach {
    const { watermark, feed } = this;
    return this.stopped || feed.backlog
      ? { watermark, settled: Infinity }
      : { watermark: Infinity, settled: feed.settled };
  }

  get position(): InputPosition {
    const { feed, watermark, eventWatermark, latestTime } = this;
    const writers = this.hold?.stored ?? [];
    const hold = writers.length === 0 ? undefined : { eventWatermark, writers };
    return { ...this.origin, offset: feed.position, epoch: feed.epoch, watermark, hold, latestTime };
  }

  progress(now: number): Progress {
    if (this.time.domain === 'Processing') this.raise(now, now);
    return { watermark: this.watermark, movedAt: this.movedAt, idle: this.idle, settled: this.feed.settled };
  }

  read(cursor: RecordCursor, most: number, stage: Stage, outputs: Outputs, now: number): void {
    const { feed, stopOffset, stopTime } = this;
    const ending = this.pushRecords(cursor, most, stage, outputs);
    const { highest } = this;
    if (highest > -Infinity) {
      this.lastEventAt = now;
      this.latestTime = Math.max(this.latestTime, highest);
      this.eventWatermark = Math.max(this.eventWatermark, highest - this.time.maxOutOfOrder);
      this.hold?.noteWrittenAt(Math.min(cursor.timestamp ?? -Infinity, now));
    }
    if (ending === 'fetch') feed.finish();
    this.raise(this.hold?.limit(this.eventWatermark, feed.settled) ?? this.eventWatermark, now);
    if (ending === 'stop' || feed.position >= stopOffset || feed.settled >= stopTime) {
      this.raise(Infinity, now);
      feed.close();
    }
  }

  report(): InputReport {
    const { topic, partition, lag } = this.feed;
    const state = this.stopped ? 'Stopped' : this.waiting ? 'Waiting' : this.idle ? 'Idle' : 'Active';
    const watermark = finiteOrNull(this.watermark);
    const heldBy = this.stopped ? undefined : this.hold?.heldBy;
    const place = { source: this.rules.name, topic, partition, lag: this.stopped ? 0 : lag, gap: this.origin.gap };
    return { ...place, watermark, watermarkSince: this.movedAt, state, heldBy, loading: this.loading || undefined };
  }

  /** Hot code. Gives what came to an end. */
  private pushRecords(cursor: RecordCursor, most: number, stage: Stage, outputs: Outputs): 'fetch' | 'turn' | 'stop' {
    const { feed, stopOffset, stopTime, hold } = this;
    this.highest = -Infinity;
    for (let left = most; cursor.next();) {
      if (cursor.offset >= stopOffset || (stopTime !== Infinity && (cursor.timestamp ?? 0) >= stopTime)) return 'stop';
      if (cursor.refusal === undefined) {
        const eventTime = stage.pushRecord(cursor);
        if (eventTime > this.highest) this.highest = eventTime;
        hold?.noteRecord(cursor, eventTime);
      } else {
        outputs.refuse(cursor, cursor.refusal);
      }
      feed.position = cursor.offset + 1;
      if (--left === 0 || outputs.full || (left % RECORDS_PER_LOOK === 0 && outputs.memory.isOverShare)) return 'turn';
    }
    return 'fetch';
  }

  private raise(watermark: number, now: number): void {
    if (watermark <= this.watermark) return;
    this.watermark = watermark;
    this.movedAt = now;
  }
}
