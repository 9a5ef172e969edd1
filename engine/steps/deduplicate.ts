import type { ByteWriter } from '../bytes/writer.ts';
import type { CompiledDeduplicate } from '../plan/compiled.ts';
import { blankEntry, Kind, type StoredEntry, writeEntry } from '../state/entry-codec.ts';
import { Entry, type Journal } from '../state/journal.ts';
import { keyText } from '../values/key.ts';
import { Refusal } from '../refusal.ts';
import { TimerQueue } from '../windows/timers.ts';
import type { Budget, StepTime } from './context.ts';
import { blame } from './dead-letters.ts';
import type { FlowEvent } from './event.ts';
import { textOfKey } from './key.ts';

/** Canonical JSON holds no line break. */
const SEPARATOR = '\n';

/** Says that an event with this key and `by` value has passed. */
class Mark extends Entry {
  timerIndex = -1;
  readonly step: string;
  readonly name: string;
  readonly start: number;

  constructor(step: string, name: string, start: number) {
    super();
    this.step = step;
    this.name = name;
    this.start = start;
  }

  get key(): string {
    return this.name.slice(0, this.name.indexOf(SEPARATOR));
  }

  write(writer: ByteWriter): void {
    const entry = blankEntry(Kind.mark, this.step, this.key);
    entry.start = this.start;
    entry.text = this.name.slice(entry.key.length + 1);
    writeEntry(writer, entry);
  }
}

/** What makes an event the same as another. Throws a `Refusal`. */
export function markName(step: string, { by }: CompiledDeduplicate, event: FlowEvent): string {
  try {
    const value = by.evaluate(event);
    if (value === null) throw new Refusal('Expression', 'it gave null, so a repeat could not be told from a new event');
    return textOfKey(event.keyId) + SEPARATOR + keyText(value);
  } catch (error) {
    throw blame(error, step, 'deduplicate.by');
  }
}

export class Deduplicator {
  private readonly marks = new Map<string, Mark>();
  private readonly expiries = new TimerQueue<Mark>();
  private readonly step: string;
  private readonly plan: CompiledDeduplicate;
  private readonly time: StepTime;
  private readonly journal: Journal;

  constructor(step: string, plan: CompiledDeduplicate, time: StepTime, journal: Journal) {
    this.step = step;
    this.plan = plan;
    this.time = time;
    this.journal = journal;
  }

  get nextExpiry(): number {
    return this.expiries.next;
  }

  /** What to `remember` once the event has been taken, or undefined for a repeat. */
  admit(event: FlowEvent): string | undefined {
    const name = markName(this.step, this.plan, event);
    return this.marks.has(name) ? undefined : name;
  }

  remember(name: string, time: number): void {
    if (time + this.plan.within > this.time.watermark) this.journal.touch(this.insert(name, time));
  }

  expire(budget: Budget): boolean {
    const { expiries, time } = this;
    for (; expiries.isDue(time.watermark); budget.left--) {
      if (budget.left <= 0) return false;
      const mark = expiries.pop();
      this.marks.delete(mark.name);
      this.journal.close(mark);
    }
    return true;
  }

  restore({ key, text, start }: StoredEntry): Entry {
    return this.insert(key + SEPARATOR + text, start ?? 0);
  }

  private insert(name: string, time: number): Mark {
    const mark = new Mark(this.step, name, time);
    this.marks.set(name, mark);
    this.expiries.set(mark, time + this.plan.within);
    return mark;
  }
}
