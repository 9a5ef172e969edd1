import type { Inputs } from '../aggregates/columns.ts';
import type { DeadLetters } from '../events/dead-letters.ts';
import type { FlowEvent, Target } from '../events/event.ts';
import { splitByKey, type UpdateTarget } from '../events/updates.ts';
import { checkEvent } from '../plan/check-event.ts';
import { MAIN_PORT } from '../plan/graph.ts';
import type { CompiledStep } from '../plan/compiled.ts';
import { keepsSlices } from '../plan/window.ts';
import { blame, Refusal } from '../refusal.ts';
import { type KeyId, withoutBytesMark } from '../values/key-id.ts';
import { foldableWindow, Folder } from './folder.ts';
import { taskOf, taskOfKey } from './hash.ts';
import { PacketWriter, type Route } from './packet-writer.ts';
import { type PartialResult, refusePartial } from './partial.ts';
import { PACKET_VERSION } from './tags.ts';
import { UpdateFolder } from './update-folder.ts';

/** How many windows one packet may change, where each is stored on its own. */
const WINDOWS_PER_PACKET = 20_000;
/** The same where a window may be large. All of them are in memory until the packet has been committed. */
const LARGE_WINDOWS_PER_PACKET = 32;

/** What a running stage may do for now. The worker changes these. */
export interface Permissions {
  /** Whether events may be folded into partial results before the shuffle, where the plan allows it. */
  fold: boolean;
  /** Whether slices may be stored packed, and decimals shuffled in cells. Not with a table store, or beside the first release. */
  pack: boolean;
  /** Whether a join may hold packets back, which delays its results. See `HeldPackets`. */
  hold: boolean;
  /** Whether the events of a join's other side may leave their records' bytes behind. Only a late one would need those. */
  omitBytes: boolean;
  /** Whether a binary key is told from the text of its base64. State that the first release began does not. */
  markBytes: boolean;
}

/** Stands in for a step whose state lies beyond the shuffle, and sends each event to the task that owns its key. */
export class Sender implements Target, UpdateTarget {
  /** An event behind this may be late, and only a whole one can be dead-lettered with its own bytes. */
  private watermark = -Infinity;
  private readonly route: Route;
  private readonly may: Permissions;
  private readonly deadLetters: DeadLetters;
  private readonly writers: readonly PacketWriter[];
  private readonly folder: Folder | undefined;
  private readonly updateFolder: UpdateFolder | undefined;
  /** A window knows what each row gave it, so only a trigger's condition has a use for the value of one that goes. */
  private readonly sendsOldValues: boolean;
  private readonly scratch: Inputs;
  private readonly leastVersion: number;
  /** What `may.pack` was when the packets at hand were begun. */
  private packs: boolean | undefined;

  constructor(route: Omit<Route, 'maxItems'>, tasks: number, may: Permissions, deadLetters: DeadLetters) {
    const { step, maxBytes } = route;
    const overlap = step.window?.kind === 'fixed' ? step.window.grid.overlap : 1;
    const hasSlices = keepsSlices(step);
    const windows = step.columns.aggregates.every(({ small }) => small) ? WINDOWS_PER_PACKET : LARGE_WINDOWS_PER_PACKET;
    this.route = {
      ...route,
      get maxItems() {
        return hasSlices && may.pack ? Infinity : windows / overlap;
      },
    };
    this.leastVersion = route.version;
    this.may = may;
    this.deadLetters = deadLetters;
    this.writers = Array.from({ length: tasks }, (_, task) => new PacketWriter(task, this.route));
    const window = foldableWindow(step);
    if (step.overUpdates) this.updateFolder = window && new UpdateFolder(window, (events) => this.sendUpdate(events));
    else this.folder = window && new Folder(window, step.columns, maxBytes, (partial) => this.send(partial));
    this.sendsOldValues = !step.overUpdates || (step.trigger.early?.when ?? step.trigger.late.when) !== undefined;
    this.scratch = step.columns.blank();
  }

  get step(): CompiledStep {
    return this.route.step;
  }

  /** If not, `accept` looks at no more of an event's value than its `encoded`. */
  get folds(): boolean {
    return this.folder !== undefined;
  }

  /** Whether folding needs no more of an event than its time, its key and its aggregates' inputs. */
  get foldsInPlace(): boolean {
    const { window } = this.route.step;
    return this.folds && (window?.kind !== 'session' || window.gap !== undefined);
  }

  check(event: FlowEvent): void {
    if (this.route.port === MAIN_PORT) checkEvent(this.route.step, event, this.scratch);
  }

  /** What folds an event of this time, if it may be folded. */
  folderAt(time: number): Folder | undefined {
    const { may } = this;
    if (may.pack !== this.packs) this.chooseFormat();
    return may.fold && time >= this.watermark ? this.folder : undefined;
  }

  accept(event: FlowEvent): void {
    const folder = this.folderAt(event.eventTime);
    if (!this.may.markBytes) event.keyId = withoutBytesMark(event.keyId);
    try {
      if (event.unknown === undefined && folder?.add(event) === true) return;
      this.folder?.flushKey(event.keyId);
      this.writerOf(event.keyId).addEvent(event, this.needsRecord(event));
    } catch (error) {
      this.deadLetters.refuse(blame(error, this.route.step.name), event.origin);
    }
  }

  acceptUpdate(events: readonly FlowEvent[]): void {
    const { updateFolder: folder, may } = this;
    for (const event of events) {
      if (!may.markBytes) event.keyId = withoutBytesMark(event.keyId);
      if (event.removedAt !== undefined && !this.sendsOldValues) event.event = null;
    }
    for (const part of splitByKey(events)) {
      if (folder !== undefined && may.fold && this.isSound(part.at(-1)!) && folder.add(part, this.watermark)) continue;
      folder?.flushRemovedBy(part);
      this.sendUpdate(part);
    }
  }

  /** Nothing more will be folded into a slice that the watermark has passed. */
  moveTo(watermark: number): void {
    if (watermark > this.watermark) this.folder?.flush(watermark);
    this.watermark = watermark;
  }

  flush(): void {
    this.folder?.flush();
    this.updateFolder?.flush();
    for (const writer of this.writers) writer.flush();
  }

  private needsRecord({ eventTime }: FlowEvent): boolean {
    const { port, step } = this.route;
    return port === MAIN_PORT || step.join === undefined || !this.may.omitBytes || eventTime < this.watermark;
  }

  /** The first release would pass over cells that hold decimals, so their packets have a version that it refuses. */
  private chooseFormat(): void {
    const { folder, may, route } = this;
    this.packs = may.pack;
    if (folder === undefined || !route.step.columns.cells.some((cells) => cells?.narrow !== undefined)) return;
    this.flush();
    folder.allowDecimalCells(may.pack);
    route.version = may.pack ? PACKET_VERSION : this.leastVersion;
  }

  private send(partial: PartialResult): void {
    try {
      this.writers[taskOfKey(partial.key, this.writers.length)]!.addPartial(partial);
    } catch (error) {
      refusePartial(error, partial, this.route.step, this.deadLetters);
    }
  }

  /** A row that its step will refuse must get there, for the sake of its dead letter. */
  private isSound(event: FlowEvent): boolean {
    try {
      if (event.removedAt === undefined) this.check(event);
      return event.unknown === undefined;
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }

  /** If it fits in no packet, its new rows are refused. The old ones still go, and need no value for that. */
  private sendUpdate(events: readonly FlowEvent[]): void {
    if (this.tryToSend(events) === undefined) return;
    const removals = events.filter(({ removedAt }) => removedAt !== undefined);
    for (const removal of removals) removal.event = null;
    const refusal = this.tryToSend(events);
    if (refusal === undefined) return;
    const { origin } = events[0]!;
    const noRecord = origin.with(null, null);
    const bare = removals.map((removal) => Object.assign(removal.copy(noRecord), { continued: false }));
    const sent = bare.filter((removal) => this.tryToSend([removal]) === undefined);
    if (sent.length < events.length) this.deadLetters.refuse(blame(refusal, this.route.step.name), origin);
  }

  private tryToSend(events: readonly FlowEvent[]): Refusal | undefined {
    try {
      this.writerOf(events[0]!.keyId).addUpdate(events);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  private writerOf(keyId: KeyId): PacketWriter {
    return this.writers[taskOf(keyId, this.writers.length)]!;
  }
}
