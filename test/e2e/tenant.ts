import { parseAllDocuments } from 'yaml';
import type { AggregationFlow } from '../../api/flow.ts';
import { asLines, demoManifests, expectedLines, readFlights, type Flight } from '../../scripts/demo/flights.ts';
import type { Installation } from '../sandbox/cluster/installation.ts';
import { RunningFlow } from '../sandbox/cluster/running-flow.ts';
import { Feed } from '../sandbox/feed.ts';
import { consume, consumeJson, createTopic, restrictedNamespace } from '../sandbox/index.ts';
import { storeManifest } from '../support/flows.ts';

const PARTITIONS = 4;
/** About one day's flights, so that windows keep closing. */
const EVENTS_PER_SECOND = 200;

/** The same quarter's flights, year after year. */
function* endlessFlights(): Generator<Flight> {
  const flights = readFlights();
  for (let year = 1970; ; year++) {
    for (const flight of flights) yield { ...flight, date: flight.date.replace('2001', String(year)) };
  }
}

/** A restricted namespace, and a topic of the same name into which flights keep flowing. */
export class Tenant {
  readonly feed: Feed<Flight>;
  private readonly site: Installation;
  private readonly name: string;

  private constructor(site: Installation, name: string) {
    this.site = site;
    this.name = name;
    const target = { bootstrap: site.bootstrap, topic: name, partitions: PARTITIONS };
    this.feed = new Feed(target, endlessFlights(), EVENTS_PER_SECOND);
  }

  static async open(site: Installation, name: string): Promise<Tenant> {
    await Promise.all([site.cluster.apply(restrictedNamespace(name)), createTopic(site.bootstrap, name, PARTITIONS)]);
    return new Tenant(site, name);
  }

  async apply(manifest: object): Promise<void> {
    await this.site.cluster.apply(manifest, '-n', this.name);
  }

  applyStore(name: string, spec: Record<string, unknown>): Promise<void> {
    return this.apply(storeManifest(spec, { name }));
  }

  /** The demo's flow without its lookup, over this tenant's topic, with one worker and no store unless `changes` say otherwise. */
  async applyFlow(name: string, changes: object = {}): Promise<RunningFlow> {
    const demo = parseAllDocuments(demoManifests(this.site.podBootstrap))[1]!.toJS() as AggregationFlow;
    const { kafka, sources, steps } = demo.spec;
    const flow = new RunningFlow(this.site.cluster, this.name, name);
    const topics = { source: { time: sources![0]!.time, topics: [this.name] }, sink: { topic: this.sinkOf(flow) } };
    await this.apply({
      ...demo,
      metadata: { name },
      spec: { kafka, steps: steps!.slice(0, 1), shufflePartitions: 3, ...topics, ...changes },
    });
    return flow;
  }

  sinkOf(flow: RunningFlow): string {
    return `${this.name}.${flow.name}`;
  }

  /** Waits until the flow has written more results than it has now. */
  async producing(flow: RunningFlow): Promise<void> {
    const count = async (): Promise<number> => (await consume(this.site.bootstrap, this.sinkOf(flow))).length;
    const before = await count();
    await flow.until('more results', async () => (await count()) > before);
  }

  /** Completes a flow after the feed has stopped, and returns what it wrote and what it should have. */
  async finish(flow: RunningFlow): Promise<{ got: string[]; expected: string[] }> {
    await flow.edit({ source: { stopAt: new Date(Date.now() + 1).toISOString() } });
    await flow.completed();
    const got = asLines(await consumeJson(this.site.bootstrap, this.sinkOf(flow)));
    return { got, expected: expectedLines(this.feed.sent) };
  }
}
