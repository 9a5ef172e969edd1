interface Lane {
  running: number;
  readonly waiting: (() => void)[];
}

/** Bounds how many calls run at once against each server, so that a slow one delays only its own callers. */
export class Limiter {
  private readonly width: number;
  private readonly lanes = new Map<string, Lane>();

  constructor(width: number) {
    this.width = width;
  }

  async run<T>(server: string, call: () => Promise<T>): Promise<T> {
    const lane = this.lanes.get(server) ?? { running: 0, waiting: [] };
    this.lanes.set(server, lane);
    if (lane.running < this.width) lane.running += 1;
    else await new Promise<void>((resolve) => lane.waiting.push(resolve));
    try {
      return await call();
    } finally {
      const next = lane.waiting.shift();
      if (next) next();
      else if (--lane.running === 0) this.lanes.delete(server);
    }
  }
}
