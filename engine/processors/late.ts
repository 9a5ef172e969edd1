import { Refusal } from '../refusal.ts';
import { Timestamp } from '../values/value.ts';

/** `why` is given the watermark as text, and says what would have kept the event. */
export function lateRefusal(time: number, watermark: number, why: (watermark: string) => string): Refusal {
  const cause = watermark === Infinity ? 'came after the end of the input' : why(new Timestamp(watermark).toString());
  return new Refusal('Late', `its time, ${new Timestamp(time).toString()}, ${cause}`);
}
