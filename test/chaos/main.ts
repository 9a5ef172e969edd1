// make chaos: node test/chaos/main.ts [--seed N] [--faults N] [--store NAME]... [--flow NAME]...
import { parseArgs } from 'node:util';
import { startStore, STORE_KINDS } from '../support/stores.ts';
import { FLOWS } from './flows.ts';
import { type Outcome, runRound, startArena } from './round.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '500' },
    store: { type: 'string', multiple: true, default: [...STORE_KINDS] },
    flow: { type: 'string', multiple: true, default: Object.keys(FLOWS) },
  },
});
const faultsPerStore = Math.ceil(Number(values.faults) / values.store.length);
const serverFaults = Math.min(4, Math.floor(faultsPerStore / 10));
const say = (line: string) => console.log(`${new Date().toISOString().slice(11, 19)} ${line}`);
const tally = (names: string[]) =>
  Object.fromEntries([...Map.groupBy(names.toSorted(), String)].map(([name, all]) => [name, all.length]));

say('Starting three brokers');
const arena = await startArena();
const outcomes: Record<string, Outcome> = {};
for (const [index, kind] of values.store.entries()) {
  say(`Starting the ${kind} store`);
  const store = await startStore(kind, arena.direct);
  const outcome = await runRound(arena, {
    seed: Number(values.seed) * 100 + index,
    store,
    flows: values.flow,
    workerFaults: faultsPerStore - serverFaults,
    serverFaults,
    say,
  }).finally(() => store?.stop());
  outcomes[kind] = outcome;
  say(`${kind}: ${outcome.violations.length} violations; takeovers from ${JSON.stringify(tally(outcome.takeovers))}`);
  for (const violation of outcome.violations.slice(0, 10)) console.log(violation);
}

await arena.stop();

const all = Object.values(outcomes);
const faults = all.flatMap((outcome) => outcome.faults);
const violations = all.flatMap((outcome) => outcome.violations);
console.table(tally(faults));
console.table(
  Object.fromEntries(
    Object.entries(outcomes).map(([kind, outcome]) => [
      kind,
      Object.fromEntries(
        Object.entries(outcome).map(([name, value]) => [name, Array.isArray(value) ? value.length : value]),
      ),
    ]),
  ),
);
console.log(`${faults.length} faults, ${violations.length} violations`);
process.exit(violations.length === 0 && faults.length >= Number(values.faults) ? 0 : 1);
