import type { Static } from '@sinclair/typebox';
import { flag, needs, object, optional, secretRef, text } from './fields.ts';

export const TlsSpec = object(
  "Turns TLS on. `{}` verifies the server against the system's authorities.",
  {
    caSecretRef: optional(secretRef("PEM certificates of the authorities to trust, in place of the system's.")),
    certSecretRef: optional(secretRef('A PEM client certificate, for mutual TLS.')),
    keySecretRef: optional(secretRef("The client certificate's PEM private key.")),
    serverName: optional(text("The name to expect in the server's certificate, if it is not the host's.")),
    insecureSkipVerify: optional(flag('Accepts any certificate. For trials only.')),
  },
  { rules: [needs('certSecretRef', 'keySecretRef'), needs('keySecretRef', 'certSecretRef')] },
);
export type TlsSpec = Static<typeof TlsSpec>;
