import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { allCases, runCase } from './conformance.ts';
import { LEFT_OUT } from './left-out.ts';

const cases = [...allCases()];
const leftOut = Object.values(LEFT_OUT).flat();
const covers = (entry, path) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry);
const kept = cases.filter(({ path }) => !leftOut.some((entry) => covers(entry, path)));

describe('the CEL conformance suite', () => {
  it.each([...new Set(kept.map(({ path }) => path.split('/')[0]))])('passes every kept case of %s', (suite) => {
    const outcomes = kept
      .filter(({ path }) => path.startsWith(`${suite}/`))
      .map(({ path, test }) => [path, runCase(test)]);
    expect(outcomes.filter(([, failure]) => failure)).toEqual([]);
  });

  it('is counted rightly in the manual', () => {
    const departures = Object.entries(LEFT_OUT).flatMap(([why, entries]) =>
      why.startsWith('departure') ? entries : [],
    );
    const departing = cases.filter(
      ({ path, test }) => departures.some((entry) => covers(entry, path)) && runCase(test),
    );
    const [passed, all, departed] = [kept, cases, departing].map(({ length }) => length.toLocaleString('en'));
    expect(readFileSync('docs/expressions.md', 'utf8')).toContain(
      `${passed} of the ${all} cases of CEL's conformance suite pass. Of the others, ${departed} fail because`,
    );
  });

  it('leaves out nothing that would pass', () => {
    const fails = (entry) => cases.some(({ path, test }) => covers(entry, path) && runCase(test));
    expect(leftOut.filter((entry) => !fails(entry))).toEqual([]);
  });
});
