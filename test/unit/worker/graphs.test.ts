import { describe, expect, it } from 'vitest';
import { planStages } from '../../../engine/plan/stages.ts';
import { NO_PROGRESS, WatermarkMerge } from '../../../engine/time/watermarks.ts';
import { sourceClusterAcls, workerAcls } from '../../../kafka/acls.ts';
import { flowLayout } from '../../../kafka/layout.ts';
import { Peers } from '../../../worker/group/peers.ts';
import { resultsNote, topicTag } from '../../../worker/group/results-watermark.ts';
import { Senders } from '../../../worker/inputs/senders.ts';
import { lowestReach, TableHold } from '../../../worker/inputs/table-hold.ts';
import { UnreadPackets } from '../../../worker/outputs/unread-packets.ts';
import { isOnlyLookedUp } from '../../../engine/plan/waits.ts';
import { counterpartsOf, stopOf } from '../../../worker/topology.ts';
import { flowSpec, makeFlow } from '../../support/flows.ts';

const at = (watermark: number, movedAt = 0) => ({ watermark, movedAt, idle: false, settled: movedAt });
const source = (name: string, fields = {}) => ({ name, topics: [name], ...fields });
const joining = (from: string | string[], other: string) => ({ from, key: 'event.k', join: { with: other, as: 'o' } });
const newPeers = () => new Peers({ fetch: async () => [], commit: async () => {} }, () => {});
const post = (peers: Peers, topic: string, offset: number, note = {}) =>
  peers.post({ topic, partition: 0, offset, note: { installation: 'here', watermark: null, backlog: false, ...note } });

describe('the watermark of a step with several inputs', () => {
  it('stops at what an idle input owes, even at the pace of the clock', () => {
    const owing = (settled: number) => ({ ...at(10), idle: true, settled, owed: 30 });
    expect(new WatermarkMerge(-Infinity, 0, false).update([at(50, 1), owing(2)]).watermark).toBe(30);
    const advancing = new WatermarkMerge(-Infinity, 0, true);
    expect([1, 6, 100].map((settled) => advancing.update([owing(settled)]).watermark)).toEqual([10, 15, 30]);
  });

  it('waits for every task of every link, also after a restore', () => {
    const { inputs } = planStages(flowSpec({ sources: [source('a')], steps: [joining('a', 'a')] }))[1]!;
    const empty = { inputs: [], upstream: [], firstPartitions: {}, stopAt: '' };
    const senders = new Senders(inputs, empty);
    senders.of({ stage: 0, port: 1, task: 1, tasks: 2, progress: at(5) }).progress = at(5);
    const restored = new Senders(inputs, { ...empty, ...senders.stored });
    expect(restored.all.map(({ link, progress }) => [link.port, progress.watermark])).toEqual([
      [0, -Infinity],
      [1, -Infinity],
      [1, 5],
    ]);
  });
});

describe("a lookup's table", () => {
  const limited = (table: object) =>
    new TableHold(-Infinity).limit(at(50, 1000), { timed: [{ ...NO_PROGRESS, ...table }], loaded: true }).watermark;

  it('holds nothing once it has been read to its end since the events were, and raises nothing', () => {
    expect([999, 1000].map((settled) => limited({ watermark: 90, idle: true, settled }))).toEqual([-Infinity, 50]);
  });

  it('goes by its backlog once its quiet partitions have been found empty', () => {
    const reachAt = (settled: number) =>
      lowestReach([
        { watermark: 20, settled: Infinity },
        { watermark: Infinity, settled },
      ]);
    expect([999, 1000].map((settled) => limited({ reach: reachAt(settled) }))).toEqual([-Infinity, 20]);
  });

  it('lets steady events through, one confirmation behind', () => {
    const hold = new TableHold(-Infinity);
    const seen = [1, 2, 3].map(
      (n) => hold.limit(at(n * 10, n * 1000), { timed: [at(0, n * 1000 - 500)], loaded: true }).watermark,
    );
    expect(seen).toEqual([-Infinity, 10, 20]);
  });

  it('keeps the task from ending until it has loaded', () => {
    const hold = new TableHold(7);
    expect([false, true].map((loaded) => hold.limit(at(Infinity), { timed: [], loaded }).watermark)).toEqual([
      7,
      Infinity,
    ]);
  });
});

describe('the sources of a graph', () => {
  it('keep pace only with those that they meet, and never for a step whose both sides they feed', () => {
    const stages = planStages(
      flowSpec({
        sources: [source('a'), source('b'), source('apart')],
        steps: [
          joining(['a', 'b'], 'a'),
          { key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { n: 'count()' } },
        ],
        sinks: [{ topic: 'out' }, { from: 'apart', topic: 'out' }],
      }),
    );
    const met = [0, 1, 2].map((index) => [...new Set(counterpartsOf(stages, index).map((other) => other.source))]);
    expect(met).toEqual([[], [0], []]);
  });

  it('end a lookup without its table, which needs a stop only if something else reads it', () => {
    const graph = {
      sources: [source('a', { stopAt: 'Latest' }), source('rows', { table: { version: 'event.v' } })],
      steps: [{ key: 'event.k', lookup: { with: 'rows', as: 'row' } }],
    };
    const spec = flowSpec(graph);
    const stages = planStages(spec);
    expect(stages.map(({ index }) => stopOf(spec, stages, index))).toEqual(['Latest', undefined, undefined, 'Latest']);
    const copied = planStages(flowSpec({ ...graph, sinks: [{ topic: 'out' }, { from: 'rows', topic: 'copy' }] }));
    expect([stages, copied].map((each) => isOnlyLookedUp(each, 1))).toEqual([true, false]);
  });

  it("need topics and ACLs on the flow's cluster, and only Read on another", () => {
    const flow = makeFlow({
      sources: [source('a'), source('far', { kafka: { bootstrapServers: ['far:9092'] } })],
      steps: [joining('a', 'far')],
      sinks: [{ topic: 'out' }, { from: 'a', topic: 'out' }, { from: 'far', topic: 'copy' }],
    });
    const layout = flowLayout(flow, planStages(flow.spec), undefined);
    const names = layout.topics.map(({ name }) => name.split('.').at(-1));
    expect(names).toEqual(['state-0', 'state-1', 'shuffle-2', 'state-2', 'out', 'copy', 'dead-letter']);
    const literal = workerAcls(layout).filter(
      ({ pattern, operation }) => pattern === 'Literal' && operation === 'Read',
    );
    expect(literal.map(({ name }) => name)).toEqual(['a']);
    expect(sourceClusterAcls(layout)).toMatchObject([{ source: 'far', acls: [{ name: 'far', operation: 'Read' }] }]);
  });
});

it('gives each sink topic its own watermark, and none while a task that writes it is silent', () => {
  const peers = newPeers();
  const tell = (from: string, topic: string, task: number, tasks: number, watermark: number) =>
    post(peers, from, 0, { sinks: { [topicTag(topic)]: resultsNote({ task, tasks }, at(watermark)) } });
  tell('a', 'fast', 0, 1, 90);
  tell('b', 'slow', 0, 2, 20);
  expect(['fast', 'slow'].map((topic) => peers.resultsWatermark(topic).value)).toEqual([90, -Infinity]);
  tell('c', 'slow', 1, 2, 10);
  expect(peers.resultsWatermark('slow').value).toBe(10);
});

it('holds a task back for a shuffle until its own receiver has read it, or has ended', () => {
  const peers = newPeers();
  const shuffles = ['one', 'two'].map((topic) => new UnreadPackets(peers, topic));
  for (const shuffle of shuffles)
    shuffle.add({ bytes: 65 << 20, receivers: new Set([0]) }, { lastOffset: () => 9 } as never);
  post(peers, 'one', 10);
  expect(shuffles.map(({ fullness }) => fullness > 1)).toEqual([false, true]);
  post(peers, 'two', 3, { doneAt: 'Latest' });
  expect(shuffles[1]!.fullness).toBe(0);
});
