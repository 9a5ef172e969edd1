import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { expectedOf, SinkReader } from '../../../bench/nexmark/check.ts';
import { generate, SIDE_ROWS } from '../../../bench/nexmark/events.ts';
import { manifestOf } from '../../../bench/nexmark/files.ts';
import { QUERIES } from '../../../bench/nexmark/model.ts';
import { printJson } from '../../../engine/values/json.ts';
import { flowSpec } from '../../support/flows.ts';
import { END, type Line, Local } from '../engine/harness.ts';

// Slowed down, so that they span 40 s: windows close, sessions end, and some matches lie outside the joins' bounds.
const EVENTS = [...generate(6000, 0.15)];

/** The watermark and the clock follow the events, so that results are updated on the way. */
function script(hasSideTable: boolean): Line[] {
  const side = hasSideTable ? SIDE_ROWS.map((event) => ({ event, source: 1 })) : [];
  const lines = EVENTS.flatMap((event): Line[] =>
    event.serial % 200 === 0 ? [{ event }, { watermark: event.time - 4000 }, { clock: event.time }] : [{ event }],
  );
  return [...side, ...(hasSideTable ? [{ watermark: Infinity, source: 1 }] : []), ...lines, END];
}

function verdictOf(name: string, { results }: Pick<Local, 'results'>): string {
  const reader = new SinkReader(QUERIES[name]!);
  for (const { key, value, tombstone } of results) reader.add(tombstone ? '' : printJson(value), printJson(key));
  return reader.finish().against(expectedOf(QUERIES[name]!, () => EVENTS));
}

function run(name: string): Local {
  const { spec } = manifestOf(name);
  return new Local(flowSpec(spec)).play(script('sources' in spec));
}

describe('Nexmark', () => {
  it.each(Object.keys(QUERIES))("%s gives the model's answer", (name) => {
    const local = run(name);
    expect(local.letters).toEqual([]);
    expect(verdictOf(name, local)).toBe('exact');
  });

  it('notices a result that is missing, repeated or in place of another', () => {
    const [first, second, ...rest] = run('q0').results;
    for (const wrong of [[first!], [first!, second!, second!], [first!, first!]])
      expect(verdictOf('q0', { results: [...wrong, ...rest] })).toMatch(/^WRONG/);
  });

  it('has a manifest and SQL for each query of the model, and no others', () => {
    const files = Object.keys(QUERIES).flatMap((name) => [`${name}.sql`, `${name}.yaml`]);
    expect(readdirSync(packagePath('bench/nexmark/queries')).sort()).toEqual(files.sort());
  });

  it('generates people, auctions and bids as 1 to 3 to 46', () => {
    const kinds = Object.groupBy(EVENTS.slice(0, 5000), ({ kind }) => kind);
    expect([kinds.person!.length, kinds.auction!.length, kinds.bid!.length]).toEqual([100, 300, 4600]);
  });
});
