import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { packagePath } from '../../api/package-root.ts';

export const CREDIT =
  'U.S. Bureau of Transportation Statistics and Federal Aviation Administration, through the vega-datasets package';

export interface Flight {
  /** Such as `2001/01/31 17:05`. */
  date: string;
  origin: string;
  distance: number;
  delay: number;
}

export interface Airport {
  iata: string;
  city: string;
}

export interface DailyResult {
  airport?: Airport | null | undefined;
  key: string;
  window: { start: string };
  result: { flights: number; miles: number; worstDelay: number };
}

/** 20,000 flights of the first quarter of 2001, in time order. */
export function readFlights(): Flight[] {
  const text = readFileSync(packagePath('node_modules/vega-datasets/data/flights-20k.json'), 'utf8');
  return (JSON.parse(text) as Flight[]).sort((a, b) => a.date.localeCompare(b.date));
}

export function readAirports(): Airport[] {
  const text = readFileSync(packagePath('node_modules/vega-datasets/data/airports.csv'), 'utf8');
  return parse<Airport>(text, { columns: true }).map(({ iata, city }) => ({ iata, city }));
}

/** The demo's store and flow, for this broker. */
export function demoManifests(bootstrap: string): string {
  return readFileSync(packagePath('scripts/demo/manifests.yaml'), 'utf8').replace('kafka:9092', `'${bootstrap}'`);
}

/** A line for each result, sorted, so that a missing, repeated or wrong one shows as a difference. */
export function asLines(results: DailyResult[]): string[] {
  return results
    .map(({ key, airport, window, result }) =>
      [window.start, key, airport?.city, result.flights, result.miles, result.worstDelay].join(' '),
    )
    .sort();
}

/** What the demo's flow must give, worked out with none of Mullion's code. */
export function expectedLines(flights: Flight[], airports: Airport[] = []): string[] {
  const days = Map.groupBy(flights, ({ date, origin }) => `${date.slice(0, 10)} ${origin}`);
  return asLines(
    [...days.values()].map((day) => ({
      key: day[0]!.origin,
      airport: airports.find(({ iata }) => iata === day[0]!.origin),
      window: { start: `${day[0]!.date.slice(0, 10).replaceAll('/', '-')}T00:00:00.000Z` },
      result: {
        flights: day.length,
        miles: day.reduce((miles, { distance }) => miles + distance, 0),
        worstDelay: Math.max(...day.map(({ delay }) => delay)),
      },
    })),
  );
}
