import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { calendarBounds, tumblingBounds } from '../../../../engine/time/bounds.ts';
import { isTimeZone, TimeZone } from '../../../../engine/time/zone.ts';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const minutes = (time) => new Date(time).toISOString().slice(0, 16);

test.each([
  ['a negative time', tumblingBounds(HOUR, 0), '1969-12-31T23:59', '1969-12-31T23:00', '1970-01-01T00:00'],
  ['a negative offset', tumblingBounds(DAY, -8 * HOUR), '2024-01-01T16:00', '2024-01-01T16:00', '2024-01-02T16:00'],
  [
    'a 23-hour day',
    tumblingBounds(DAY, 0, 'Europe/Berlin'),
    '2024-03-31T12:00',
    '2024-03-30T23:00',
    '2024-03-31T22:00',
  ],
  [
    'a 25-hour day',
    tumblingBounds(DAY, 0, 'Europe/Berlin'),
    '2024-10-27T12:00',
    '2024-10-26T22:00',
    '2024-10-27T23:00',
  ],
  [
    'a shift over a skipped hour',
    tumblingBounds(8 * HOUR, 6 * HOUR, 'Europe/Berlin'),
    '2024-03-31T02:00',
    '2024-03-30T21:00',
    '2024-03-31T04:00',
  ],
  [
    'a repeated hour',
    tumblingBounds(HOUR, 0, 'Europe/Berlin'),
    '2024-10-27T01:30',
    '2024-10-27T00:00',
    '2024-10-27T02:00',
  ],
  [
    'a day with no midnight',
    tumblingBounds(DAY, 0, 'America/Sao_Paulo'),
    '2018-11-04T12:00',
    '2018-11-04T03:00',
    '2018-11-05T02:00',
  ],
  [
    'the day before a skipped day',
    tumblingBounds(DAY, 0, 'Pacific/Apia'),
    '2011-12-30T09:00',
    '2011-12-29T10:00',
    '2011-12-30T10:00',
  ],
  ['a Sunday', calendarBounds('Week'), '2024-01-07T23:59', '2024-01-01T00:00', '2024-01-08T00:00'],
  [
    'a leap February',
    calendarBounds('Month', 'Asia/Kolkata'),
    '2024-01-31T18:30',
    '2024-01-31T18:30',
    '2024-02-29T18:30',
  ],
  [
    'the last quarter',
    calendarBounds('Quarter', 'America/New_York'),
    '2025-01-01T04:59',
    '2024-10-01T04:00',
    '2025-01-01T05:00',
  ],
  ['an early year', calendarBounds('Year'), '0050-12-31T00:00', '0050-01-01T00:00', '0051-01-01T00:00'],
])('the window of %s has the right bounds', (_, boundsOf, time, start, end) => {
  const bounds = boundsOf(Date.parse(`${time}Z`));
  expect([minutes(bounds.start), minutes(bounds.end)]).toEqual([start, end]);
});

const CHANGES = [
  ['America/Los_Angeles', '2021-03-14T10:00Z'],
  ['America/Los_Angeles', '2021-11-07T09:00Z'],
  ['Australia/Lord_Howe', '2024-04-06T15:00Z'],
  ['Australia/Lord_Howe', '2024-10-05T15:30Z'],
  ['America/Havana', '2024-11-03T05:00Z'],
  ['Asia/Amman', '2020-03-26T22:00Z'],
  ['Africa/Casablanca', '2011-04-03T00:00Z'],
  ['Pacific/Apia', '2011-12-30T10:00Z'],
  ['Pacific/Kwajalein', '1969-09-30T13:00Z'],
  ['Africa/Monrovia', '1972-01-07T00:44:30Z'],
];

test.each(CHANGES)('windows tile time with no gap or overlap in %s around %s', async (zone, text) => {
  const change = Date.parse(text);
  expect(new TimeZone(zone).offsetAt(change)).not.toBe(new TimeZone(zone).offsetAt(change - 1));
  const sizes = fc.constantFrom(7, 15, 45, 60, 90, 240, 1440, 2880).map((size) => size * MINUTE);
  await fc.assert(
    fc.property(sizes, fc.integer({ min: -48, max: 48 }), (size, halfHours) => {
      const [walking, probing] = [0, 1].map(() => tumblingBounds(size, halfHours * 30 * MINUTE, zone));
      const windows = [walking(change - 2 * DAY)];
      while (windows.at(-1).end < change + 2 * DAY) windows.push(walking(windows.at(-1).end));
      expect(windows.slice(1).map(({ start }) => start)).toEqual(windows.slice(0, -1).map(({ end }) => end));
      expect(windows.map(({ end }) => probing(end - 1))).toEqual(windows);
    }),
    { seed: 3, numRuns: 20 },
  );
});

test('only real zones are accepted', () => {
  expect(['Europe/Paris', 'UTC', 'Europe/Pariss', ''].map(isTimeZone)).toEqual([true, true, false, false]);
});
