import type { Command } from 'commander';

const MORE_HELP = `
Other kinds of manifest are passed over. The exit code is 0 if all is valid, and 2 if not.

Examples:
  mullion validate flow.yaml store.yaml
  mullion validate --strict flows/
  kustomize build overlays/production | mullion validate -`;

export function register(program: Command): void {
  program
    .command('validate')
    .summary('check manifests, with no cluster')
    .description('Makes every check that needs no cluster, and names the file, line and field of each fault.')
    .argument('<file...>', 'manifests, folders of them, or - for standard input')
    .option('--strict', 'take warnings as errors')
    .addHelpText('after', MORE_HELP)
    .action(async (paths: string[], { strict }: { strict?: boolean }) => {
      const { loadManifests } = await import('../load.ts');
      const { flows, stores, connections, snapshots } = await loadManifests(paths, { strict, offline: true });
      for (const { kind, metadata } of [...connections, ...stores, ...flows, ...snapshots])
        console.log(`${kind} ${metadata.name} is valid`);
    });
}
