import { Refusal } from '../refusal.ts';
import { tooDeep } from '../values/json.ts';
import { isList, isMap, MAX_NESTING, MixedMap, type Value } from '../values/value.ts';

/** A step is about one operator, one item of a list, or eight characters. */
export const MAX_STEPS = 20_000_000;
/** An operator on anything but two plain numbers, which may have to convert them. */
export const SLOW_PATH_STEPS = 20;

export function textSteps(length: number): number {
  return 1 + Math.floor(length / 8);
}

/** Bounds the work of one evaluation. It counts steps and not time, so a replay refuses the same records. */
export class Meter {
  left = MAX_STEPS;

  charge(steps: number): void {
    this.left -= steps;
    if (this.left < 0) throw new Refusal('TooLarge', `the expression costs more than the limit of ${MAX_STEPS} steps`);
  }

  chargeText(length: number): void {
    this.charge(textSteps(length));
  }

  /** Charges for a value written out in full. One that shares its parts can be far larger than its making cost. */
  weigh(value: Value, depth = 0): void {
    if (typeof value === 'string') return this.chargeText(value.length);
    this.charge(1);
    if (typeof value === 'object' && value !== null) this.weighParts(value, depth);
  }

  private weighParts(value: Value, depth: number): void {
    if (isMap(value)) {
      if (depth >= MAX_NESTING) throw tooDeep();
      for (const name in value) {
        this.chargeText(name.length);
        this.weigh(value[name] ?? null, depth + 1);
      }
    } else if (isList(value) || value instanceof MixedMap) {
      if (depth >= MAX_NESTING) throw tooDeep();
      for (const item of isList(value) ? value : [...value.entries].flat()) this.weigh(item, depth + 1);
    } else if (value instanceof Uint8Array) {
      this.chargeText(value.length);
    }
  }
}
