import type { Chain } from '../../events/chain.ts';
import { eventOfRow, type KeptRow } from '../../events/kept-row.ts';
import { NO_SOURCE, type Origin } from '../../events/origin.ts';
import { renumberSource } from '../../events/renumber-source.ts';
import type { CompiledFlow } from '../../plan/compiled.ts';
import { type CatchUp, catchUpsOf, donorOf, newDirectLookups } from '../../plan/edits/current-rows.ts';
import { isDealtByKey, Succession } from '../../plan/edits/succession.ts';
import { buildGraph, OTHER_PORT, producersOf, type StepNode } from '../../plan/graph.ts';
import { taskOf } from '../../shuffle/hash.ts';
import { entriesOf } from '../../state/chunk.ts';
import { decodeEntry, Kind, type StoredEntry } from '../../state/entry-codec.ts';
import type { Row } from '../../state/row.ts';
import { type KeyId, keyIdOfText } from '../../values/key-id.ts';
import { FixedWindows } from '../../windows/fixed.ts';
import { takeDealtRows } from '../../windows/slices/dealing.ts';
import { TimedWindows } from '../../windows/timed.ts';
import type { StageContext } from '../context.ts';
import type { KeyedStep } from '../keyed-step.ts';
import type { Wiring } from '../wiring.ts';
import type { Inheritance } from './inherit.ts';

/** The tables of `HeldEvents`. */
const HELD_EVENTS = ['event', 'unordered'];
/** Where a lookup keeps its other side. */
const LOOKED_UP = ['row', 'version'];

export type Importer = (chunk: Buffer, sender: { readonly stage: number; readonly task: number }) => void;

/** A step of this stage that takes an old step's rows. */
interface Heir {
  readonly isDealtByKey: boolean;
  takeRow(entry: StoredEntry, keyId: KeyId, bytes: number): void;
  takeSlice?(entry: StoredEntry): void;
}

/** Puts an old generation's rows into one task. It remembers nothing from one chunk to the next. */
export class StateImport {
  private readonly task: number;
  private readonly width: number;
  private readonly context: StageContext;
  private readonly wiring: Wiring;
  private readonly succession: Succession;
  /** By the name of the old step. */
  private readonly heirs = new Map<string, Heir[]>();
  /** The new index of each old source, unless all are the same. */
  private readonly sourceIndexes: readonly (number | undefined)[] | undefined;

  constructor(flow: CompiledFlow, task: number, { before }: Inheritance, wiring: Wiring, context: StageContext) {
    const succession = (this.succession = new Succession(buildGraph(before), flow.graph));
    const indexes = succession.before.sources.map((old) => succession.successorOf(old)?.index);
    this.task = task;
    this.width = flow.shufflePartitions;
    this.context = context;
    this.wiring = wiring;
    this.sourceIndexes = indexes.every((index, old) => index === old) ? undefined : indexes;
    const catchUps = catchUpsOf(succession);
    const lookups = newDirectLookups(succession);
    for (const step of wiring.steps.values()) {
      const { node } = step.plan;
      const former = succession.formerOf(node);
      const donor = lookups.includes(node) ? donorOf(node, succession) : undefined;
      const own = catchUps.filter((each) => each.step === node);
      if (former !== undefined) this.addHeir(former, this.keptStep(step, node, former, own));
      if (donor !== undefined) this.addHeir(donor, this.newLookup(step, node, donor));
    }
  }

  readonly take: Importer = (chunk, sender) => {
    for (const bytes of entriesOf(chunk)) {
      const entry = decodeEntry(bytes);
      for (const heir of this.heirs.get(entry.step) ?? []) {
        if (!heir.isDealtByKey && sender.task !== this.task) continue;
        const keyId = keyIdOfText(entry.key);
        if (entry.table === 'slice') heir.takeSlice?.(entry);
        else if (!heir.isDealtByKey || this.owns(keyId)) heir.takeRow(entry, keyId, bytes.length);
      }
    }
  };

  private owns(keyId: KeyId): boolean {
    return taskOf(keyId, this.width) === this.task;
  }

  private addHeir({ name }: StepNode, heir: Heir): void {
    this.heirs.set(name, [...(this.heirs.get(name) ?? []), heir]);
  }

  private keptStep(step: KeyedStep, node: StepNode, former: StepNode, catchUps: readonly CatchUp[]): Heir {
    const { innermost, plan } = step;
    const byKey = isDealtByKey(node, this.succession.layoutAfter);
    const chainFrom = (from: CatchUp['from']): Chain | undefined => {
      const edges = catchUps.find((each) => each.from === from)?.edges;
      return edges && this.wiring.chainAlong(plan.node, edges);
    };
    const [rows, panes, windows] = [chainFrom('rows'), chainFrom('panes'), chainFrom('windows')];
    // With no old reader left, the last panes are made afresh, since `output` may have changed.
    const remakesPanes = catchUps.some(
      ({ from, readers }) => from === 'windows' && readers.some(({ kind }) => kind === 'step'),
    );
    const source = node.table === undefined ? NO_SOURCE : producersOf(node)[0]!.index;
    return {
      isDealtByKey: byKey,
      takeSlice: (entry) => {
        if (!(innermost instanceof FixedWindows)) throw misfit(former);
        takeDealtRows(entry, plan.columns, innermost.slices, (keyId) => !byKey || this.owns(keyId));
      },
      takeRow: (entry, keyId, bytes) => {
        if (entry.table === 'pane' && (remakesPanes || !plan.replacesPanes)) return;
        const row = this.store(entry, node, bytes);
        const kept = entry.table === 'pane' ? (entry.result as KeptRow) : rows && tableRowOf(entry);
        const readers = rows ?? panes;
        if (kept && readers) readers.runUpdate([eventOfRow(keyId, kept, this.originOf(source, kept))]);
        if (entry.kind === Kind.window && windows && innermost instanceof TimedWindows) {
          innermost.repeatLastPanes(row, windows, remakesPanes);
        }
      },
    };
  }

  private newLookup(step: KeyedStep, node: StepNode, donor: StepNode): Heir {
    const source = producersOf(node, OTHER_PORT)[0]!.index;
    return {
      isDealtByKey: true,
      takeRow: (entry, keyId, bytes) => {
        const kept = donor.table && tableRowOf(entry);
        if (kept) step.accept(eventOfRow(keyId, kept, this.originOf(source, kept)), OTHER_PORT);
        else if (donor.table === undefined && LOOKED_UP.includes(entry.table)) this.store(entry, node, bytes);
      },
    };
  }

  private store(old: StoredEntry, step: StepNode, bytes: number): Row {
    const { sourceIndexes } = this;
    const entry = { ...old, step: step.name };
    const table = this.context.state.tableOf(entry);
    if (table === undefined) throw misfit(step);
    if (sourceIndexes !== undefined && HELD_EVENTS.includes(entry.table)) {
      entry.states = [renumberSource(entry.states[0]!, sourceIndexes)];
    }
    const row = table.format.decode(entry, bytes);
    table.putAsStored(row);
    return row;
  }

  private originOf(source: number, [value]: KeptRow): Origin {
    const origin = this.context.createOrigin();
    origin.source = source;
    origin.moveTo(null, value);
    return origin;
  }
}

/** Null for a row that has been removed, and is kept for its version. */
function tableRowOf({ result }: StoredEntry): KeptRow | null {
  return (result as readonly [KeptRow | null])[0];
}

function misfit({ name }: StepNode): Error {
  return new Error(`The state that was exported for step ${name} does not fit this flow.`);
}
