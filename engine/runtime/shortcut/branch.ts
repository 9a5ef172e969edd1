import { ByteWriter } from '../../bytes/writer.ts';
import type { Operation, Path } from '../../events/chain.ts';
import { FlowEvent, type Target } from '../../events/event.ts';
import type { Origin } from '../../events/origin.ts';
import { compileExpression, type Expression } from '../../expressions/compile.ts';
import { type Field, type InPlaceCode } from '../../expressions/in-place.ts';
import { NO_FIELDS } from '../../expressions/reads.ts';
import type { Variable } from '../../expressions/scope.ts';
import { VARIABLES } from '../../expressions/variables.ts';
import type { FieldTree, InputRecord } from '../../record.ts';
import { Sender } from '../../shuffle/sender.ts';
import { wrapFields } from '../../values/codec.ts';
import { keyIdOf } from '../../values/key-id.ts';
import type { Value } from '../../values/value.ts';
import { Sink } from '../sink.ts';
import { foldCode } from './fold.ts';
import { jsonCode, mapLiteralOf, storedFieldsCode } from './map-code.ts';
import { watchCode } from './watch.ts';

/** What an `output`'s computed fields may cost. It keeps the whole of any later expression far within the real bound. */
const COMPUTED_STEPS = 8192;

/**
 * The code of one branch out of a source. An `output` that is a map literal is never built: its fields stay in their
 * slots, or in variables. What cannot be done in place is left to the compiled expression, on an event that has only
 * the fields which that reads.
 */
export class BranchCode {
  /** Statements that run for every record, and set the variable `passes` to what the first filter gives in place. */
  readonly lead: string;
  readonly passes: string;
  /** Whether that can be false. */
  readonly drops: boolean;
  /** Statements for a record that no other branch takes. Undefined if it must go the plain way. */
  readonly rest: string | undefined;
  private readonly code: InPlaceCode;
  private readonly event: FlowEvent;

  constructor({ operations, target }: Path, code: InPlaceCode, origin: Origin) {
    this.code = code;
    this.event = new FlowEvent(origin);
    this.passes = code.newVariable();
    const watches = operations.slice(
      0,
      [...operations, undefined].findIndex((each) => each?.form?.kind !== 'watch'),
    );
    const later = operations.slice(watches.length);
    const first = later[0]?.form;
    const test = first?.kind === 'filter' ? code.condition(first.expression.syntax) : undefined;
    this.drops = test !== undefined;
    this.lead = `${watches.map((watch) => this.operationCode(watch)).join('\n')} ${this.passes} = ${test};`;
    this.rest = this.restCode(later, target, test && this.passes);
    code.fields = undefined;
  }

  private restCode(operations: readonly Operation[], target: Target, firstTest?: string): string | undefined {
    const last = operations.at(-1)?.form;
    const folds = target instanceof Sender && target.foldsInPlace && last?.kind === 'key';
    const statements = (folds ? operations.slice(0, -1) : operations).map((operation, index) =>
      this.operationCode(operation, index === 0 ? firstTest : undefined),
    );
    const fold = folds ? foldCode(target, last.expression.syntax, this.code) : undefined;
    if (folds && fold === undefined) statements.push(this.operationCode(operations.at(-1)!));
    statements.push(fold ?? this.targetCode(target));
    return statements.includes(undefined) ? undefined : statements.join('\n');
  }

  private operationCode({ form, apply }: Operation, test?: string): string | undefined {
    const { code } = this;
    switch (form?.kind) {
      case undefined:
        return undefined;
      case 'watch':
        return watchCode(form.watch, code);
      case 'filter': {
        const { syntax, reads } = form.expression;
        const holds = `${test ?? code.condition(syntax)} ?? ${this.callCode(apply, reads.event)}`;
        return `if (!(${holds})) { counts.filtered++; break branch; }`;
      }
      case 'key': {
        const key = code.newVariable();
        return `${key} = ${code.value(form.expression.syntax)} ?? null;
          if (${key} === null) ${this.callCode(apply, form.expression.reads.event)};
          else ${code.nameOf(this.event)}.keyId = ${code.nameOf(keyIdOf)}(${key});`;
      }
      case 'recordKey':
        return `${this.callCode(apply, NO_FIELDS)};`;
      case 'output':
        return this.outputCode(form.expression);
    }
  }

  /** From here on, `event` is the map that it gives. */
  private outputCode({ syntax }: Expression): string | undefined {
    const { code } = this;
    const literal = mapLiteralOf(syntax);
    if (literal === undefined) return undefined;
    const copied = literal.entries.map(([, value]) => code.fieldOf(value));
    const statements = copied.flatMap((field) => (typeof field === 'number' ? code.scalarCheck(field) : []));
    const items = literal.entries.flatMap(([, value], index) => (copied[index] === undefined ? [value] : []));
    const list = code.newVariable();
    if (items.length > 0) {
      const options = { variables: Object.keys(VARIABLES) as Variable[], steps: COMPUTED_STEPS };
      const computed = compileExpression(literal.inScope({ kind: 'list', items, column: 1 }), options);
      statements.push(`${list} = ${this.callCode(computed.evaluate, computed.reads.event)};`);
    }
    let taken = 0;
    const fields = literal.entries.map(([name], index): [string, Field] => [
      name,
      copied[index] ?? `${list}[${taken++}]`,
    ]);
    // Through an object, for the order in which one lists its names.
    code.fields = new Map(Object.entries(Object.fromEntries(fields)));
    return statements.join('\n');
  }

  private targetCode(target: Target): string | undefined {
    if (target instanceof Sink) return this.sinkCode(target) ?? this.handOnCode(target);
    if (!(target instanceof Sender) || target.step.seesParent) return undefined;
    return target.folds ? this.handOnCode(target) : this.shuffleCode(target);
  }

  /** For a target that needs the map built. */
  private handOnCode(target: Target): string | undefined {
    return this.code.fields && `${this.callCode((event) => target.accept(event), true)};`;
  }

  private sinkCode({ direct }: Sink): string | undefined {
    const { code } = this;
    if (direct === undefined) return undefined;
    const { key, output, write } = direct;
    const keyCode = key
      ? `${code.value(key.syntax)} ?? ${this.callCode(key.evaluate, key.reads.event)}`
      : `${code.nameOf(this.event)}.key`;
    const project = output ? this.outputCode(output) : '';
    if (project === undefined || code.fields === undefined) return undefined;
    const out = code.nameOf(new ByteWriter());
    return `${project} ${jsonCode(code, out)} ${code.nameOf(write)}(${keyCode}, ${out}, time);`;
  }

  private shuffleCode(sender: Sender): string | undefined {
    const { code, event } = this;
    if (code.fields === undefined) return undefined;
    const [fields, stored] = [new ByteWriter(), new ByteWriter()];
    // Nothing reads the value, so an empty map stands for it.
    const encoded = { value: {}, buffer: stored.buffer, view: stored.view, start: 0, end: 0 };
    event.encoded = encoded;
    const send = (record: InputRecord, time: number): void => {
      wrapFields(stored.reset(), fields);
      if (encoded.view !== stored.view) Object.assign(encoded, { buffer: stored.buffer, view: stored.view });
      encoded.end = stored.length;
      sender.accept(enter(event, record, time, encoded.value));
    };
    return `${storedFieldsCode(code, code.nameOf(fields))} ${code.nameOf(send)}(record, time);`;
  }

  private callCode(run: (event: FlowEvent) => unknown, reads: FieldTree): string {
    const { code } = this;
    const event = `${code.nameOf(enter)}(${code.nameOf(this.event)}, record, time, ${code.event(reads)})`;
    return `${code.nameOf(run)}(${event})`;
  }
}

function enter(event: FlowEvent, record: InputRecord, time: number, value: Value): FlowEvent {
  event.enter(record);
  event.eventTime = time;
  event.event = value;
  return event;
}
