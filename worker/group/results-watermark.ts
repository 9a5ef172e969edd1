import { crc32 } from 'node:zlib';
import { NO_PROGRESS, type Progress, WatermarkMerge } from '../../engine/time/watermarks.ts';
import type { Note } from './peers.ts';

/** A task's number among those of its flow that write results, and how many they are. */
export interface ResultTask {
  readonly task: number;
  readonly tasks: number;
}

/**
 * How far one task has committed its results. Other flows read it too, so it is a stored format. The times are text,
 * since JSON has no infinities.
 */
export interface ResultsNote extends ResultTask {
  readonly watermark: string;
  readonly movedAt: string;
  readonly settled: string;
  readonly idle: boolean;
}

/** Names a sink topic in a note, which has no room for many whole names. Topics with one tag share a watermark. */
export function topicTag(topic: string): string {
  return crc32(topic).toString(36);
}

export function resultsNote(task: ResultTask, { watermark, movedAt, settled, idle }: Progress): ResultsNote {
  return { ...task, watermark: String(watermark), movedAt: String(movedAt), settled: String(settled), idle };
}

/** The progress of each task that has told of its results to a topic, and one with none if any task has not. */
export function resultsProgress(all: readonly (Note | undefined)[], tag: string): Progress[] {
  const generation = all.reduce((latest, note) => Math.max(latest, note?.generation ?? 0), 0);
  const notes = all.filter((note) => (note?.generation ?? 0) === generation);
  const isByTopic = notes.some((note) => note?.sinks?.[tag]);
  const told = new Map<number, Progress>();
  let tasks = 0;
  for (const note of notes) {
    const results = isByTopic ? note?.sinks?.[tag] : note?.results;
    if (!results) continue;
    const { task, watermark, movedAt, settled, idle } = results;
    told.set(task, { watermark: timeOf(watermark), movedAt: timeOf(movedAt), settled: timeOf(settled), idle });
    tasks = Math.max(tasks, results.tasks);
  }
  const progress = [...told].sort(([a], [b]) => a - b).map(([, each]) => each);
  return told.size < tasks || (tasks === 0 && generation > 0) ? [...progress, NO_PROGRESS] : progress;
}

/** The watermark that all of this flow's tasks have committed their results to one topic up to. */
export class ResultsWatermark {
  private readonly notes: () => readonly (Note | undefined)[];
  private readonly tag: string;
  private readonly merge = new WatermarkMerge(-Infinity, -Infinity, false);
  private current: number | undefined;

  constructor(notes: () => readonly (Note | undefined)[], topic: string) {
    this.notes = notes;
    this.tag = topicTag(topic);
  }

  get value(): number {
    if (this.current !== undefined) return this.current;
    const progress = resultsProgress(this.notes(), this.tag);
    return (this.current = this.merge.update(progress.length > 0 ? progress : [NO_PROGRESS]).watermark);
  }

  /** Call when a note has changed. */
  invalidate(): void {
    this.current = undefined;
  }
}

function timeOf(text: string): number {
  const time = Number(text);
  return Number.isNaN(time) ? -Infinity : time;
}
