const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const TIME_STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14].map((count) => count * DAY),
];
const MONTH_STEPS = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 12_000, 60_000];
const MAX_TICKS = 10;
const MARGIN = 0.05;

export interface Tick {
  readonly at: number;
  readonly label: string;
}

/** Maps a range of values, with a margin on both sides, to pixels. */
export class Scale {
  readonly low: number;
  readonly high: number;
  private readonly from: number;
  private readonly to: number;

  constructor([low, high]: readonly [number, number], from: number, to: number) {
    const margin = (high - low) * MARGIN || 1;
    this.low = low - margin;
    this.high = high + margin;
    this.from = from;
    this.to = to;
  }

  holds(value: number): boolean {
    return value >= this.low && value <= this.high;
  }

  /** A value outside the range goes on its edge. */
  pixel(value: number): number {
    const share = Math.max(0, Math.min(1, (value - this.low) / (this.high - this.low)));
    return this.from + share * (this.to - this.from);
  }
}

export function rangeOf(values: readonly number[]): [number, number] {
  const finite = values.filter(Number.isFinite);
  return finite.length === 0 ? [0, 0] : [Math.min(...finite), Math.max(...finite)];
}

/** The range less its outliers, if they would squeeze everything else into a corner. */
export function usualRange(values: readonly number[]): [number, number] {
  const sorted = values.toSorted((a, b) => a - b);
  const outliers = sorted.length < 10 ? 0 : Math.ceil(sorted.length / 50);
  const [low, high] = rangeOf(sorted.slice(outliers, sorted.length - outliers));
  const reach = 3 * (high - low) || Infinity;
  return rangeOf(sorted.filter((value) => value >= low - reach && value <= high + reach));
}

export function countTicks({ low, high }: Scale): Tick[] {
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10((high - low) / MAX_TICKS)));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => (high - low) / size <= MAX_TICKS);
  return multiples(Math.max(0, low), high, step ?? magnitude).map((at) => ({ at, label: at.toLocaleString('en-US') }));
}

/** Round times in UTC, and a note of what their labels leave out. */
export function timeTicks({ low, high }: Scale): { ticks: Tick[]; note: string } {
  const step = TIME_STEPS.find((size) => (high - low) / size <= (size < SECOND ? 6 : MAX_TICKS));
  const times = step === undefined ? monthStarts(low, high) : multiples(low, high, step);
  const [firstDay = '', lastDay] = [times[0] ?? low, times.at(-1) ?? high].map((time) => iso(time).slice(0, 10));
  const labelled = (from: number, to: number): Tick[] => times.map((at) => ({ at, label: iso(at).slice(from, to) }));
  if (step === undefined) return { ticks: labelled(0, 7), note: 'UTC' };
  if (step >= DAY) return { ticks: labelled(5, 10), note: `UTC, from ${firstDay}` };
  const ticks = labelled(11, step >= MINUTE ? 16 : step >= SECOND ? 19 : 23);
  if (firstDay === lastDay) return { ticks, note: `UTC, ${firstDay}` };
  const dated = ticks.map(({ at, label }) => ({ at, label: at % DAY === 0 ? iso(at).slice(5, 10) : label }));
  return { ticks: dated, note: `UTC, from ${firstDay}` };
}

function multiples(low: number, high: number, step: number): number[] {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step + 0);
}

function monthStarts(low: number, high: number): number[] {
  const monthOf = (time: number): number => dateOf(time).getUTCFullYear() * 12 + dateOf(time).getUTCMonth();
  const [first, last] = [monthOf(low) + 1, monthOf(high)];
  const step = MONTH_STEPS.find((size) => (last - first) / size < MAX_TICKS) ?? last;
  return multiples(first, last, step).map((month) => new Date(0).setUTCFullYear(0, month));
}

function dateOf(time: number): Date {
  return new Date(Math.max(-8e15, Math.min(8e15, time)));
}

function iso(time: number): string {
  return dateOf(time).toISOString();
}
