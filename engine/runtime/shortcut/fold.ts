import type { Aggregate } from '../../aggregates/aggregate.ts';
import { type InPlaceCode, PLAIN_WAY } from '../../expressions/in-place.ts';
import type { Syntax } from '../../expressions/syntax.ts';
import { Slot, SLOT_END, SLOT_START } from '../../field-slots.ts';
import type { Sender } from '../../shuffle/sender.ts';
import { SURELY_SHORT } from '../../values/key-id.ts';

/** Folds the record under this key, which is not made into a string. Undefined if an aggregate needs the event. */
export function foldCode(sender: Sender, key: Syntax, code: InPlaceCode): string | undefined {
  const { aggregates } = sender.step.columns;
  if (aggregates.some(({ simple }) => simple === undefined)) return undefined;
  const slot = code.fieldOf(key);
  const isShort = `words[${slot} + ${SLOT_END}] - words[${slot} + ${SLOT_START}] < ${SURELY_SHORT}`;
  const keyInPlace = `if (words[${slot}] === ${Slot.plainString} && ${isShort}) {
    addend.key.copyText(slots, words[${slot} + ${SLOT_START}], words[${slot} + ${SLOT_END}]);
  } else`;
  return code.withoutGaps(
    () => `
    const folder = ${code.nameOf(sender)}.folderAt(time);
    if (folder === undefined) ${PLAIN_WAY}
    const addend = folder.begin(time, record);
    ${typeof slot === 'number' ? keyInPlace : ''} {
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
