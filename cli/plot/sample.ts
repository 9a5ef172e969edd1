/** Keeps everything until it is full, and from then on an even share, in order. */
export class Sample<Item> {
  readonly #capacity: number;
  #items: Item[] = [];
  #stride = 1;
  #offered = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get items(): readonly Item[] {
    return this.#items;
  }

  get offered(): number {
    return this.#offered;
  }

  /** `make` is called only for an item that is kept. */
  offer(make: () => Item): void {
    if (this.#offered++ % this.#stride !== 0) return;
    if (this.#items.push(make()) <= this.#capacity) return;
    this.#items = this.#items.filter((_, at) => at % 2 === 0);
    this.#stride *= 2;
  }
}
