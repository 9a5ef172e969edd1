import { createTopic, deleteTopicsOf, uniqueName } from '../../test/sandbox/index.ts';
import { bySize, hold, ratios, type Runs } from '../harness/contest.ts';
import type { Digest } from '../harness/digest.ts';
import { FlowRun, type Started } from '../harness/engines.ts';
import { type Input, measure } from '../harness/measure.ts';
import { FLINK, startPeer } from '../harness/peers.ts';
import type { Session } from '../harness/session.ts';
import type { Row, Suite } from '../harness/suite.ts';
import { fillTopic, readTopic } from '../harness/topics.ts';
import { median, sum, table } from '../harness/usage.ts';
import { expectedOf, SinkReader } from '../nexmark/check.ts';
import { generate, PARTITIONS, SIDE_ROWS } from '../nexmark/events.ts';
import { manifestOf, queryPath } from '../nexmark/files.ts';
import { QUERIES, type Query } from '../nexmark/model.ts';

/** 200 s of event time. */
const EVENTS = 2_000_000;
const CLOCK_WINDOW_MS = 10_000;
/** Both engines hold an update back for a second, and q4 does so twice. */
const UPDATE_DELAY_MS = 2000;

interface Setup {
  readonly bootstrap: string;
  readonly name: string;
  readonly topic: string;
}

const ENGINES: Record<string, (query: string, setup: Setup) => Promise<Started>> = {
  async mullion(query, { bootstrap, name, topic }) {
    const { spec } = manifestOf(query, topic);
    const own = { ...spec, kafka: { bootstrapServers: [bootstrap] }, sink: { ...spec.sink, topic: name } };
    return new FlowRun({ bootstrap, name, topic }, { spec: own });
  },
  'flink-sql': (query, setup) =>
    startPeer(FLINK, 'Nexmark', {
      ...setup,
      query: queryPath(query, 'sql'),
      updatesBy: QUERIES[query]!.updatesBy?.join() ?? '',
    }),
};

async function writeEvents(bootstrap: string, records: number): Promise<string> {
  const topic = await createTopic(bootstrap, uniqueName('nexmark'), PARTITIONS);
  const events = generate(records);
  await fillTopic(bootstrap, topic, {
    records,
    partitions: PARTITIONS,
    record: () => JSON.stringify(events.next().value),
  });
  const side = await createTopic(bootstrap, `${topic}-side`);
  await fillTopic(bootstrap, side, { records: SIDE_ROWS.length, record: (id) => JSON.stringify(SIDE_ROWS[id]) });
  return topic;
}

function inputOf(bootstrap: string, query: Query, topic: string, events: number, expected: Digest): Input {
  const verdict = async (sink: string) => {
    const reader = new SinkReader(query);
    await readTopic(bootstrap, sink, (value, key) => reader.add(value, key));
    return reader.finish().against(expected);
  };
  const delayMs = query.byClock ? CLOCK_WINDOW_MS : query.updatesBy && UPDATE_DELAY_MS;
  return { topic, events, leastResults: expected.results, delayMs, verdict };
}

async function runQueries(session: Session, picked: readonly string[]): Promise<string> {
  const { bootstrap } = session.kafka;
  const topics = bySize((events) => writeEvents(bootstrap, events));
  const engines = session.engines.filter((engine) => engine in ENGINES);
  const [rows, allRuns]: [Row[], Runs[]] = [[], []];
  for (const name of picked) {
    const query = QUERIES[name]!;
    const inputs = bySize(async (events) => {
      const expected = expectedOf(query, () => generate(events));
      return inputOf(bootstrap, query, await topics.of(events), events, expected);
    });
    const outcome = await hold(session, {
      name,
      sizes: Object.fromEntries(engines.map((engine) => [engine, session.scaled(EVENTS)])),
      async run(engine, events) {
        const input = await inputs.of(events);
        return measure(session, input, (sink) => ENGINES[engine]!(name, { bootstrap, name: sink, topic: input.topic }));
      },
    });
    rows.push(...outcome.rows);
    allRuns.push(outcome.runs);
  }
  for (const topic of await topics.all()) await deleteTopicsOf(bootstrap, topic);
  return [table(rows), ...meansOf(allRuns)].join('\n\n');
}

/** Over the queries that both engines finished with exact results. */
function meansOf(allRuns: readonly Runs[]): string[] {
  const isExact = (runs: Runs) => [...runs.values()].flat().every(({ results }) => results === 'exact');
  const compared = allRuns.filter((runs) => runs.size === 2 && isExact(runs));
  if (compared.length === 0) return [];
  const [alone, withBroker] = (['warm', 'warmWithBroker'] as const).map((figure) => {
    const logs = compared.map((runs) => Math.log(median(ratios(runs, 'flink-sql', figure))));
    return Math.exp(sum(logs) / logs.length).toFixed(2);
  });
  return [`The geometric mean of ${compared.length} ratios is ${alone}, and ${withBroker} with the broker.`];
}

/** Nexmark's queries, on Mullion and on Flink SQL. */
export const nexmark: Suite = Object.assign(runQueries, { cases: Object.keys(QUERIES) });
