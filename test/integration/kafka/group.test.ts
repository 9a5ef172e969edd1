import kafkajs from 'kafkajs';
import { afterAll, describe, expect, inject, test } from 'vitest';
import { fetchGroupOffsets } from '../../../kafka/group.ts';
import { createTopic, uniqueName, waitFor, withAdmin } from '../../sandbox/index.ts';
import { connect } from '../../support/with-cluster.ts';
import { joinGroup } from './helpers.ts';

const kafka = inject('kafka');
const cluster = connect(kafka);
afterAll(() => cluster.close());

describe.concurrent('a group member', () => {
  test('gets its share as others join, rejoin and leave', async () => {
    const groupId = uniqueName('group');
    const a = joinGroup(cluster, groupId, 'a');
    await waitFor('a alone', () => a.assignments.at(-1) === 'a of a');
    const b = joinGroup(cluster, groupId, 'b');
    await waitFor('both', () => a.assignments.at(-1) === 'a of a,b' && b.assignments.at(-1) === 'b of a,b');

    const rebalances = a.assignments.length;
    b.member.rejoin();
    await waitFor('a rebalance with nothing changed', () => a.assignments.length > rebalances);
    await a.member.leave();
    await b.member.confirm();
    expect(b.assignments.at(-1)).toBe('b of b');
    await expect(a.member.confirm()).rejects.toMatchObject({ reason: 'Closed' });
    expect([...a.faults, ...b.faults]).toEqual([]);
    await b.member.leave();
  });

  test('takes over from one that dies without leaving', async () => {
    const groupId = uniqueName('group');
    const doomed = connect(kafka);
    const a = joinGroup(cluster, groupId, 'a');
    joinGroup(doomed, groupId, 'b', { sessionTimeoutMs: 3000 });
    await waitFor('both', () => a.assignments.at(-1) === 'a of a,b');
    await doomed.close();
    await waitFor('a alone', () => a.assignments.at(-1) === 'a of a');
    await a.member.leave();
  });

  test('commits offsets and holds partitions as lag tools expect', async () => {
    const [groupId, topic] = [uniqueName('group'), await createTopic(kafka, uniqueName('source'), 2)];
    expect(await fetchGroupOffsets(cluster, groupId)).toEqual([]);
    const { member } = joinGroup(cluster, groupId, 'a', {
      topics: [topic],
      partitionsOf: () => [{ topic, partition: 1 }],
    });
    const offsets = [{ topic, partition: 1, offset: 2 ** 40, metadata: 'done' }];
    await member.commitOffsets(offsets);

    expect(await fetchGroupOffsets(cluster, groupId)).toEqual(offsets);
    const { groups } = await withAdmin(kafka, (admin) => admin.describeGroups([groupId]));
    const { MemberMetadata, MemberAssignment } = kafkajs.AssignerProtocol;
    expect(groups[0]).toMatchObject({ protocolType: 'consumer', state: 'Stable' });
    expect(MemberMetadata.decode(groups[0]!.members[0]!.memberMetadata)?.topics).toEqual([topic]);
    expect(MemberAssignment.decode(groups[0]!.members[0]!.memberAssignment)?.assignment).toEqual({ [topic]: [1] });
    await member.leave();
  });

  test('names the broker setting that refuses its session timeout', async () => {
    const { member, faults } = joinGroup(cluster, uniqueName('group'), 'a', { sessionTimeoutMs: 10 });
    await waitFor('a fault', () => faults.length > 0);
    expect(faults[0]!.message).toContain('group.min.session.timeout.ms');
    await member.leave();
  });
});
