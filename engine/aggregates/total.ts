import type { Reader } from 'protobufjs/minimal.js';
import { bytesTag, doubleTag, endOfField, varintTag } from '../bytes/wire.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { ExactSum } from '../values/exact-sum.ts';
import { parseDecimal } from '../values/short-decimal.ts';
import { unknownField } from './wire.ts';

const SMALL = varintTag(1);
const WHOLE = doubleTag(2);
const BIG = bytesTag(3);
const FRACTIONS = bytesTag(4);
const DECIMAL = bytesTag(5);
const NOT_FINITE = doubleTag(6);

/** An exact sum that can be stored. */
export class Total extends ExactSum {
  encode(writer: ByteWriter): void {
    if ((this.whole | 0) !== this.whole) writer.uint32(WHOLE).double(this.whole);
    else if (this.whole !== 0) writer.uint32(SMALL).sint32(this.whole);
    if (this.rare === null) return;
    const { big, fractions, decimal, notFinite } = this.rare;
    if (big !== 0n) writer.uint32(BIG).string(big.toString());
    if (fractions !== null) {
      const terms = fractions.terms();
      // An empty packed field means the same as none, and this one must say that there were doubles.
      if (terms.length === 0) terms.push(0);
      writer.uint32(FRACTIONS).uint32(8 * terms.length);
      for (const term of terms) writer.double(term);
    }
    if (decimal !== null) writer.uint32(DECIMAL).string(decimal.toString());
    if (notFinite !== 0) writer.uint32(NOT_FINITE).double(notFinite);
  }

  /** Reads the field of a `TotalState` message whose tag was `found`. */
  decodeField(found: number, reader: Reader): void {
    if (found === SMALL) this.whole = reader.sint32();
    else if (found === WHOLE) this.whole = reader.double();
    else if (found === BIG) this.addRare(BigInt(reader.string()));
    else if (found === DECIMAL) this.addRare(parseDecimal(reader.string()));
    else if (found === NOT_FINITE) this.addRare(reader.double());
    else if (found !== FRACTIONS) throw unknownField(found);
    else {
      const fractions = this.fractions();
      for (const end = endOfField(reader); reader.pos < end;) fractions.add(reader.double());
    }
  }
}
