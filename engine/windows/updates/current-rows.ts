import type { Inputs } from '../../aggregates/columns.ts';
import type { FlowEvent } from '../../events/event.ts';
import { freeNameFor } from '../../processors/held-events.ts';
import type { Budget, ProcessorHost } from '../../processors/processor.ts';
import { blame } from '../../refusal.ts';
import type { StateTable } from '../../state/table.ts';
import type { Timers } from '../../state/timers.ts';
import { ValueRow, valueRows } from '../../state/value-row.ts';
import type { KeyId } from '../../values/key-id.ts';
import { TimedWindows } from '../timed.ts';
import type { WindowKind } from '../window-table.ts';
import { late } from '../windows.ts';
import type { Placement } from './placement.ts';
import { type RowInputs, RowTotals, type RowWindow } from './row-totals.ts';

/** A row that is in the key's windows. Its `order` is its time, and its name gives the rest of event order. */
type InputRow = ValueRow<RowInputs>;

/** One key's part of an update. It comes in one packet, so it never outlasts a commit. */
interface Update {
  readonly windows: Map<number, RowWindow>;
  readonly added: InputRow[];
  /** The windows that the old rows left. */
  readonly left: Set<RowWindow>;
}

/**
 * Windows over updates. They remember what each row gave them, and take just that out when it goes. So a row that never
 * came in, because it was refused or late, takes nothing out.
 */
export class CurrentRowWindows extends TimedWindows<RowWindow> {
  private readonly placement: Placement;
  private readonly totals: RowTotals;
  private readonly rows: StateTable<InputRow>;
  /** Marks, at its `order`, a window that has expired and whose rows and members have yet to be deleted. */
  private readonly expired: StateTable<ValueRow<null>>;
  private readonly cleanUps: Timers<ValueRow<null>>;
  private update: Update | undefined;

  constructor(placement: Placement, host: ProcessorHost) {
    const totals = new RowTotals(host);
    const expired = host.state.table(valueRows<null>('expired'));
    super(kindOf(placement, totals, expired), host);
    this.placement = placement;
    this.totals = totals;
    this.rows = host.state.table(valueRows('input'));
    this.expired = expired;
    this.cleanUps = expired.timers({ deadline: () => 0 });
  }

  /** It makes its own dead letters, since the rest of an update applies whatever becomes of one row. */
  override process(event: FlowEvent): void {
    const update = (this.update ??= { windows: new Map(), added: [], left: new Set() });
    try {
      if (event.removedAt === undefined) super.process(event);
      else this.remove(event, event.removedAt, update);
    } catch (error) {
      this.refuse(error, event);
    }
    if (event.continued) return;
    this.update = undefined;
    this.finish(update, event);
  }

  override advance(budget: Budget): boolean {
    return super.advance(budget) && this.cleanUp(budget);
  }

  protected add(event: FlowEvent, inputs: Inputs): void {
    const { keyId, eventTime: time } = event;
    const update = this.update!;
    const { orders, late: isLate } = this.windowsAt(keyId, time, update);
    if (orders.length > 0) {
      const row = new ValueRow(keyId, time, freeNameFor(event, this.rows), this.totals.storable(inputs));
      this.rows.put(row);
      update.added.push(row);
      for (const window of this.change(row, 1, orders, update)) this.placement.touch(window, time);
    }
    if (isLate) throw late(time, this.time);
  }

  private remove({ keyId, eventTime: time, orderText }: FlowEvent, at: number, update: Update): void {
    const { orders, late: isLate } = this.windowsAt(keyId, time, update);
    const row = this.rows.first(keyId, time, orderText);
    if (row?.order === time && row.name.startsWith(orderText)) {
      this.rows.delete(row);
      for (const window of this.change(row, -1, orders, update)) {
        this.placement.touch(window, at);
        update.left.add(window);
      }
    }
    // A global window that has expired has forgotten the row, so nothing is left wrong.
    if (isLate && this.host.step.window?.kind === 'fixed') throw late(time, this.time);
  }

  private windowsAt(keyId: KeyId, time: number, { windows }: Update): ReturnType<Placement['windowsAt']> {
    return this.placement.windowsAt(time, (order) => windows.has(order) || this.table.get(keyId, order) !== undefined);
  }

  private change(row: InputRow, sign: 1 | -1, orders: readonly number[], { windows }: Update): RowWindow[] {
    const change = { sign, time: row.order, place: row.name };
    return orders.map((order) => {
      const window = windows.get(order) ?? this.table.get(row.keyId, order) ?? this.open(row.keyId, order);
      windows.set(order, window);
      this.totals.change(window, row.value, change);
      return window;
    });
  }

  private open(keyId: KeyId, order: number): RowWindow {
    const window = Object.assign(this.placement.open(keyId, order), { totals: this.totals.create() });
    return window.bounded ? this.panes.begin(window) : window;
  }

  /** Only now do the triggers hear of it, as one event in each window. */
  private finish(update: Update, last: FlowEvent): void {
    let windows = [...update.windows.values()].sort((a, b) => a.order - b.order);
    let answers: number[] = [];
    try {
      if (this.panes.asks) {
        answers = windows.map((window) => this.panes.askWith(this.totals.lazyResult(window), window.end, last));
      }
    } catch (error) {
      this.refuse(error, last);
      this.takeBackAdded(update);
      windows = windows.filter((window) => update.left.has(window));
    }
    for (const [index, window] of windows.entries()) this.panes.addUpdate(window, answers[index] ?? 0);
  }

  private takeBackAdded(update: Update): void {
    for (const row of update.added) {
      this.rows.delete(row);
      for (const window of this.change(row, -1, this.windowsAt(row.keyId, row.order, update).orders, update)) {
        if (this.table.rows.get(row.keyId, window.order) !== undefined) this.table.rows.put(window);
      }
    }
  }

  private refuse(error: unknown, { origin }: FlowEvent): void {
    this.host.deadLetters.refuse(blame(error, this.host.step.name), origin);
  }

  /** A window may hold millions of rows, so they go over as many commits as that takes. No event comes in between. */
  private cleanUp(budget: Budget): boolean {
    const { rows, placement } = this;
    const { members } = this.totals;
    for (let mark; (mark = this.cleanUps.due(0)) !== undefined; budget.left--) {
      if (budget.left <= 0) return false;
      const member = members.first(mark.keyId, mark.order);
      const row = member?.order === mark.order ? undefined : rows.first(mark.keyId);
      if (member?.order === mark.order) members.delete(member);
      else if (row !== undefined && placement.endsWith(row.order, mark.order)) rows.delete(row);
      else this.expired.delete(mark);
    }
    return true;
  }
}

function kindOf({ kind }: Placement, totals: RowTotals, expired: StateTable<ValueRow<null>>): WindowKind<RowWindow> {
  return {
    restore: (entry, keyId) => Object.assign(kind.restore(entry, keyId, []), { totals: totals.restore(entry) }),
    describe(window, entry) {
      kind.describe?.(window, entry);
      totals.describe(window.totals, entry);
    },
    aggregates: {
      report: (window) => totals.report(window),
      summarize: (window) => totals.summarize(window),
      release: ({ keyId, order }) => expired.put(new ValueRow(keyId, order, '', null)),
    },
  };
}
