import type { InputReport, TaskReport, WorkerProblem } from '../../api/worker-report.ts';
import type { Stage } from '../../engine/stage.ts';
import type { Progress, TableReach } from '../../engine/time/watermarks.ts';
import type { Note } from '../group/peers.ts';
import type { Outputs } from '../outputs/outputs.ts';
import type { InputCheckpoint } from '../state/records.ts';
import type { TableProgress } from './table-hold.ts';

export type InputNote = Pick<Note, 'watermark' | 'backlog' | 'holds' | 'heldAt' | 'loading'>;

/** What a task reads: its source partitions, or its partition of a shuffle. */
export interface Inputs {
  start(): void;
  /** Pushes some of what has been fetched, and stops early once `outputs` is full. Gives whether it took anything. */
  pump(stage: Stage, outputs: Outputs, now: number): boolean;
  /** In place of `pump` while the task may take no events. Time must go on, since only that closes windows. */
  keepTime(stage: Stage, outputs: Outputs, now: number): boolean;
  /** The progress of each input that brings events, for the task to merge. */
  progress(now: number): readonly Progress[];
  readonly tables: TableProgress;
  /** Whether its events are the rows of a table with no time that has not been read to its end. */
  readonly loading: boolean;
  /** If its events are the rows of a table with a time that is looked up. */
  readonly reach: TableReach | undefined;
  /** What keeps the task from going further. `tableHolds` if a table keeps the watermark below the events' own. */
  waits(tableHolds: boolean): Pick<TaskReport, 'heldBy' | 'awaitedTables'>;
  /** Whether all that is to be read before this cut has been. */
  hasReached(cut: number): boolean;
  /** Rises whenever events are read, which the next commit must cover. */
  readonly reads: number;
  readonly backlog: boolean;
  /** Whether it works through a backlog that is seconds old or large, so that nobody waits for any one result. */
  readonly behind: boolean;
  /** Whether its next commit may come late: it is behind, and no earlier stage is about to wait for it. */
  readonly mayLinger: boolean;
  readonly problem: WorkerProblem | undefined;
  checkpoint(): InputCheckpoint;
  /** What to tell other tasks of each input, in the order of `checkpoint().inputs`. */
  notes(): readonly InputNote[];
  report(): InputReport[];
  close(): void;
}

/** JSON has no infinities. */
export function finiteOrNull(time: number): number | null {
  return Number.isFinite(time) ? time : null;
}
