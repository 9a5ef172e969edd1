import { globSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { checkFlow } from '../../../api/check.ts';
import { crdName } from '../../../api/crd.ts';
import type { AggregationFlow } from '../../../api/flow.ts';
import { KINDS } from '../../../api/kinds.ts';
import { packagePath } from '../../../api/package-root.ts';
import { startApiServer, waitFor } from '../../sandbox/index.ts';
import { flowManifest } from '../../support/flows.ts';
import { AT_THE_LIMITS, INVALID } from '../../unit/api/invalid.ts';

let server: Awaited<ReturnType<typeof startApiServer>>;

beforeAll(async () => {
  server = await startApiServer();
  // Applied client-side, which has the tighter limit on size.
  await server.kubectl(['apply', '-f', packagePath('crds')]);
  await server.kubectl(['wait', '--for=condition=Established', 'crd', '--all', '--timeout=120s']);
});
afterAll(() => server?.stop());

const apply = async (manifest: object, ...flags: string[]) =>
  JSON.parse(
    await server.kubectl(['apply', '--server-side', '-o', 'json', '-f', '-', ...flags], JSON.stringify(manifest)),
  );

describe('the API server', () => {
  it.each(KINDS)('stores the CRD of $kind as it was written', async (kind) => {
    const written = parse(readFileSync(packagePath('crds', `${crdName(kind)}.yaml`), 'utf8'));
    const stored = await server.get('crd', crdName(kind));
    expect(stored.spec).toEqual({ ...written.spec, conversion: { strategy: 'None' } });
  });

  it.each(INVALID)('refuses %s', async (_, manifest, field) => {
    const name = /(\w*)$/.exec(field)![1];
    await expect(apply(manifest, '--dry-run=server')).rejects.toThrow(
      new RegExp(`(is invalid|typed patch object).*${name}`, 's'),
    );
  });

  it.each(AT_THE_LIMITS)('accepts %s, with the same defaults as our check', async (_, manifest) => {
    expect((await apply(manifest, '--dry-run=server')).spec).toEqual((checkFlow(manifest) as AggregationFlow).spec);
  });

  it('marks a new flow as not yet seen, scales it and lists it by category', async () => {
    expect((await apply(flowManifest({}, { name: 'scaled' }))).status).toEqual({ observedGeneration: -1 });
    await server.kubectl(['scale', 'flow', 'scaled', '--replicas=3']);
    expect((await server.get('aggflow', 'scaled')).spec.replicas).toBe(3);
    expect(await server.kubectl(['get', 'mullion'])).toMatch(/NAME +READY .*AGE\n.*scaled/);
  });

  it('gives every example back as it was applied, defaults aside', async () => {
    const paths = globSync('examples/*/flow.yaml', { cwd: packagePath() });
    expect(paths.length).toBeGreaterThanOrEqual(12);
    for (const path of paths) {
      const written = parse(readFileSync(packagePath(path), 'utf8'));
      expect((await apply(written)).spec, path).toEqual((checkFlow(written) as AggregationFlow).spec);
    }
  });

  it('explains a field to kubectl', async () => {
    const explained = await waitFor('the schema', () =>
      server.kubectl(['explain', 'aggregationflow.spec.source.time']),
    );
    expect(explained).toMatch(/maxOutOfOrder\s+<string>\s+How far a partition's watermark trails/);
  });

  it('lets flowId be spelt out, but never changed or dropped', async () => {
    await apply(flowManifest({}, { name: 'implied' }));
    await apply(flowManifest({ flowId: 'implied' }, { name: 'implied' }));
    await expect(apply(flowManifest({ flowId: 'other' }, { name: 'implied' }))).rejects.toThrow('flowId cannot change');
    await apply(flowManifest({ flowId: 'old' }, { name: 'renamed' }));
    await expect(apply(flowManifest({}, { name: 'renamed' }))).rejects.toThrow('flowId cannot change');
  });
});
