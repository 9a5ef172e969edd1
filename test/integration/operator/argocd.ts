import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../../api/package-root.ts';
import { run, tool, uniqueName } from '../../sandbox/index.ts';
import type { World } from './world.ts';

export const kustomize = async (folder: string) =>
  run(await tool('kustomize'), ['build', packagePath(`examples/argocd/${folder}`)]);

/** What the `argocd` command makes of an object, with the example's health script. */
export async function healthOf(world: World, object: unknown) {
  const [file, settings] = ['object', 'argocd-cm'].map((name) =>
    join(world.supervisor.dir, `${uniqueName(name)}.yaml`),
  ) as [string, string];
  writeFileSync(file, JSON.stringify(object));
  writeFileSync(settings, await kustomize('health'));
  const args = ['admin', 'settings', 'resource-overrides', 'health', file, '--argocd-cm-path', settings];
  const env = { HOME: world.supervisor.dir, KUBECONFIG: world.api.kubeconfig };
  return /STATUS: (\w+)/.exec(await run(await tool('argocd'), args, { env }))?.[1];
}
