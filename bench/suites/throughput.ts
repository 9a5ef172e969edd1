import { mkdirSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../api/package-root.ts';
import { deleteTopic } from '../../test/sandbox/index.ts';
import { writeBids } from '../harness/bids.ts';
import { bySize, hold } from '../harness/contest.ts';
import { ENGINES } from '../harness/engines.ts';
import { type Job, JOBS } from '../harness/jobs.ts';
import { measureJob } from '../harness/measure.ts';
import type { Session } from '../harness/session.ts';
import type { Row } from '../harness/suite.ts';
import { median, table } from '../harness/usage.ts';

const FEWEST_EVENTS = 1_500_000;
const COLOURS = ['#1a6fb4', '#e08a1e', '#c9b03c', '#888888'];

interface Bar {
  readonly job: keyof typeof JOBS;
  readonly engine: string;
  readonly warm: number;
}

/** Each job on each engine that has it. */
export async function throughput(session: Session): Promise<string> {
  const { bootstrap } = session.kafka;
  const [rows, bars]: [Row[], Bar[]] = [[], []];
  for (const name of session.jobs) {
    const job: Job = JOBS[name];
    const inputs = bySize((events) => writeBids(bootstrap, { ...job, events }));
    const engines = session.engines.filter((engine) => isWrittenFor(engine, job));
    const outcome = await hold(session, {
      name,
      sizes: Object.fromEntries(engines.map((engine) => [engine, session.scaled(eventsFor(engine, job))])),
      run: async (engine, events) => measureJob(session, ENGINES[engine]!, await inputs.of(events)),
    });
    for (const { topic } of await inputs.all()) await deleteTopic(bootstrap, topic);
    rows.push(...outcome.rows);
    for (const [engine, runs] of outcome.runs)
      bars.push({ job: name, engine, warm: median(runs.map(({ warm }) => warm)) });
  }
  mkdirSync(packagePath('build'), { recursive: true });
  writeFileSync(packagePath('build/throughput.svg'), chart(bars, session.engines));
  return table(rows);
}

/** Only the fastest peer has every job. */
function isWrittenFor(engine: string, { variant }: Job): boolean {
  return engine === 'mullion' || engine === 'flink-datastream' || variant === 'plain' || variant === 'untidy';
}

/** Kafka Streams is warm long before it has read as much as the others, so it reads only the start of the same events. */
function eventsFor(engine: string, { events }: Job): number {
  return engine === 'kafka-streams' ? Math.max(FEWEST_EVENTS, events / 4) : events;
}

function chart(rows: readonly Bar[], engines: readonly string[]): string {
  const widest = Math.max(...rows.map(({ warm }) => warm));
  let y = 30;
  const bars = rows.map(({ job, engine, warm }, index) => {
    const first = rows[index - 1]?.job !== job;
    y += first ? 42 : 18;
    const width = Math.round((warm / widest) * 440);
    return [
      first ? `<text x="10" y="${y - 6}" font-weight="bold">(${job}) ${JOBS[job].title}</text>` : '',
      `<text x="130" y="${y + 12}" text-anchor="end">${engine}</text>`,
      `<rect x="138" y="${y}" width="${width}" height="15" fill="${COLOURS[engines.indexOf(engine)]}"/>`,
      `<text x="${144 + width}" y="${y + 12}">${Math.round(warm / 1000)}</text>`,
    ].join('');
  });
  const title = '<text x="10" y="24" font-size="15">Thousand events per CPU-second, warm</text>';
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="${y + 30}" font-family="sans-serif" font-size="12">`;
  return [frame, '<rect width="100%" height="100%" fill="white"/>', title, ...bars, '</svg>\n'].join('\n');
}
