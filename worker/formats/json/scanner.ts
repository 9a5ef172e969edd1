import { LIMITS } from '../../../api/limits.ts';
import { AsciiStrings } from '../../../engine/bytes/ascii-strings.ts';
import { type FieldSlots, Slot, SLOT_END, SLOT_NUMBER, SLOT_START, SLOT_WORDS } from '../../../engine/field-slots.ts';
import type { FieldTree, InputRecord } from '../../../engine/record.ts';
import { generate } from '../../../engine/values/accessors.ts';
import { parseJson } from '../../../engine/values/json.ts';
import { readNumeral } from '../../../engine/values/number.ts';
import { setField, type Value } from '../../../engine/values/value.ts';
import { readWrittenNumeral } from '../../../engine/values/written-number.ts';
import { FRAME_BYTES, isFramed } from '../format.ts';
import { DECODED_RECORD_BYTES } from '../memory.ts';
import { jsonHeapCost, SURELY_FITS } from './memory.ts';
import { SCANNER_WASM } from './scanner-wasm.ts';

/** The little of the global that is used. Its types come only with the browser's. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: { scan: Scan; hadShortNumbers: () => number } };
};
type Scan = (root: number, start: number, end: number, guesses: number) => number;

// scanner.as has the same layouts and numbers.
const FIELD_BYTES = 24;
const GUESS_BYTES = 4096;

// The memory holds a zero, the guesses, the slots, the plan and the text. Only the pages that are touched cost anything.
const GUESSES = 64;
const FIRST_SLOT = (GUESSES + GUESS_BYTES) / 4;
/** A load of 16 bytes may reach past the end of a text or a name. */
const SLACK = 32;
const PAGE_BYTES = 65_536;
/** One copy brings in many records of a batch, and they stay in the processor's nearest cache. */
const LOAD_BYTES = 16 * 1024;

const [OPEN_LIST, OPEN_MAP] = [0x5b, 0x7b];
/** By their first letter. */
const WORDS: ReadonlyMap<number, Value> = new Map([null, true, false].map((word) => [`${word}`.charCodeAt(0), word]));

interface Field {
  readonly name: string;
  readonly parent: Field | undefined;
  readonly isPartial: boolean;
  readonly strings: AsciiStrings;
}

/**
 * Checks all of a JSON object, and builds only the wanted fields, or all of it. It never refuses: whatever it does not accept
 * goes to the plain path, so the two cannot differ on a refusal.
 */
export class Scanner implements FieldSlots {
  readonly buffer: Buffer;
  readonly view: DataView;
  readonly words: Int32Array;
  readonly doubles: Float64Array;
  /** In the order of their slots. The first is the record itself, and each is followed by those inside it. */
  private readonly fields: Field[] = [];
  private readonly keepsDigits: boolean;
  private readonly run: Scan;
  private readonly hadShortNumbers: () => number;
  private readonly assemble: () => Value;
  private readonly planStart: number;
  private readonly textStart: number;
  private readonly mostBytes: number;
  /** The stretch of bytes that is in the memory. */
  private loaded: Buffer | undefined;
  private loadedFrom = 0;
  private loadedTo = 0;
  /** The text within that stretch whose fields are in the slots. */
  private filledFrom = -1;
  private filledTo = -1;

  /** Throws where WebAssembly with SIMD cannot run. */
  constructor(tree: FieldTree, keepsDigits = false) {
    this.keepsDigits = keepsDigits;
    this.mostBytes = tree === true ? Math.min(LIMITS.recordBytes, SURELY_FITS) : LIMITS.recordBytes;
    this.addField('', tree, undefined);
    const planBytes = this.fields.reduce((sum, { name }) => sum + FIELD_BYTES + Buffer.byteLength(name), SLACK);
    this.planStart = 4 * slotAt(this.fields.length);
    this.textStart = this.planStart + planBytes;
    const pages = Math.ceil((this.textStart + LIMITS.recordBytes + SLACK) / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages });
    const module = new WebAssembly.Module(Buffer.from(SCANNER_WASM, 'base64'));
    ({ scan: this.run, hadShortNumbers: this.hadShortNumbers } = new WebAssembly.Instance(module, {
      env: { memory },
    }).exports);
    this.buffer = Buffer.from(memory.buffer);
    this.view = new DataView(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.doubles = new Float64Array(memory.buffer);
    this.assemble = this.builderOf(true);
    this.writePlan();
  }

  /** Undefined for anything but a well-formed object, with no escape in a name that might be wanted, that fits the heap. */
  scan(bytes: Buffer, start: number, end: number): Value | undefined {
    const isFilled = bytes === this.loaded && start === this.filledFrom && end === this.filledTo;
    if (!isFilled && !this.fillFrom(bytes, start, end)) return undefined;
    return end - start <= SURELY_FITS || this.fitsHeap() ? this.assemble() : undefined;
  }

  slotOf(path: readonly string[]): number | undefined {
    let field = this.fields[0];
    for (const name of path) field &&= this.fields.find((each) => each.parent === field && each.name === name);
    return field?.parent && slotAt(this.fields.indexOf(field));
  }

  fill({ buffer, valueStart: start, valueEnd: end }: InputRecord): boolean {
    return start >= 0 && this.fillFrom(buffer, isFramed(buffer, start, end) ? start + FRAME_BYTES : start, end);
  }

  scalar(slot: number): Value | undefined {
    const kind = this.words[slot]!;
    if (kind === Slot.plainString || kind === Slot.string) return this.build(slot);
    if (kind !== Slot.other) return kind === Slot.absent ? null : undefined;
    return WORDS.get(this.buffer[this.words[slot + SLOT_START]!]!);
  }

  /** Each field has a statement of its own, for the reason that accessors.ts gives. */
  builderOf(tree: FieldTree): () => Value {
    const { fields, words, doubles } = this;
    if (!fields[0]!.isPartial) {
      return () => {
        const shift = this.textStart - this.loadedFrom;
        return this.parse(shift + this.filledFrom, shift + this.filledTo);
      };
    }
    const statementsOf = (map: number, wanted: FieldTree): string =>
      fields
        .map(({ name, parent, isPartial }, id) => {
          const below = wanted === true ? true : wanted.get(name);
          if (parent !== fields[map] || below === undefined) return '';
          const [slot, key] = [slotAt(id), JSON.stringify(name)];
          const write = (value: string): string =>
            name in Object.prototype ? `setField(map${map}, ${key}, ${value});` : `map${map}[${key}] = ${value};`;
          const inner = `if (kind === ${Slot.map}) { const map${id} = {}; ${write(`map${id}`)} ${statementsOf(id, below)} } else`;
          const number = `doubles[${(slot + SLOT_NUMBER) / 2}]`;
          const value = `kind === ${Slot.smallInteger} ? ${number} | 0 : kind === ${Slot.number} ? ${number} : build(${slot})`;
          return `kind = words[${slot}]; ${isPartial ? inner : ''} if (kind !== ${Slot.absent}) ${write(value)}`;
        })
        .join('\n');
    const source = `return () => { let kind; const map0 = {}; ${statementsOf(0, tree)} return map0; }`;
    return generate(source, { words, doubles, build: (slot: number) => this.build(slot), setField });
  }

  private fillFrom(bytes: Buffer, start: number, end: number): boolean {
    if (end - start > this.mostBytes) return false;
    if (bytes !== this.loaded || start < this.loadedFrom || end > this.loadedTo) this.load(bytes, start, end);
    const shift = this.textStart - this.loadedFrom;
    const isSound = this.run(this.planStart, shift + start, shift + end, GUESSES) !== 0;
    this.filledFrom = isSound ? start : -1;
    this.filledTo = end;
    return isSound;
  }

  /** For a map or a list that has been checked, which spares the plain path's own two passes over it. */
  private parse(start: number, end: number): Value {
    const text = this.buffer.toString('utf8', start, end);
    return this.hadShortNumbers() ? (JSON.parse(text) as Value) : parseJson(text, this.keepsDigits);
  }

  private fitsHeap(): boolean {
    let cost = 0;
    for (let id = 1; id < this.fields.length; id++) {
      const [kind, start = 0, end = 0] = this.words.subarray(slotAt(id), slotAt(id + 1));
      const isBuilt = kind === Slot.plainString || kind === Slot.string || kind === Slot.other;
      if (isBuilt) cost += jsonHeapCost(this.buffer, start, end, this.keepsDigits);
    }
    return cost <= DECODED_RECORD_BYTES;
  }

  private load(bytes: Buffer, start: number, end: number): void {
    this.loaded = bytes;
    this.loadedFrom = start;
    this.loadedTo = Math.max(end, Math.min(bytes.length, start + LOAD_BYTES));
    bytes.copy(this.buffer, this.textStart, start, this.loadedTo);
  }

  /** For a string, or what the scan left unread. */
  private build(slot: number): Value {
    const { buffer, words } = this;
    const kind = words[slot];
    const start = words[slot + SLOT_START]!;
    const end = words[slot + SLOT_END]!;
    if (kind === Slot.plainString) {
      return this.fields[((slot - FIRST_SLOT) / SLOT_WORDS) | 0]!.strings.read(buffer, start + 1, end - 1);
    }
    if (kind === Slot.string) {
      const text = buffer.toString('utf8', start + 1, end - 1);
      return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
    }
    const first = buffer[start]!;
    if (first === OPEN_MAP || first === OPEN_LIST) return this.parse(start, end);
    if (WORDS.has(first)) return WORDS.get(first)!;
    const text = buffer.toString('latin1', start, end);
    return this.keepsDigits ? readWrittenNumeral(text) : readNumeral(text);
  }

  private addField(name: string, tree: FieldTree, parent: Field | undefined): void {
    const field = { name, parent, isPartial: tree !== true, strings: new AsciiStrings() };
    this.fields.push(field);
    if (tree === true) return;
    // UTF-8 cannot spell a lone surrogate. Only an escaped name can, and that goes to the plain path.
    for (const [child, below] of tree) if (child.isWellFormed()) this.addField(child, below, field);
  }

  private writePlan(): void {
    const { fields, buffer, words } = this;
    const addressOf = (id: number): number => (id < 0 ? 0 : this.planStart + id * FIELD_BYTES);
    const isInside = (field: Field | undefined, outer: Field): boolean =>
      field !== undefined && (field === outer || isInside(field.parent, outer));
    let name = addressOf(fields.length);
    for (const [id, field] of fields.entries()) {
      const length = buffer.write(field.name, name);
      const child = fields.findIndex(({ parent }) => parent === field);
      const innerEnd = field.isPartial ? 4 * slotAt(1 + fields.findLastIndex((each) => isInside(each, field))) : 0;
      const next = fields.findIndex(({ parent }, other) => other > id && parent === field.parent);
      words.set([4 * slotAt(id), name, length, addressOf(child), innerEnd, addressOf(next)], addressOf(id) >> 2);
      name += length;
    }
  }
}

function slotAt(id: number): number {
  return FIRST_SLOT + id * SLOT_WORDS;
}
