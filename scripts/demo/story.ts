import { Feed } from '../../test/sandbox/feed.ts';
import { consumeJson, createTopic, produce, waitFor } from '../../test/sandbox/index.ts';
import { asLines, CREDIT, expectedLines, readAirports, readFlights, type DailyResult } from './flights.ts';
import type { Narrator } from './narrator.ts';

const PARTITIONS = 4;
const EVENTS_PER_SECOND = 200;

/** Where the demo's flow runs: in pods, or in plain processes. */
export interface Venue {
  /** The broker, from this machine. */
  bootstrap: string;
  /** Starts two workers. */
  start(): Promise<void>;
  /** Kills one without warning, and waits until there are two again. */
  killWorker(): Promise<void>;
  /** Sets the `stopAt` of the flights, and waits until the flow has completed and no worker is left. */
  stopAt(time: string): Promise<void>;
}

/** Streams flights through the flow, with a worker killed on the way, and returns what came out and what should have. */
export async function tellStory(venue: Venue, narrator: Narrator): Promise<{ got: string[]; expected: string[] }> {
  const { bootstrap } = venue;
  const [flights, airports] = [readFlights(), readAirports()];
  const results = (): Promise<DailyResult[]> => consumeJson(bootstrap, 'daily-departures');
  const resultsAbove = (count: number): Promise<DailyResult[]> =>
    waitFor('results', () => results().then((all) => all.length > count && all), {
      intervalMs: 500,
      timeoutMs: 240_000,
    });

  await createTopic(bootstrap, 'flights', PARTITIONS);
  await narrator.step(`Write a table of ${airports.length} airports, for the flow to look up`, async () => {
    const rows = airports.map((airport) => JSON.stringify(airport));
    await createTopic(bootstrap, 'airports', 1);
    await produce(bootstrap, 'airports', rows);
    narrator.show(rows[0]!);
  });
  await venue.start();

  const feed = new Feed({ bootstrap, topic: 'flights', partitions: PARTITIONS }, flights, EVENTS_PER_SECOND);
  try {
    await narrator.step(`Stream ${flights.length} real flights into ${PARTITIONS} partitions`, async () => {
      narrator.show(`Data: ${CREDIT}.\n${JSON.stringify(flights[0])}\n\nThe first results, read by kcat:`);
      const first = (await resultsAbove(100)).sort((a, b) => b.result.flights - a.result.flights).slice(0, 3);
      narrator.show(first.map((result) => JSON.stringify(result)).join('\n'));
    });
    await narrator.step('Kill a worker while events flow', async () => {
      narrator.show(`${feed.sent.length} flights are in, and ${(await results()).length} results are out.`);
      await venue.killWorker();
    });
    await feed.finish();
  } finally {
    await feed.stop();
  }

  await narrator.step('Send the rest, then set stopAt so that the last windows fire', () =>
    venue.stopAt(new Date(Date.now() + 1).toISOString()),
  );
  return { got: asLines(await results()), expected: expectedLines(flights, airports) };
}
