import { isPlainDecimal } from '../values/decimal.ts';
import { describeKind, isList, kindOf, type Kind, type Value } from '../values/value.ts';

/** A list ranks by its first few items, as in `maxBy(x, [event.score, event.level])`. */
const CHECKED_ITEMS = 8;
/** A number with a currency sign or a unit, such as `$9.50`, `12%` or `3 kg`. */
const AMOUNT = /^(?:-?\p{Sc} ?-?[\d.,]{1,30}|-?\d[\d.,]{0,30}(?: ?[\p{Sc}%]| [A-Za-z]{1,3}))$/u;

/** Looks at the values that an aggregate ranks, for those whose order is seldom the one that was meant. */
export class OrderCheck {
  /** It holds no data of any event, so it is fit for a log. */
  warning: string | undefined;
  private readonly aggregate: string;
  /** The first value that was seen as a whole, then the first at each place of a list. */
  private readonly seen: { readonly kind: Kind; readonly described: string }[] = [];

  constructor(aggregate: string) {
    this.aggregate = aggregate;
  }

  see(value: Value): void {
    if (this.warning !== undefined || (typeof value === 'number' && this.seen[0]?.kind === 'number')) return;
    this.seeAt(0, value);
    if (isList(value)) value.slice(0, CHECKED_ITEMS).forEach((item, index) => this.seeAt(index + 1, item));
  }

  private seeAt(place: number, value: Value): void {
    if (value === null) return;
    const exactKind = kindOf(value);
    const kind = exactKind === 'decimal' ? 'number' : exactKind;
    const first = (this.seen[place] ??= { kind, described: describeKind(value) });
    if (kind !== first.kind) {
      this.warning ??=
        `${this.aggregate} has compared ${first.described} with ${describeKind(value)}, and ranks unlike kinds by ` +
        'kind, not by value. Convert them to one kind, as with double(x), decimal(x) or string(x).';
    } else if (typeof value === 'string' && isPlainDecimal(value)) {
      this.warning ??=
        `${this.aggregate} has met a number in a string, and compares it as text, so "9" is higher than "10". ` +
        'To compare numbers, write double(x) or decimal(x).';
    } else if (typeof value === 'string' && AMOUNT.test(value)) {
      this.warning ??=
        `${this.aggregate} has met an amount with a unit, and compares it as text, so "$9" is higher than "$10". ` +
        'To compare numbers, take the unit off, as in double(x.replace("$", "")).';
    }
  }
}
