/** `make fuzz`: the fuzzers that the tests run briefly, with a new seed for each round until the time is up. */
import { randomInt } from 'node:crypto';
import { fuzzBatchReader } from '../support/kafka/fuzz-batches.ts';
import { fuzzJson } from './json.ts';
import { fuzzDecimals, fuzzKeys } from './packing.ts';
import { fuzzPatterns } from './patterns.ts';
import { fuzzShortcut } from './shortcut.ts';

const DOCUMENTS = 20_000;
const BATCHES = 1000;
const VALUES = 5000;
const FLOWS = 300;

const [seconds = 600, firstSeed = randomInt(2 ** 30)] = process.argv.slice(2).map(Number);
if (!(seconds > 0) || !Number.isInteger(firstSeed)) {
  console.error('Usage: make fuzz ARGS="[SECONDS [SEED]]"');
  process.exit(2);
}

console.log(`Fuzzing for ${seconds} s, from seed ${firstSeed}.`);
const deadline = performance.now() + seconds * 1000;
let rounds = 0;
for (; performance.now() < deadline; rounds++) {
  fuzzJson(firstSeed + rounds, DOCUMENTS);
  await fuzzKeys({ seed: firstSeed + rounds, numRuns: VALUES });
  await fuzzDecimals({ seed: firstSeed + rounds, numRuns: VALUES });
  await fuzzPatterns({ seed: firstSeed + rounds, numRuns: VALUES });
  await fuzzShortcut({ seed: firstSeed + rounds, numRuns: FLOWS });
  await fuzzBatchReader({ seed: firstSeed + rounds, numRuns: BATCHES });
}
console.log(
  `No difference in ${rounds * DOCUMENTS} JSON documents, ${rounds * VALUES} keys, decimals and patterns, ${rounds * FLOWS} flows, and ${rounds * BATCHES} record batches.`,
);
