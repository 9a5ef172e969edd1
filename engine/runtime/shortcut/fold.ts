import type { Aggregate } from '../../aggregates/aggregate.ts';
import { type InPlaceCode, PLAIN_WAY } from '../../expressions/in-place.ts';
import type { Syntax } from '../../expressions/syntax.ts';
import { SLOT_END, SLOT_START } from '../../field-slots.ts';
import type { Sender } from '../../shuffle/sender.ts';
import { SURELY_SHORT } from '../../values/key-id.ts';
import { isPlainString } from './map-code.ts';

/** Folds the record under this key, which is not made into a string. Undefined if an aggregate needs the event. */
export function foldCode(sender: Sender, key: Syntax, code: InPlaceCode): string | undefined {
  const { aggregates } = sender.step.columns;
  if (aggregates.some(({ simple }) => simple === undefined)) return undefined;
  const slot = code.fieldOf(key);
  return code.withoutGaps(
    () => `
    const folder = ${code.nameOf(sender)}.folderAt(time);
    if (folder === undefined) ${PLAIN_WAY}
    const addend = folder.begin(time, record);
    ${typeof slot === 'number' ? keyInPlaceCode(slot) : ''} {
      const key = ${code.value(key)};
      if (Number.isSafeInteger(key)) addend.key.number = key + 0;
      else if (typeof key === 'string' && key.length < ${SURELY_SHORT} && key[0] !== '\\0') addend.key.setId(key);
      else ${PLAIN_WAY}
    }
    const { inputs } = addend;
    let argument, holds;
    ${aggregates.map((aggregate, index) => inputCode(aggregate, index, code)).join('\n')}
    if (!folder.finish(addend, record)) ${PLAIN_WAY}`,
  );
}

/** Ends in an `else`, for a key that is not a short plain string. */
function keyInPlaceCode(slot: number): string {
  const [start, end] = [SLOT_START, SLOT_END].map((word) => `words[${slot + word}]`);
  return `if (${isPlainString(slot)} && ${end} - ${start} < ${SURELY_SHORT}) {
    addend.key.copyText(slots, ${start}, ${end});
  } else`;
}

function inputCode({ simple }: Aggregate, index: number, code: InPlaceCode): string {
  const { argument, conditions, inputOf } = simple!;
  const tests = conditions.map((condition) => `(holds = ${code.condition(condition)}) === true`);
  return `holds = true;
    if (${['true', ...tests].join(' && ')}) {
      argument = ${argument === undefined ? 'true' : code.argument(argument)};
      if (argument === undefined) ${PLAIN_WAY}
      inputs[${index}] = argument === null ? undefined : ${code.nameOf(inputOf)}(argument);
    } else if (holds === false) inputs[${index}] = undefined;
    else ${PLAIN_WAY}`;
}
