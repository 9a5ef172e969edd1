/** Keeps everything until it is full, and from then on an even share, in order. */
export class Sample<Item> {
  private readonly capacity: number;
  private kept: Item[] = [];
  private stride = 1;
  private seen = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  get items(): readonly Item[] {
    return this.kept;
  }

  get offered(): number {
    return this.seen;
  }

  /** `make` is called only for an item that is kept. */
  offer(make: () => Item): void {
    if (this.seen++ % this.stride !== 0) return;
    if (this.kept.push(make()) <= this.capacity) return;
    this.kept = this.kept.filter((_, at) => at % 2 === 0);
    this.stride *= 2;
  }
}
