import type { Aggregate } from '../aggregates/aggregate.ts';
import type { Expression } from '../expressions/compile.ts';
import { IN_PLACE_BYTES, InPlaceCode } from '../expressions/in-place.ts';
import { type FieldSlots, Slot, SLOT_END, SLOT_START } from '../field-slots.ts';
import type { CompiledSource, CompiledStep } from '../plan/compiled.ts';
import type { InputRecord } from '../record.ts';
import { Refusal } from '../refusal.ts';
import type { Sender } from '../shuffle/sender.ts';
import { generate } from '../values/accessors.ts';
import { SURELY_SHORT } from '../values/key-id.ts';
import type { StageContext } from './context.ts';

/** Gives the record's event time, or -Infinity if it has none. NaN means that nothing was done, and it must go the plain way. */
export type Shortcut = (record: InputRecord) => number;

/** A step that reads the source, with its sender if the events go straight to a shuffle. */
export interface Reader {
  readonly step: CompiledStep;
  readonly sender: Sender | undefined;
}

const PLAIN_WAY = 'return NaN;';

/**
 * Hot code: one function, written for this flow, that takes the usual record from its slots and builds no event. It
 * drops what the filters reject, and folds what is left if a single step reads the source. Undefined if it could do neither.
 */
export function compileShortcut(
  source: CompiledSource,
  readers: readonly Reader[],
  slots: FieldSlots,
  { counts, now }: StageContext,
): Shortcut | undefined {
  if ((source.table ?? source.flatMap) !== undefined || readers.some(({ step }) => step.flatMap)) return undefined;
  const code = new InPlaceCode(slots);
  const time = timeCode(source, code);
  if (code.hasGaps) return undefined;
  const [{ step, sender }] = readers as [Reader];
  const fold = readers.length === 1 && sender?.foldsInPlace ? foldCode(step, code) : undefined;
  const dropsAll = readers.every((reader) => reader.step.filter !== undefined);
  if (fold === undefined && !dropsAll && source.filter === undefined) return undefined;

  const filters = readers.map((reader) => holds(reader.step.filter, code));
  const body = `
    let passes = ${holds(source.filter, code)};
    if (passes === false) { counts.filtered++; return -Infinity; }
    if (passes !== true) ${PLAIN_WAY}
    ${time}
    if (${filters.map((filter) => `(passes = ${filter}) === false`).join(' && ')}) {
      counts.filtered += ${readers.length};
      return time;
    }
    ${fold === undefined ? PLAIN_WAY : `if (passes !== true) ${PLAIN_WAY} ${fold}`}`;
  const inputsOf = step.columns.aggregates.map(({ simple }, index) => [`inputOf${index}`, simple?.inputOf] as const);
  return generate(
    `return (record) => {
      if (record.valueEnd - record.valueStart > ${IN_PLACE_BYTES} || !slots.fill(record)) ${PLAIN_WAY}
      ${code.declarations}
      try { ${body} } catch (error) {
        if (error instanceof Refusal) ${PLAIN_WAY}
        throw error;
      }
    }`,
    { ...code.names, ...Object.fromEntries(inputsOf), counts, now, readTime: source.readTime, sender, Refusal },
  );
}

function holds(filter: Expression<boolean> | undefined, code: InPlaceCode): string {
  return filter === undefined ? 'true' : code.condition(filter.syntax);
}

function timeCode({ from, time }: CompiledSource, code: InPlaceCode): string {
  if (time.domain === 'Processing') return 'const time = now.clock;';
  const read =
    from === undefined
      ? `const time = record.timestamp ?? -1; if (time < 0) ${PLAIN_WAY}`
      : `const stamp = ${code.value(from.syntax)}; if (stamp === undefined) ${PLAIN_WAY} const time = readTime(stamp);`;
  return `${read} if (!(time - now.clock <= ${time.maxFuture})) ${PLAIN_WAY}`;
}

function foldCode({ key, columns }: CompiledStep, code: InPlaceCode): string | undefined {
  if (key === undefined || columns.aggregates.some(({ simple }) => simple === undefined)) return undefined;
  const inputs = columns.aggregates.map((aggregate, index) => inputCode(aggregate, index, code));
  const slot = code.slotOf(key.syntax);
  const isShort = `words[${slot} + ${SLOT_END}] - words[${slot} + ${SLOT_START}] < ${SURELY_SHORT}`;
  const keyInPlace = `if (words[${slot}] === ${Slot.plainString} && ${isShort}) {
    addend.key.copyText(slots, words[${slot} + ${SLOT_START}], words[${slot} + ${SLOT_END}]);
  } else`;
  const folding = `
    const folder = sender.folderAt(time);
    if (folder === undefined) ${PLAIN_WAY}
    const addend = folder.begin(time, record);
    ${slot === undefined ? '' : keyInPlace} {
      const key = ${code.value(key.syntax)};
      if (Number.isSafeInteger(key)) addend.key.number = key + 0;
      else if (typeof key === 'string' && key.length < ${SURELY_SHORT} && key[0] !== '\\0') addend.key.setId(key);
      else ${PLAIN_WAY}
    }
    const { inputs } = addend;
    let argument;
    ${inputs.join('\n')}
    return folder.finish(addend, record) ? time : NaN;`;
  return code.hasGaps ? undefined : folding;
}

function inputCode({ simple }: Aggregate, index: number, code: InPlaceCode): string {
  const { argument, conditions } = simple!;
  const tests = conditions.map((condition) => `(passes = ${code.condition(condition)}) === true`);
  return `passes = true;
    if (${['true', ...tests].join(' && ')}) {
      argument = ${argument === undefined ? 'true' : code.argument(argument)};
      if (argument === undefined) ${PLAIN_WAY}
      inputs[${index}] = argument === null ? undefined : inputOf${index}(argument);
    } else if (passes === false) inputs[${index}] = undefined;
    else ${PLAIN_WAY}`;
}
