import { sourcesOf } from '../api/endpoints.ts';
import { type FlowLayout, isInternal, localSourceTopics } from './layout.ts';

export type Operation =
  'Read' | 'Write' | 'Create' | 'Delete' | 'Alter' | 'Describe' | 'DescribeConfigs' | 'AlterConfigs';

export interface AclResource {
  readonly type: 'Topic' | 'Group' | 'TransactionalId';
  readonly name: string;
  readonly pattern: 'Literal' | 'Prefixed';
}

export interface Acl extends AclResource {
  readonly operation: Operation;
  readonly purpose: string;
}

type Grants = Partial<Record<Operation, string | false>>;

/** The topics of the snapshots that are taken of a flow, and of the one that it starts from. */
export interface SnapshotTopics {
  readonly taken: readonly string[];
  readonly restored?: string | undefined;
}

const NO_SNAPSHOTS: SnapshotTopics = { taken: [] };

/**
 * The least that workers need. Kafka lets Read, Write, Delete and Alter imply Describe, and AlterConfigs
 * imply DescribeConfigs, so no list repeats those.
 */
export function workerAcls(layout: FlowLayout, { taken, restored } = NO_SNAPSHOTS): Acl[] {
  const trims = layout.topics.some(({ required }) => required['cleanup.policy'] === 'delete');
  const size = 'learn the largest batch';
  return [
    ...grant(sources(layout), { Read: 'read events' }),
    ...grant(internal(layout, 'Topic'), {
      Read: 'restore state, read the shuffle',
      Write: 'commit state, write the shuffle',
      Delete: trims && 'trim what has been consumed',
      DescribeConfigs: size,
    }),
    ...grant(outputs(layout), { Write: 'write results or dead letters', DescribeConfigs: size }),
    ...grant(taken.map(topic), { Read: 'agree on the cut', Write: 'write the snapshot', DescribeConfigs: size }),
    ...grant(restored === undefined ? [] : [topic(restored)], { Read: 'start from the snapshot' }),
    ...grant(internal(layout, 'Group'), { Read: 'share tasks, commit offsets' }),
    ...grant(internal(layout, 'TransactionalId'), { Write: 'commit transactions' }),
  ];
}

/** The least that provisioning needs, whether the operator does it or `mullion worker`. */
export function operatorAcls(layout: FlowLayout, { taken, restored } = NO_SNAPSHOTS): Acl[] {
  const { kafka, deletionPolicy } = layout.flow.spec;
  const deletes = deletionPolicy === 'Delete' && 'deletionPolicy: Delete';
  const record: Grants = { Read: 'learn whose state it is, and where', Write: 'record moves and snapshots' };
  const check: Grants = { Describe: 'check that it exists', DescribeConfigs: 'check its settings' };
  const manage: Grants = {
    Create: 'create internal topics',
    Alter: 'add partitions as the source grows',
    AlterConfigs: 'mend their settings',
    Delete: deletes || 'remove what a move has left',
  };
  const creates = kafka.topics.provisioning === 'Create';
  return [
    ...grant(sources(layout), { Describe: 'count partitions' }),
    ...grant(internal(layout, 'Topic'), {
      ...(creates ? manage : { DescribeConfigs: check.DescribeConfigs }),
      ...record,
    }),
    ...grant(outputs(layout), { Create: creates && 'create it if it is missing', ...check }),
    ...grant(taken.map(topic), {
      Create: creates && 'create it',
      Read: 'follow the snapshot',
      Write: 'begin the snapshot',
      DescribeConfigs: check.DescribeConfigs,
      Delete: creates && 'remove it with its FlowSnapshot',
    }),
    ...grant(restored === undefined ? [] : [topic(restored)], { Read: 'check that the snapshot fits' }),
    ...grant(internal(layout, 'Group'), { Delete: deletes }),
    ...grant(internal(layout, 'TransactionalId'), { Write: 'fence the workers of an old state version' }),
  ];
}

/** What each source with a cluster of its own needs there. Workers and provisioning sign in to it as one user. */
export function sourceClusterAcls({ flow }: FlowLayout): { source: string; acls: Acl[] }[] {
  return sourcesOf(flow.spec).flatMap(({ name, kafka, topics }) =>
    kafka === undefined ? [] : [{ source: name, acls: grant(topics.map(topic), { Read: 'read events' }) }],
  );
}

function grant(resources: readonly AclResource[], grants: Grants): Acl[] {
  return resources.flatMap((resource) =>
    Object.entries(grants).flatMap(([operation, purpose]) =>
      purpose ? [{ ...resource, operation: operation as Operation, purpose }] : [],
    ),
  );
}

function topic(name: string): AclResource {
  return { type: 'Topic', name, pattern: 'Literal' };
}

function sources({ flow }: FlowLayout): AclResource[] {
  return localSourceTopics(flow.spec).map(topic);
}

function outputs({ topics }: FlowLayout): AclResource[] {
  return topics.filter((each) => !isInternal(each)).map(({ name }) => topic(name));
}

/** The prefix stops before the state version's number, so that a new version needs no new ACL. */
function internal({ names }: FlowLayout, type: AclResource['type']): AclResource[] {
  return [{ type, name: names.group.replace(/\d+$/, ''), pattern: 'Prefixed' }];
}
