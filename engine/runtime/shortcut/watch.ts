import type { FieldWatch } from '../../events/field-watch.ts';
import { type InPlaceCode, PLAIN_WAY } from '../../expressions/in-place.ts';
import { type FieldSlots, Slot } from '../../field-slots.ts';

/** The shortcut shows a watch nothing, so a record that may have a field which the watch awaits goes the plain way. */
export function watchCode(watch: FieldWatch, code: InPlaceCode): string {
  const mayTell = code.fields === undefined ? ` && ${code.nameOf(mayTellOf(watch, code.slots))}()` : '';
  return `if (!${code.nameOf(watch)}.hasSeenAll${mayTell}) ${PLAIN_WAY}`;
}

function mayTellOf(watch: FieldWatch, slots: FieldSlots): () => boolean {
  let paths: FieldWatch['unseen'] | undefined;
  let awaited: (number | undefined)[] = [];
  const nearestSlot = (path: readonly string[]): number | undefined =>
    path.length === 0 ? undefined : (slots.slotOf(path) ?? nearestSlot(path.slice(0, -1)));
  return () => {
    if (paths !== watch.unseen) awaited = (paths = watch.unseen).map(nearestSlot);
    for (const slot of awaited) if (slot === undefined || slots.words[slot]! < Slot.absent) return true;
    return !watch.sawAny;
  };
}
