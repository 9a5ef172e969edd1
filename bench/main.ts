// make bench ARGS='[SUITE[:CASE,...]]... [--job a]... [--engine mullion]... [--store kafka]... [--rounds 3] [--doublings 2] [--scale 1]'
import { parseArgs } from 'node:util';
import { withCluster } from '../test/support/with-cluster.ts';
import { startKafka } from '../test/sandbox/index.ts';
import { STORE_KINDS } from '../test/support/stores.ts';
import { type Bids, writeBids } from './harness/bids.ts';
import { ENGINES } from './harness/engines.ts';
import { JOBS } from './harness/jobs.ts';
import type { Session } from './harness/session.ts';
import type { Suite } from './harness/suite.ts';
import { avalanche } from './suites/avalanche.ts';
import { failover } from './suites/failover.ts';
import { idle, spread } from './suites/footprint.ts';
import { latency } from './suites/latency.ts';
import { lookup } from './suites/lookup.ts';
import { memory } from './suites/memory.ts';
import { nexmark } from './suites/nexmark.ts';
import { rescale } from './suites/rescale.ts';
import { soak } from './suites/soak.ts';
import { spill, tenfold } from './suites/spill.ts';
import { restart, restore, sliding } from './suites/state.ts';
import { stores } from './suites/stores.ts';
import { throughput } from './suites/throughput.ts';

const USUAL_SUITES = {
  throughput,
  nexmark,
  latency,
  spread,
  idle,
  stores,
  spill,
  tenfold,
  memory,
  lookup,
  restore,
  restart,
  sliding,
  failover,
  rescale,
  avalanche,
};
const SUITES: Record<string, Suite> = { ...USUAL_SUITES, soak };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    job: { type: 'string', multiple: true, default: Object.keys(JOBS) },
    engine: { type: 'string', multiple: true, default: Object.keys(ENGINES) },
    store: { type: 'string', multiple: true, default: [...STORE_KINDS] },
    rounds: { type: 'string', default: '3' },
    doublings: { type: 'string', default: '2' },
    scale: { type: 'string', default: '1' },
  },
});
const scaled = (size: number): number => Math.ceil(size * Number(values.scale));

function checkNames(asked: readonly string[], known: readonly string[]): void {
  const unknown = asked.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}". Choose from ${known.join(', ') || 'none'}.`);
}

checkNames(values.job, Object.keys(JOBS));
checkNames(values.engine, Object.keys(ENGINES));
checkNames(values.store, STORE_KINDS);
const asked = (positionals.length > 0 ? positionals : Object.keys(USUAL_SUITES)).map((argument) => {
  const [name = '', picked] = argument.split(':');
  checkNames([name], Object.keys(SUITES));
  const suite = SUITES[name]!;
  const cases = picked?.split(',') ?? suite.cases ?? [];
  checkNames(cases, suite.cases ?? []);
  return { name, suite, cases };
});

const properties = {
  'log.retention.check.interval.ms': 10_000,
  'log.segment.delete.delay.ms': 1000,
  'log.cleaner.backoff.ms': 15_000,
};
const kafka = await startKafka({ fullSpeed: true, properties });
const inputs = new Map<string, Promise<Bids>>();
let wrong = false;
await withCluster(kafka.bootstrap, async (cluster) => {
  const session: Session = {
    kafka,
    cluster,
    jobs: values.job as Session['jobs'],
    engines: values.engine,
    stores: values.store,
    rounds: Number(values.rounds),
    doublings: Number(values.doublings),
    scaled,
    input(job) {
      const key = JSON.stringify(job);
      if (!inputs.has(key)) inputs.set(key, writeBids(kafka.bootstrap, { ...job, events: scaled(job.events) }));
      return inputs.get(key)!;
    },
    note(what, figures) {
      console.error(
        `${what}: ${JSON.stringify(figures, (_, value) => (typeof value === 'number' ? Number(value.toPrecision(3)) : value))}`,
      );
      return figures;
    },
  };
  for (const { name, suite, cases } of asked) {
    const began = performance.now();
    const report = await suite(session, cases);
    console.log(`\n## ${name}\n\n${report}\n\nIt took ${Math.round((performance.now() - began) / 1000)} s.`);
    // A peer's wrong results are reported, and do not fail the run.
    wrong ||= report.split('\n').some((line) => /WRONG|FAILED/.test(line) && !/flink|kafka-streams/.test(line));
  }
}).finally(() => kafka.stop());
process.exit(wrong ? 1 : 0);
