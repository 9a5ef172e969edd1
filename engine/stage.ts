import type { NeverMatched } from '../api/worker-report.ts';
import type { DeadLetter } from './events/dead-letters.ts';
import type { StageLink } from './plan/stages.ts';
import type { StageCounts, WindowSummary } from './processors/processor.ts';
import type { StageTime } from './processors/step-time.ts';
import type { InputRecord, RecordDecoder } from './record.ts';
import type { SlottedChunk } from './runtime/moves/export.ts';
import type { Importer } from './runtime/moves/import.ts';
import type { Inheritance } from './runtime/moves/inherit.ts';
import type { JsonResults, Result, SinkOutput } from './runtime/sink.ts';
import type { Permissions } from './shuffle/sender.ts';
import type { TaskState } from './state/task-state.ts';

export type { DeadLetter, Importer, JsonResults, Result, SlottedChunk, StageCounts, StageTime, WindowSummary };

/** Steps with no shuffle between them. It is synchronous, and has no clock and no I/O of its own. */
export interface Stage {
  /** For a stage that reads a source. Gives the record's highest event time, or NaN if it must not move a watermark. */
  pushRecord(record: InputRecord): number;
  /** For any other: a packet that an earlier stage gave to `StageOutput.packet`. */
  pushPacket(packet: Buffer): void;
  /**
   * Moves time and fires what falls due. After about `budget` results it stops and gives false. It must then be called
   * again, with the same time, before anything is pushed; state may be committed in between.
   */
  advance(time: StageTime, budget: number): boolean;
  /** Hands over everything that is held back for a shuffle. */
  flush(): void;
  /** The worker sets these. */
  readonly may: Omit<Permissions, 'markBytes'>;
  /** Whether every table with no time that the stage looks up has been read to its end. */
  readonly tables: { loaded: boolean };

  /** No later output of this stage has a time below this, late source events and what `flush` holds aside. */
  readonly outputWatermark: number;
  /** The same for one of its shuffles, and for one of its sinks. */
  watermarkOf(link: StageLink): number;
  sinkWatermark(sink: number): number;
  /** The earliest time of a result that it will give even if no event comes, or Infinity. It may err low. */
  readonly earliestOwed: number;
  /** The earliest times at which `advance` has work to do, each Infinity if there is none. */
  nextDeadline(): StageTime;
  /** Whether moving a shuffle's watermark from `from` to `to` may give a result in a later stage. */
  firesDownstream(link: StageLink, from: number, to: number): boolean;

  /** Its rows: they are committed, restored and saved through this. */
  readonly state: TaskState;
  /** The few bytes of state outside the rows, such as each step's watermark. They go in the checkpoint. */
  progress(): Buffer;
  /** Ends a restore, at the last time that `advance` was given and at its `progress`. Nothing fires. */
  finishRestore(time: StageTime, progress: Buffer): void;

  /**
   * All of this task's state, each key's in the slot that is its task among `width`. Rows that are `prePartitioned` go
   * to the slot `task % width`. Call it after a commit that follows a finished `advance`. It changes nothing, and until
   * it ends nothing may be pushed, committed or saved.
   */
  exportState(width: number, task: number): Iterable<SlottedChunk>;
  /**
   * Takes the rows of this task's steps and keys from chunks, and passes over the rest. Give it each chunk once, and one
   * sender's chunks for a slot in order. A commit, a save or a restart may come between two, but `advance` only after
   * the last. It may give output: the current rows, for new readers.
   */
  importer(task: number, from: Inheritance): Importer;

  readonly counts: Readonly<StageCounts>;
  /** It is an estimate where there are very many. */
  openWindows(): number;
  /** Nothing may be pushed or committed while it is read. */
  listWindows(query: WindowQuery): Iterable<WindowSummary>;
  /** The paths, such as `event.user.id`, that the stage's expressions read and that no event has had. */
  fieldsNeverSeen(): string[];
  neverMatched(): NeverMatched[];
  /** Sentences on what it has seen that is probably not meant. They hold no event data. */
  warnings(): string[];
}

export interface WindowQuery {
  readonly step?: string | undefined;
  /** As canonical text. */
  readonly keys?: readonly string[] | undefined;
}

export interface StageOptions {
  /** One for each of the flow's sources. */
  readonly decoders: readonly RecordDecoder[];
  readonly output: StageOutput;
  /** Whether its log is folded into a table store. */
  readonly tableBacked: boolean;
}

export interface StageOutput extends SinkOutput {
  /** For one task of a later stage. Packets stay near 256 KiB, unless one record's events take more. Copy it to keep it. */
  packet(stage: number, task: number, packet: Buffer): void;
  deadLetter(letter: DeadLetter): void;
  /** The largest packet that a stage's shuffle can carry. An event that needs more is refused as `TooLarge`. */
  maxPacketBytes(stage: number): number;
}
