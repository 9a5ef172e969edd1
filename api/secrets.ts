/** One key of a Secret in the manifest's own namespace. */
export interface SecretRef {
  readonly name: string;
  readonly key: string;
}

/** Gives a Secret's current value. It is called for each new connection, so a rotated value is picked up. */
export type SecretReader = (ref: SecretRef) => Promise<string>;

/** What a `SecretReader` throws. Its message names the Secret and the key, and never a value. */
export class SecretMissing extends Error {
  readonly reason = 'SecretMissing';
}
