import { mkdirSync, writeFileSync } from 'node:fs';
import { packagePath } from '../../api/package-root.ts';
import { ENGINES } from '../harness/engines.ts';
import { type Job, JOBS } from '../harness/jobs.ts';
import { measure, type Measured } from '../harness/measure.ts';
import type { Session } from '../harness/session.ts';
import { table } from '../harness/usage.ts';

const FEWEST_EVENTS = 1_500_000;
const COLOURS = ['#1a6fb4', '#e08a1e', '#c9b03c', '#888888'];

interface Row extends Measured {
  readonly job: string;
  readonly engine: string;
  readonly events: number;
}

/** Each job on each engine, one after the other. Of several rounds, the one with the median warm figure counts. */
export async function throughput(session: Session): Promise<string> {
  const rows: Row[] = [];
  for (const job of session.jobs) {
    const runs: Row[] = [];
    for (let round = 0; round < (job === 'a' ? session.rounds : 1); round++) {
      for (const engine of session.engines) {
        const input = await session.input(sizedFor(engine, JOBS[job]));
        runs.push({
          job,
          engine,
          events: input.job.events,
          ...session.note(`${job} on ${engine}`, await measure(session, ENGINES[engine]!, input)),
        });
      }
    }
    for (const engine of session.engines) {
      const own = runs.filter((run) => run.engine === engine).sort((a, b) => a.warm - b.warm);
      rows.push(own[Math.floor(own.length / 2)]!);
    }
  }
  mkdirSync(packagePath('build'), { recursive: true });
  writeFileSync(packagePath('build/throughput.svg'), chart(rows, session.engines));
  const ours = (job: string) => rows.find((row) => row.job === job && row.engine === 'mullion')?.warm ?? NaN;
  return table(
    rows.map((row) => ({
      Job: row.job,
      Engine: row.engine,
      Events: row.events,
      Warm: Math.round(row.warm / 1000) * 1000,
      'Mullion ÷ this': ours(row.job) / row.warm,
      'Whole run': Math.round(row.whole / 1000) * 1000,
      'Wall s': Math.round(row.wallSeconds),
      'Peak MiB': row.peakMib,
      'Broker CPU s': Math.round(row.brokerCpuSeconds),
      'Start s': Math.round(row.startSeconds * 10) / 10,
      Results: row.results,
    })),
  );
}

/** Kafka Streams is warm long before it has read as much as the others, so it reads only the start of the same events. */
function sizedFor(engine: string, job: Job): Job {
  return engine === 'kafka-streams' ? { ...job, events: Math.max(FEWEST_EVENTS, job.events / 4) } : job;
}

function chart(rows: readonly Row[], engines: readonly string[]): string {
  const widest = Math.max(...rows.map(({ warm }) => warm));
  let y = 30;
  const bars = rows.map(({ job, engine, warm }, index) => {
    const first = rows[index - 1]?.job !== job;
    y += first ? 42 : 18;
    const width = Math.round((warm / widest) * 440);
    return [
      first
        ? `<text x="10" y="${y - 6}" font-weight="bold">(${job}) ${JOBS[job as keyof typeof JOBS].title}</text>`
        : '',
      `<text x="130" y="${y + 12}" text-anchor="end">${engine}</text>`,
      `<rect x="138" y="${y}" width="${width}" height="15" fill="${COLOURS[engines.indexOf(engine)]}"/>`,
      `<text x="${144 + width}" y="${y + 12}">${Math.round(warm / 1000)}</text>`,
    ].join('');
  });
  const title = '<text x="10" y="24" font-size="15">Thousand events per CPU-second, warm</text>';
  const frame = `<svg xmlns="http://www.w3.org/2000/svg" width="640" height="${y + 30}" font-family="sans-serif" font-size="12">`;
  return [frame, '<rect width="100%" height="100%" fill="white"/>', title, ...bars, '</svg>\n'].join('\n');
}
