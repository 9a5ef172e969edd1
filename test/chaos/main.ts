// make chaos: node test/chaos/main.ts [--seed N] [--faults N] [--moves N] [--store NAME]... [--flow NAME]...
import { parseArgs } from 'node:util';
import { Random } from '../support/random.ts';
import { startStore, STORE_KINDS } from '../support/stores.ts';
import { FLOWS } from './flows.ts';
import { MOVE_FAULTS } from './moves.ts';
import { deck, type Outcome, type RoundOptions, runRound, startArena } from './round.ts';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    faults: { type: 'string', default: '500' },
    moves: { type: 'string', default: '35' },
    store: { type: 'string', multiple: true, default: [...STORE_KINDS] },
    flow: { type: 'string', multiple: true, default: Object.keys(FLOWS) },
  },
});
const faultsPerStore = Math.ceil(Number(values.faults) / values.store.length);
const serverFaults = Math.min(4, Math.floor(faultsPerStore / 10));
const movesPerStore = Math.ceil(Number(values.moves) / values.store.length);
const moveDeck = deck(Object.keys(MOVE_FAULTS), new Random(Number(values.seed)));
const say = (line: string) => console.log(`${new Date().toISOString().slice(11, 19)} ${line}`);
const tally = (names: string[]) =>
  Object.fromEntries([...Map.groupBy(names.toSorted(), String)].map(([name, all]) => [name, all.length]));

say('Starting three brokers');
const arena = await startArena();
const outcomes: Record<string, Outcome> = {};
for (const [index, kind] of values.store.entries()) {
  say(`Starting the ${kind} store`);
  const store = await startStore(kind, arena.direct);
  const common = { seed: Number(values.seed) * 100 + index, store, say };
  const rounds: Record<string, RoundOptions | false> = {
    [kind]: faultsPerStore > 0 && {
      ...common,
      flows: values.flow,
      workerFaults: faultsPerStore - serverFaults,
      serverFaults,
    },
    [`${kind}, moving`]: movesPerStore > 0 && {
      ...common,
      flows: ['graph', 'session', 'two-step'],
      workerFaults: 0,
      serverFaults: 0,
      moves: Array.from({ length: movesPerStore }, () => moveDeck.next().value),
    },
  };
  try {
    for (const [name, options] of Object.entries(rounds)) {
      if (!options) continue;
      const { violations, takeovers } = (outcomes[name] = await runRound(arena, options));
      say(`${name}: ${violations.length} violations; takeovers from ${JSON.stringify(tally(takeovers))}`);
      for (const violation of violations.slice(0, 10)) console.log(violation);
    }
  } finally {
    await store?.stop();
  }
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
process.exit(violations.length === 0 && faults.length >= Number(values.faults) + Number(values.moves) ? 0 : 1);
