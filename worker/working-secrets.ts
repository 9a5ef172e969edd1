import type { Log } from '../system/log.ts';
import type { SecretReader, SecretRef, SignIn } from '../api/secrets.ts';
import { logFieldsOf } from './problems.ts';

/** Servers lock an account, or slow down, after many wrong logins. */
const RETRY_REJECTED_MS = 60_000;

type Values = Map<string, { readonly ref: SecretRef; readonly value: string }>;

/**
 * The kubelet renews a worker's Secret files whether or not the new values are right. So a worker remembers the values that
 * each server last accepted. The operator must not: its failing to log in is what holds a rollout back.
 */
export function keepingWorkingSecrets(current: SecretReader, log: Log): SecretReader {
  const logins = new WeakMap<object, Login>();
  const signIn = <T>(server: object, attempt: SignIn<T>): Promise<T> => {
    const login = logins.get(server) ?? new Login(current, log);
    logins.set(server, login);
    return login.signIn(attempt);
  };
  return Object.assign((ref: SecretRef) => current(ref), { signIn });
}

/** One server's values are kept together, since a certificate goes with its key and a user with its password. */
class Login {
  private readonly current: SecretReader;
  private readonly log: Log;
  /** A `#` field, so that no dump of the object shows it. */
  #accepted: Values = new Map();
  private rejectedAt = -Infinity;

  constructor(current: SecretReader, log: Log) {
    this.current = current;
    this.log = log;
  }

  async signIn<T>(attempt: SignIn<T>): Promise<T> {
    const accepted = this.#accepted;
    const changed = await this.changedSince(accepted);
    if (changed.length === 0) return this.withCurrent(attempt);
    const withAccepted = (): Promise<T> =>
      attempt(async (ref) => accepted.get(nameOf(ref))?.value ?? this.current(ref));

    // When both fail, the old values' fault is the one told: it is the true one if the server is merely down.
    if (performance.now() - this.rejectedAt < RETRY_REJECTED_MS) {
      return withAccepted().catch((fault: Error) => this.withCurrent(attempt).catch(() => Promise.reject(fault)));
    }
    try {
      return await this.withCurrent(attempt);
    } catch (error) {
      this.rejectedAt = performance.now();
      const outcome = await withAccepted();
      const fields = { secrets: changed, ...logFieldsOf(error) };
      this.log.warn('A Secret has a new value that does not work. Keeping the last one that did', fields);
      return outcome;
    }
  }

  private async withCurrent<T>(attempt: SignIn<T>): Promise<T> {
    const read: Values = new Map();
    const outcome = await attempt(async (ref) => {
      const value = await this.current(ref);
      read.set(nameOf(ref), { ref, value });
      return value;
    });
    this.#accepted = read;
    this.rejectedAt = -Infinity;
    return outcome;
  }

  /** The names of those that now have another value, or none. */
  private async changedSince(accepted: Values): Promise<string[]> {
    const changed: string[] = [];
    for (const [name, { ref, value }] of accepted) {
      if ((await this.current(ref).catch(() => undefined)) !== value) changed.push(name);
    }
    return changed;
  }
}

function nameOf({ name, key }: SecretRef): string {
  return `${name}/${key}`;
}
