import { randomBytes } from 'node:crypto';
import { FIELD_MANAGER, hasCode, KubeError, type KubeClient } from './client.ts';
import { clip } from './conditions.ts';
import { EVENTS, type Draft, type KubeObject, type Resource } from './objects.ts';

export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
  /** Ends the Event's name, so that the same news cannot be recorded twice. */
  readonly id?: string;
}

function eventOf({ apiVersion, kind }: Resource, { metadata }: KubeObject, notice: Notice): Draft {
  const { type, reason, message, id = randomBytes(8).toString('hex') } = notice;
  const { namespace, name, uid } = metadata;
  const now = new Date().toISOString();
  return {
    metadata: { namespace, name: `${name.slice(0, 200).replace(/[-.]+$/, '')}.${id}` },
    involvedObject: { apiVersion, kind, namespace, name, uid },
    type,
    reason,
    message: clip(message, 1024),
    source: { component: FIELD_MANAGER },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

export async function recordEvent(
  client: KubeClient,
  resource: Resource,
  object: KubeObject,
  notice: Notice,
): Promise<void> {
  await client.create(EVENTS, eventOf(resource, object, notice)).catch((error: unknown) => {
    if (!hasCode(error, 409)) throw error;
  });
}

/** Asks by a dry run, since an operator with namespaced Roles may not read Namespaces. */
export async function isNamespaceTerminating(
  client: KubeClient,
  resource: Resource,
  object: KubeObject,
): Promise<boolean> {
  try {
    await client.create(EVENTS, eventOf(resource, object, { type: 'Normal', reason: 'Probe', message: '' }), {
      dryRun: true,
    });
    return false;
  } catch (error) {
    return error instanceof KubeError && error.causes.includes('NamespaceTerminating');
  }
}
