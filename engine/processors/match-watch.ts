import type { NeverMatched } from '../../api/worker-report.ts';
import { MAIN_PORT, OTHER_PORT, type Port } from '../plan/graph.ts';
import type { StateTable } from '../state/table.ts';
import { ValueRow, valueRows } from '../state/value-row.ts';
import { type KeyId, NULL_KEY, valueOfKey } from '../values/key-id.ts';
import { isList, kindOf, type Value } from '../values/value.ts';
import type { ProcessorHost } from './processor.ts';

const MAX_TYPES = 4;
const MAX_LISTED_ITEMS = 6;

/** The stored value of a task's one `matches` row. */
type Seen = {
  /** The types of the keys, for each port. */
  readonly types: readonly (readonly string[])[];
  /** Whether an event has ended with no match. */
  readonly missed: boolean;
  readonly matched: boolean;
};

/** Notices a lookup or a join that never matches. What it has seen is stored, since a loaded table is not seen again. */
export class MatchWatch {
  private readonly host: ProcessorHost;
  private readonly table: StateTable<ValueRow<Seen>>;
  private copy: Seen | undefined;

  constructor(host: ProcessorHost) {
    this.host = host;
    this.table = host.state.table(valueRows<Seen>('matches'));
  }

  private get seen(): Seen {
    return (this.copy ??= this.table.get(NULL_KEY)?.value ?? { types: [[], []], missed: false, matched: false });
  }

  sawKey(keyId: KeyId, port: Port): void {
    const { seen } = this;
    if (seen.matched) return;
    const type = typeOfKey(valueOfKey(keyId));
    const known = seen.types[port]!;
    if (known.length < MAX_TYPES && !known.includes(type)) {
      this.store({ ...seen, types: seen.types.with(port, [...known, type].sort()) });
    }
  }

  sawMatch(): void {
    if (!this.seen.matched) this.store({ ...this.seen, matched: true });
  }

  sawMiss(): void {
    if (!this.seen.missed && !this.seen.matched) this.store({ ...this.seen, missed: true });
  }

  /** An input that has ended leaves no state. The copy in memory still answers. */
  endMove(): void {
    const row = this.host.time.watermark === Infinity ? this.table.get(NULL_KEY) : undefined;
    if (row === undefined) return;
    this.copy = row.value;
    this.table.delete(row);
  }

  get neverMatched(): NeverMatched | undefined {
    const { types, missed, matched } = this.seen;
    const [own, other] = [types[MAIN_PORT]!, types[OTHER_PORT]!];
    const canMatch = own.some((type) => type !== 'null' && other.includes(type));
    if (matched || own.length === 0 || other.length === 0 || (canMatch && !missed)) return undefined;
    const { name, node, lookup } = this.host.step;
    const kind = lookup ? 'lookup' : 'join';
    const side = (node.spec.lookup ?? node.spec.join)!.with;
    const otherKey = lookup && lookup.side !== 'events' && lookup.key === undefined ? 'table.key' : `${kind}.key`;
    const typesDiffer = !canMatch && [own, other].every((each) => each.join() !== 'null');
    const advice = canMatch
      ? `Check that key and ${otherKey} name the same thing${this.otherSuspects()}.`
      : !typesDiffer
        ? `A null key matches nothing. Check key and ${otherKey}.`
        : `Keys of different types differ, as 1 and "1" do. Convert one in key or ${otherKey}, with string() or int().`;
    const keys = `Its keys are of type ${own.join(' or ')}, and those of "${side}" of type ${other.join(' or ')}.`;
    const message = `The ${kind} of step "${name}" has seen both sides and never matched. ${keys} ${advice}`;
    return { step: name, typesDiffer, message };
  }

  private otherSuspects(): string {
    const { lookup, join } = this.host.step;
    if (join) return `, and that the times are within before and after${join.where ? ', and that where can hold' : ''}`;
    return lookup!.side === 'untimedTable' ? '' : ", and that the other side's times are not after the events'";
  }

  private store(seen: Seen): void {
    const row = this.table.get(NULL_KEY) ?? new ValueRow(NULL_KEY, 0, '', seen);
    row.value = this.copy = seen;
    this.table.put(row);
  }
}

function typeOfKey(key: Value): string {
  return isList(key) && key.length <= MAX_LISTED_ITEMS ? `[${key.map(kindOf).join(', ')}]` : kindOf(key);
}
