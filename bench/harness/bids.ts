import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Random } from '../../test/support/random.ts';
import { createTopic, kcatCommand, uniqueName } from '../../test/sandbox/index.ts';
import { Answer, type Digest } from './answer.ts';
import type { Job } from './jobs.ts';

const START = Date.UTC(2024, 0, 1);
const BIDS_PER_MS = 20;
const BIDS_PER_CHUNK = 2048;
/** Each bidder bids about 20 times within 20 s, and is then never seen again. */
const ACTIVE_BIDDERS = 20_000;
const CHANNELS = ['search', 'mobile', 'social', 'partner'];
const NOTES = ['Zürich → Kraków, \\"express\\"', '東京の出品者\\n翌日配送', 'caf\\u00e9 \\\\ cr\\u00e8me 🎉'];
const FILLER =
  'the quick brown fox jumps over the lazy dog while five boxing wizards jump quickly over it again and again';

export interface Bid {
  auction: number;
  bidder: number;
  price: number;
  time: number;
}

export interface Input {
  readonly job: Job;
  readonly topic: string;
  readonly expected: Digest;
}

/** About 218 bytes in seven fields. */
export function bidText({ auction, bidder, price, time }: Bid, untidy: boolean, random: Random): string {
  const channel = random.pick(CHANNELS);
  const url = `https://auctions.example/item/${auction}?ref=${random.below(1_000_000)}`;
  const from = random.below(32);
  if (!untidy) {
    return `{"auction":${auction},"bidder":${bidder},"price":${price},"channel":"${channel}","url":"${url}","time":${time},"extra":"${FILLER.slice(from, from + 64)}"}`;
  }
  const origin = `{"channel":"${channel}","url":"${url}","tags":["${FILLER.slice(from, from + 12)}",${from},null]}`;
  return `{"origin":${origin},"note":"${random.pick(NOTES)}","bid":{"auction":${auction},"bidder":${bidder},"price":${price}},"time":${time}}`;
}

/** Fills a new topic through kcat, round-robin over its partitions, and works the answer out on the way. */
export async function writeBids(bootstrap: string, job: Job): Promise<Input> {
  const topic = await createTopic(bootstrap, uniqueName('bids'), job.partitions);
  const { program, env } = await kcatCommand();
  const settings = ['enable.idempotence=true', 'linger.ms=1000', 'batch.size=262144'].flatMap((each) => ['-X', each]);
  const writers = Array.from({ length: job.partitions }, (_, partition) => {
    const args = ['-b', bootstrap, '-P', '-t', topic, '-p', String(partition), '-z', job.untidy ? 'lz4' : 'none'];
    const stdio: ['pipe', 'ignore', 'inherit'] = ['pipe', 'ignore', 'inherit'];
    return spawn(program, [...args, ...settings], { env: { ...process.env, ...env }, stdio });
  });
  const exits = Promise.all(writers.map((writer) => once(writer, 'exit')));
  const random = new Random(1);
  const answer = new Answer(job, START + job.events / BIDS_PER_MS);
  for (let first = 0; first < job.events; first += BIDS_PER_CHUNK) {
    const texts = writers.map(() => '');
    for (let index = first; index < Math.min(job.events, first + BIDS_PER_CHUNK); index++) {
      const bid = {
        auction: job.untidy && random.below(4) === 0 ? 0 : random.below(job.auctions),
        bidder: Math.floor(index / 20) + random.below(ACTIVE_BIDDERS),
        price: 100 + random.below(100_000),
        time: START + Math.floor(index / BIDS_PER_MS),
      };
      answer.add(bid[job.key], bid.time, bid.price);
      texts[index % job.partitions] += `${bidText(bid, job.untidy, random)}\n`;
    }
    await Promise.all(writers.map(({ stdin }, at) => new Promise((written) => stdin.write(texts[at], written))));
  }
  for (const { stdin } of writers) stdin.end();
  if ((await exits).some(([code]) => code !== 0)) throw new Error(`kcat could not fill the topic ${topic}.`);
  return { job, topic, expected: answer.finish() };
}
