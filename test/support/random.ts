/** A seeded generator (Park and Miller's). */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = (Math.abs(Math.imul(seed, 0x9e3779b1)) % 2_147_483_646) + 1;
  }

  below(bound: number) {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return Math.floor((this.state / 2_147_483_647) * bound);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const left = [...items];
    return items.map(() => left.splice(this.below(left.length), 1)[0]!);
  }

  fork() {
    return new Random(this.below(2 ** 31));
  }
}
