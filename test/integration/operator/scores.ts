import { consumeJson, produce } from '../../sandbox/index.ts';
import type { Scene } from './scene.ts';

const TEAMS = 12;
const MINUTE = 60_000;
const START = Date.parse('2024-01-01T00:00:00Z');

interface Score {
  readonly team: string;
  readonly score: number;
  readonly time: number;
}

interface Total {
  readonly key: string;
  readonly window: { readonly start: string };
  readonly result: { readonly total: number };
}

/** Feeds the scene's flow a minute of scores at a time, and works its two-minute totals out with none of Mullion's code. */
export class Scores {
  readonly source;
  private readonly scene: Scene;
  private readonly sent: Score[] = [];
  private minutes = 0;

  constructor(scene: Scene) {
    this.scene = scene;
    this.source = { topics: [scene.source], time: { from: 'event.time', idleAfter: '1h' } };
  }

  /** The number of the window that is still open. */
  get openWindow(): number {
    return Math.floor((this.minutes - 1) / 2);
  }

  /** An odd number of minutes in all leaves each team's window half full. */
  async send(minutes: number, topic = this.scene.source): Promise<void> {
    const scores = Array.from({ length: minutes * TEAMS }, (_, index) => ({
      team: `team-${index % TEAMS}`,
      score: this.sent.length + index + 1,
      time: START + (this.minutes + Math.floor(index / TEAMS) + 0.5) * MINUTE,
    }));
    this.minutes += minutes;
    this.sent.push(...scores);
    const lines = scores.map((score) => JSON.stringify(score));
    await produce(this.scene.kafka, topic, lines);
  }

  /** A line for each total of the windows from one number up to another. */
  expected(from = 0, before = this.openWindow): string[] {
    const windowOf = ({ time }: Score): number => Math.floor((time - START) / (2 * MINUTE));
    const wanted = this.sent.filter((score) => windowOf(score) >= from && windowOf(score) < before);
    const startOf = (score: Score): string => new Date(START + windowOf(score) * 2 * MINUTE).toISOString();
    const windows = Map.groupBy(wanted, (score) => `${startOf(score)} ${score.team}`);
    return [...windows]
      .map(([window, scores]) => `${window} ${scores.reduce((sum, { score }) => sum + score, 0)}`)
      .sort();
  }

  /** What the sink holds once it has as many results as the closed windows give. */
  results(sink = this.scene.sink, from = 0): Promise<string[]> {
    const count = this.expected(from).length;
    return this.scene.until(`${count} results`, async () => {
      const totals = await consumeJson<Total>(this.scene.kafka, sink).catch(() => []);
      const lines = totals.map(({ key, window, result }) => `${window.start} ${key} ${result.total}`);
      return lines.length >= count && lines.sort();
    });
  }
}
