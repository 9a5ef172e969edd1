import { createHash, timingSafeEqual } from 'node:crypto';
import grpc from '@grpc/grpc-js';

/** Ends a call with this status. */
export class CallError extends Error {
  readonly code: grpc.status;

  constructor(code: grpc.status, message: string) {
    super(message);
    this.code = code;
  }
}

export interface AccessRules {
  /** Names, or prefixes followed by `*`. */
  readonly allowedTopics: readonly string[];
  /** Gives the tokens that are good now. Undefined lets everyone in. */
  readonly tokens: (() => Promise<readonly string[]>) | undefined;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export async function checkToken({ tokens }: AccessRules, metadata: grpc.Metadata): Promise<void> {
  if (!tokens) return;
  const offered = digest(String(metadata.get('authorization')[0] ?? ''));
  if ((await tokens()).some((token) => timingSafeEqual(offered, digest(`Bearer ${token}`)))) return;
  throw new CallError(grpc.status.UNAUTHENTICATED, 'The token is missing or wrong.');
}

export function checkTopic({ allowedTopics }: AccessRules, topic: string): void {
  if (!/^[-\w.]{1,249}$/.test(topic)) throw new CallError(grpc.status.INVALID_ARGUMENT, 'That is not a topic name.');
  const allows = (rule: string): boolean => (rule.endsWith('*') ? topic.startsWith(rule.slice(0, -1)) : topic === rule);
  // Not even "*" reaches Kafka's own topics.
  if (!topic.startsWith('__') && allowedTopics.some(allows)) return;
  throw new CallError(grpc.status.PERMISSION_DENIED, `The topic ${topic} is not on the adapter's allow-list.`);
}
