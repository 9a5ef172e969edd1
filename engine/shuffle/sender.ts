import type { CompiledStep } from '../plan/compiled.ts';
import type { StageOutput } from '../stage.ts';
import type { Inputs } from '../state/columns.ts';
import { blame, type DeadLetters } from '../steps/dead-letters.ts';
import type { FlowEvent, Target } from '../steps/event.ts';
import type { KeyId } from '../steps/key.ts';
import { checkEvent } from '../steps/keyed-step.ts';
import { foldableWindow, Folder } from './folder.ts';
import { taskOf } from './hash.ts';
import { PacketWriter } from './packet-writer.ts';
import { type PartialResult, refusePartial } from './partial.ts';

/** Stands in for a step whose state lies beyond the shuffle, and sends each event to the task that owns its key. */
export class Sender implements Target {
  mayFold = true;
  /** An event behind this may be late, and only a whole one can be dead-lettered with its own bytes. */
  watermark = -Infinity;
  private readonly step: CompiledStep;
  private readonly deadLetters: DeadLetters;
  private readonly writers: readonly PacketWriter[];
  private readonly folder: Folder | undefined;
  private readonly scratch: Inputs;

  constructor(step: CompiledStep, tasks: number, output: StageOutput, deadLetters: DeadLetters) {
    this.step = step;
    this.deadLetters = deadLetters;
    this.writers = Array.from({ length: tasks }, (_, task) => new PacketWriter(task, step, output));
    const window = foldableWindow(step);
    this.folder = window && new Folder(window, step.columns, output.maxPacketBytes, (partial) => this.send(partial));
    this.scratch = step.columns.blank();
  }

  check(event: FlowEvent): void {
    checkEvent(this.step, event, this.scratch);
  }

  accept(event: FlowEvent): void {
    const { folder } = this;
    try {
      if (folder !== undefined && this.mayFold && event.eventTime >= this.watermark && folder.add(event)) return;
      folder?.flushKey(event.keyId);
      this.writerOf(event.keyId).addEvent(event);
    } catch (error) {
      this.deadLetters.refuse(blame(error, this.step.name), event.origin);
    }
  }

  flush(): void {
    this.folder?.flush();
    for (const writer of this.writers) writer.flush();
  }

  private send(partial: PartialResult): void {
    try {
      this.writerOf(partial.keyId).addPartial(partial);
    } catch (error) {
      refusePartial(error, partial, this.step, this.deadLetters);
    }
  }

  private writerOf(keyId: KeyId): PacketWriter {
    return this.writers[taskOf(keyId, this.writers.length)]!;
  }
}
