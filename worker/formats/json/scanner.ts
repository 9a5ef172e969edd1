import { LIMITS } from '../../../api/limits.ts';
import { AsciiStrings } from '../../../engine/bytes/ascii-strings.ts';
import type { FieldTree } from '../../../engine/record.ts';
import { generate } from '../../../engine/values/accessors.ts';
import { parseJson } from '../../../engine/values/json.ts';
import { readNumeral } from '../../../engine/values/number.ts';
import { setField, type Value } from '../../../engine/values/value.ts';
import { readWrittenNumeral } from '../../../engine/values/written-number.ts';
import { DECODED_RECORD_BYTES } from '../memory.ts';
import { jsonHeapCost, SURELY_FITS } from './memory.ts';
import { SCANNER_WASM } from './scanner-wasm.ts';

/** The little of the global that is used. Its types come only with the browser's. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: { scan: Scan; hadShortNumbers: () => number } };
};
type Scan = (root: number, start: number, end: number, tapeStart: number, tapeLimit: number) => number;

// scanner.as has the same layouts and numbers.
const FIELD_BYTES = 24;
const ENTRY_BYTES = 24;
const [SMALL_INTEGER, NUMBER, ASCII, STRING, MAP] = [0, 1, 2, 3, 4];

// The memory holds a zero, the tape, the text and the plan. Only the pages that are touched cost anything.
const TAPE = 8;
const TEXT = TAPE + 4096 * ENTRY_BYTES;
/** A load of 16 bytes may reach past the end of a text or a name. */
const SLACK = 32;
const PLAN = TEXT + LIMITS.recordBytes + SLACK;
const PAGE_BYTES = 65_536;
/** One copy brings in many records of a batch, and they stay in the processor's nearest cache. */
const LOAD_BYTES = 16 * 1024;

interface Field {
  readonly name: string;
  readonly parent: Field | undefined;
  readonly isPartial: boolean;
  readonly strings: AsciiStrings;
}

/** Makes the record of the tape's entries. */
type Assemble = (tapeEnd: number) => Value;

/**
 * Checks all of a JSON object, and builds only the wanted fields, or all of it. It never refuses: whatever it does not accept
 * goes to the plain path, so the two cannot differ on a refusal.
 */
export class Scanner {
  /** By id. The first is the record itself. */
  private readonly fields: Field[] = [];
  private readonly keepsDigits: boolean;
  private readonly run: Scan;
  private readonly hadShortNumbers: () => number;
  private readonly assemble: Assemble;
  private readonly memory: Buffer;
  private readonly words: Int32Array;
  /** The stretch of bytes that is in the memory. */
  private loaded: Buffer | undefined;
  private loadedFrom = 0;
  private loadedTo = 0;

  /** Throws where WebAssembly with SIMD cannot run. */
  constructor(tree: FieldTree, keepsDigits = false) {
    this.keepsDigits = keepsDigits;
    this.addField('', tree, undefined);
    const planBytes = this.fields.reduce((sum, { name }) => sum + FIELD_BYTES + Buffer.byteLength(name), SLACK);
    const memory = new WebAssembly.Memory({ initial: Math.ceil((PLAN + planBytes) / PAGE_BYTES) });
    const module = new WebAssembly.Module(Buffer.from(SCANNER_WASM, 'base64'));
    ({ scan: this.run, hadShortNumbers: this.hadShortNumbers } = new WebAssembly.Instance(module, {
      env: { memory },
    }).exports);
    this.memory = Buffer.from(memory.buffer);
    this.words = new Int32Array(memory.buffer);
    this.assemble = this.generateAssemble(new Float64Array(memory.buffer));
    this.writePlan();
  }

  /** Undefined for anything but a well-formed object, with no escape in a name that might be wanted, that fits the heap. */
  scan(bytes: Buffer, start: number, end: number): Value | undefined {
    const { isPartial } = this.fields[0]!;
    if (end - start > (isPartial ? LIMITS.recordBytes : Math.min(LIMITS.recordBytes, SURELY_FITS))) return undefined;
    if (bytes !== this.loaded || start < this.loadedFrom || end > this.loadedTo) this.load(bytes, start, end);
    const shift = TEXT - this.loadedFrom;
    const tapeEnd = this.run(PLAN, shift + start, shift + end, TAPE, TEXT);
    if (tapeEnd === 0 || (end - start > SURELY_FITS && !this.fitsHeap(tapeEnd))) return undefined;
    return isPartial ? this.assemble(tapeEnd) : this.parse(shift + start, shift + end);
  }

  /** For a map or a list that has been checked, which spares the plain path's own two passes over it. */
  private parse(start: number, end: number): Value {
    const text = this.memory.toString('utf8', start, end);
    return this.hadShortNumbers() ? (JSON.parse(text) as Value) : parseJson(text, this.keepsDigits);
  }

  /** Each field has a case of its own, for the reason that accessors.ts gives. A map's own fields come after it on the tape. */
  private generateAssemble(doubles: Float64Array): Assemble {
    const { fields, words } = this;
    const cases = fields.slice(1).map(({ name, parent, isPartial }, index) => {
      const [map, key] = [`map${fields.indexOf(parent!)}`, JSON.stringify(name)];
      const write = name in Object.prototype ? `setField(${map}, ${key}, value)` : `${map}[${key}] = value`;
      return `case ${index + 1}: ${write}; ${isPartial ? `map${index + 1} = value;` : ''} break;`;
    });
    const maps = fields.flatMap(({ isPartial }, id) => (isPartial && id > 0 ? `let map${id};` : []));
    const source = `return (tapeEnd) => {
      const map0 = {};
      ${maps.join(' ')}
      for (let at = ${TAPE / 4}; at < tapeEnd >> 2; at += ${ENTRY_BYTES / 4}) {
        const kind = words[at + 1];
        const value =
          kind === ${SMALL_INTEGER} ? words[at + 2] :
          kind === ${NUMBER} ? doubles[(at >> 1) + 2] : build(words[at], kind, words[at + 2], words[at + 3]);
        switch (words[at]) { ${cases.join('\n')} }
      }
      return map0;
    }`;
    const build = (id: number, kind: number, start: number, end: number): Value =>
      this.build(fields[id]!, kind, start, end);
    return generate(source, { words, doubles, build, setField });
  }

  private fitsHeap(tapeEnd: number): boolean {
    let cost = 0;
    for (let entry = TAPE; entry < tapeEnd; entry += ENTRY_BYTES) {
      const [, kind, start = 0, end = 0] = this.words.subarray(entry >> 2, (entry >> 2) + 4);
      const isBuilt = kind !== SMALL_INTEGER && kind !== NUMBER && kind !== MAP;
      if (isBuilt) cost += jsonHeapCost(this.memory, start, end, this.keepsDigits);
    }
    return cost <= DECODED_RECORD_BYTES;
  }

  private load(bytes: Buffer, start: number, end: number): void {
    this.loaded = bytes;
    this.loadedFrom = start;
    this.loadedTo = Math.max(end, Math.min(bytes.length, start + LOAD_BYTES));
    bytes.copy(this.memory, TEXT, start, this.loadedTo);
  }

  private build(field: Field, kind: number, start: number, end: number): Value {
    const { memory } = this;
    if (kind === ASCII) return field.strings.read(memory, start + 1, end - 1);
    if (kind === MAP) return {};
    if (kind === STRING) {
      const text = memory.toString('utf8', start + 1, end - 1);
      return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
    }
    const first = String.fromCharCode(memory[start]!);
    if (first === 'n') return null;
    if (first === 't' || first === 'f') return first === 't';
    if (first === '{' || first === '[') return this.parse(start, end);
    const text = memory.toString('latin1', start, end);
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
    const { fields, memory, words } = this;
    const addressOf = (id: number): number => (id < 0 ? 0 : PLAN + id * FIELD_BYTES);
    let name = addressOf(fields.length);
    for (const [id, field] of fields.entries()) {
      const length = memory.write(field.name, name);
      const child = fields.findIndex(({ parent }) => parent === field);
      const next = fields.findIndex(({ parent }, other) => other > id && parent === field.parent);
      words.set([id, name, length, addressOf(child), Number(field.isPartial), addressOf(next)], addressOf(id) >> 2);
      name += length;
    }
  }
}
