import { expect, test } from 'vitest';
import { canonicalJson } from '../../../operator/digest.ts';
import { toAccepted } from '../../../operator/flow/accepted.ts';
import { planFlow } from '../../../operator/flow/plan.ts';
import { waiting } from '../../../operator/outcome.ts';
import { makeFlow } from '../../support/flows.ts';

const accept = (spec = {}) => toAccepted(makeFlow(spec), undefined, 'digest');
const OLD = accept();
const MOVE = { target: accept({ shufflePartitions: 3 }), fields: ['spec.shufflePartitions'] };
const UNDER_WAY = { target: canonicalJson(MOVE.target) };

function plan(examined, { spec = {}, record = {}, hasTopics = true } = {}) {
  const active = { version: 0, phase: 'Active', owned: true, topics: [], accepted: canonicalJson(OLD), ...record };
  const isMoving = active.target !== undefined;
  return planFlow({ flow: makeFlow(spec), active, examined, hasTopics, hasStrayWorkers: false, isMoving, reports: [] });
}

test('an edit that moves the state leaves the workers on the old spec', () => {
  expect(plan({ runnable: OLD, move: MOVE })).toMatchObject({
    ledger: { wanted: MOVE },
    workers: { kind: 'run', accepted: JSON.parse(canonicalJson(OLD)), generation: 0 },
  });
});

test.each([
  ['undone', { runnable: OLD }, {}],
  ['replaced by one that needs no move', { runnable: accept({ commitInterval: '2s' }) }, {}],
  ['held up by its store', waiting('StoreNotReady', 'It is down.'), {}],
  ['suspended', { runnable: OLD, move: MOVE }, { suspend: true }],
])('a move is given up, before any topic is touched, when its edit is %s', (_how, examined, spec) => {
  const { ledger, provision } = plan(examined, { spec, record: UNDER_WAY });
  expect([ledger, provision]).toEqual([{}, undefined]);
});

test('a flow that completes during a move gives it up, and its workers go', () => {
  const { ledger, workers } = plan(undefined, { record: { ...UNDER_WAY, completed: true } });
  expect([ledger, workers.kind]).toEqual([{}, 'complete']);
});

test('a suspended flow leaves Kafka alone, unless it has something to remove', () => {
  const record = { formerTopics: ['old'] };
  const steps = (spec) => plan({ runnable: OLD }, { spec: { suspend: true, ...spec }, record });
  expect(steps({})).toMatchObject({ ledger: undefined, provision: undefined });
  expect(steps({ deletionPolicy: 'Delete' }).ledger).toEqual({});
});

test('the old workers stop for a new stateVersion only once its topics are there', () => {
  const spec = { stateVersion: 1 };
  const examined = { runnable: accept(spec) };
  expect(plan(examined, { spec, hasTopics: false })).toMatchObject({
    provision: examined.runnable,
    workers: { kind: 'run' },
  });
  expect(plan(examined, { spec }).workers).toEqual({ kind: 'switchVersion', stopFirst: true });
});
