import kafkajs from 'kafkajs';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { planStages } from '../../../engine/plan/stages.ts';
import { fetchGroupOffsets } from '../../../kafka/group.ts';
import { flowLayout } from '../../../kafka/layout.ts';
import { provision } from '../../../kafka/provision.ts';
import { deleteStateVersion, fenceStateVersion } from '../../../kafka/retire.ts';
import { createTopic, deleteTopic, growTopic, uniqueName, waitFor, withAdmin } from '../../sandbox/index.ts';
import { makeFlow, storeSpec } from '../../support/flows.ts';
import { connect } from '../../support/with-cluster.ts';
import { joinGroup, newProducer, writesOf } from './helpers.ts';

const kafka = inject('kafka');
const cluster = connect(kafka);
afterAll(() => cluster.close());

const TOPIC = kafkajs.ConfigResourceTypes.TOPIC;
const steps = [{ key: 'event.k', window: { tumbling: { size: '1m' } }, aggregates: { n: 'count()' } }];

async function newFlow() {
  const name = uniqueName('flow');
  const sources = await Promise.all([2, 3].map((width) => createTopic(kafka, `${name}-in${width}`, width)));
  const sink = `${name}-out`;
  const layoutOf = (spec = {}, store?) => {
    const flow = makeFlow(
      { source: { topics: sources }, sink: { topic: sink }, steps, shufflePartitions: 4, ...spec },
      { name },
    );
    return flowLayout(flow, planStages(flow.spec), store);
  };
  return { layout: layoutOf(), layoutOf, names: layoutOf().names, sources, sink };
}

async function overridesOf(name: string) {
  const resources = [{ type: TOPIC, name }];
  const described = await withAdmin(kafka, (admin) => admin.describeConfigs({ resources, includeSynonyms: false }));
  const own = described.resources[0]!.configEntries.filter(
    ({ configSource }) => configSource === kafkajs.ConfigSource.TOPIC_CONFIG,
  );
  return Object.fromEntries(own.map(({ configName, configValue }) => [configName, configValue]));
}

const fault = (reason: string, text: string) => ({ reason, message: expect.stringContaining(text) });
const VERIFY = { kafka: { topics: { provisioning: 'Verify' } } };

describe.concurrent('provisioning', () => {
  test('creates every topic once, even when two race, and then changes nothing', async () => {
    const { layoutOf, names, sink } = await newFlow();
    const layout = layoutOf({ kafka: { topics: { config: { 'min.cleanable.dirty.ratio': '0.250' } } } });
    const racers = await Promise.all([provision(cluster, layout), provision(cluster, layout)]);
    const again = await provision(cluster, layout);

    expect(again.topics.map(({ name, partitions }) => [name, partitions])).toEqual([
      [names.stateTopic(0), 3],
      [names.shuffleTopic(1), 4],
      [names.stateTopic(1), 4],
      [sink, 1],
      [names.defaultDeadLetterTopic, 1],
    ]);
    expect(racers.flatMap(({ topics }) => topics).filter(({ created }) => created)).toHaveLength(5);
    expect(again).toMatchObject({
      changes: [],
      warnings: [],
      topics: racers[0].topics.map(({ id }) => ({ id, created: false })),
    });
    expect(await overridesOf(names.stateTopic(1))).toMatchObject({
      'cleanup.policy': 'compact',
      'max.message.bytes': '8388608',
    });
    expect(await overridesOf(names.shuffleTopic(1))).toMatchObject({
      'cleanup.policy': 'delete',
      'retention.ms': '-1',
    });
    expect((await provision(cluster, layoutOf(VERIFY))).warnings).toEqual([]);
  });

  test("keeps a table store's log whole, and compacts that of a stage without state", async () => {
    const { layoutOf, names } = await newFlow();
    await provision(cluster, layoutOf({}, storeSpec({ ignite: { endpoints: ['ignite:10800'] } })));
    expect(await overridesOf(names.stateTopic(0))).toMatchObject({ 'cleanup.policy': 'compact' });
    expect(await overridesOf(names.stateTopic(1))).toMatchObject({
      'cleanup.policy': 'delete',
      'retention.ms': '-1',
      'retention.bytes': '-1',
    });
  });

  test('mends a setting and keeps other overrides, where Verify only complains', async () => {
    const { layout, layoutOf, names } = await newFlow();
    await provision(cluster, layout);
    const name = names.shuffleTopic(1);
    const configEntries = [
      { name: 'retention.ms', value: '60000' },
      { name: 'flush.ms', value: '777' },
    ];
    await withAdmin(kafka, (admin) =>
      admin.alterConfigs({ validateOnly: false, resources: [{ type: TOPIC, name, configEntries }] }),
    );
    await waitFor('the edit', async () => (await overridesOf(name))['flush.ms']);

    await expect(provision(cluster, layoutOf(VERIFY))).rejects.toMatchObject(
      fault('TopicMisconfigured', 'retention.ms=-1'),
    );
    expect((await provision(cluster, layout)).changes).toEqual([expect.stringContaining('retention.ms')]);
    await waitFor('the mending', async () => (await overridesOf(name))['retention.ms'] !== '60000');
    expect(await overridesOf(name)).toMatchObject({ 'retention.ms': '-1', 'flush.ms': '777' });
  });

  test('grows the first state topic with the source, and never the shuffle', async () => {
    const { layout, layoutOf, sources } = await newFlow();
    await provision(cluster, layout);
    await growTopic(kafka, sources[0]!, 5);

    await expect(provision(cluster, layoutOf(VERIFY))).rejects.toMatchObject(
      fault('TopicMisconfigured', 'grow it to 5'),
    );
    expect((await provision(cluster, layout)).topics.map(({ partitions }) => partitions)).toEqual([5, 4, 4, 1, 1]);
    await expect(provision(cluster, layoutOf({ shufflePartitions: 6 }))).rejects.toMatchObject(
      fault('TopicMisconfigured', 'stateVersion'),
    );
  });

  test('never recreates a state topic that it knew', async () => {
    const { layout, names } = await newFlow();
    const known = new Map((await provision(cluster, layout)).topics.map(({ name, id }) => [name, id]));
    await deleteTopic(kafka, names.stateTopic(1));
    await expect(provision(cluster, layout, known)).rejects.toMatchObject(fault('StateLost', 'is gone'));
    await createTopic(kafka, names.stateTopic(1), 4);
    await expect(provision(cluster, layout, known)).rejects.toMatchObject(fault('StateLost', 'created again'));
  });

  test('leaves a compacted sink as it is, and warns unless it has a key of its own', async () => {
    const { layout, layoutOf, sink } = await newFlow();
    await createTopic(kafka, sink, 2, { 'cleanup.policy': 'compact' });
    expect((await provision(cluster, layout)).warnings).toEqual([expect.stringContaining('sink.key')]);
    expect(
      (await provision(cluster, layoutOf({ sink: { topic: sink, key: '[key, window.start]' } }))).warnings,
    ).toEqual([]);
    expect(await overridesOf(sink)).toEqual({ 'cleanup.policy': 'compact' });
  });

  test.each([
    [
      'a missing source',
      { source: { topics: ['no-such-topic'] } },
      fault('TopicMissing', 'source topic no-such-topic'),
    ],
    ['missing topics under Verify', VERIFY, fault('TopicMissing', 'state-0')],
    [
      'too many replicas',
      { kafka: { topics: { replicationFactor: 3 } } },
      fault('TopicMisconfigured', 'replicationFactor'),
    ],
    [
      'an unknown setting',
      { kafka: { topics: { config: { 'segment.byte': '1' } } } },
      fault('TopicMisconfigured', 'kafka.topics.config'),
    ],
  ])('names the fix for %s, and creates nothing', async (_case, spec, expected) => {
    const { layout, layoutOf } = await newFlow();
    await expect(provision(cluster, layoutOf(spec))).rejects.toMatchObject(expected);
    expect((await cluster.topics(layout.topics.map(({ name }) => name))).size).toBe(0);
  });

  test('refuses a compacted dead-letter topic', async () => {
    const { layout, names } = await newFlow();
    await createTopic(kafka, names.defaultDeadLetterTopic, 1, { 'cleanup.policy': 'compact' });
    await expect(provision(cluster, layout)).rejects.toMatchObject(fault('TopicMisconfigured', 'deadLetter.topic'));
  });

  test('fences a state version, and deletes only its own topics once its group is empty', async () => {
    const { layout, names, sources, sink } = await newFlow();
    const { topics } = await provision(cluster, layout);
    const producer = await newProducer(cluster, names.transactionalId(1, 3));
    await fenceStateVersion(cluster, names);
    await expect(producer.commit(writesOf(sink, ['zombie']))).rejects.toMatchObject({ reason: 'Fenced' });

    const { member } = joinGroup(cluster, names.group, 'a', { topics: sources });
    await member.commitOffsets([{ topic: sources[0]!, partition: 0, offset: 0 }]);
    const named = [topics[0]!, topics[1]!, { ...topics[2]!, id: 'another life' }];
    await expect(deleteStateVersion(cluster, names.group, named)).rejects.toThrow('still has members');
    await member.leave();
    expect(await deleteStateVersion(cluster, names.group, named)).toEqual([names.stateTopic(0), names.shuffleTopic(1)]);
    await waitFor('the deletion', async () => (await cluster.topics(topics.map(({ name }) => name))).size === 3);
    expect(await fetchGroupOffsets(cluster, names.group)).toEqual([]);
    expect(await deleteStateVersion(cluster, names.group, named)).toEqual([]);
  });
});
