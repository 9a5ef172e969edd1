import { type Command, Option } from 'commander';

interface Flags {
  readonly output: 'text' | 'json';
}

export function register(program: Command): void {
  program
    .command('describe')
    .summary('print the stages, topics, ACLs and DDL that flows and stores need')
    .description(
      "Prints each flow's stages, its topics and the least ACLs for its Kafka user, and each store's DDL and grants. " +
        'It connects to nothing.',
    )
    .argument('<file...>', 'manifests: flows, and the WindowStores that they use')
    .addOption(new Option('-o, --output <format>', 'how to print it').choices(['text', 'json']).default('text'))
    .action(async (files: string[], { output }: Flags) => {
      const [{ loadManifests }, { describeManifests, descriptionText }] = await Promise.all([
        import('../load.ts'),
        import('../description.ts'),
      ]);
      const description = describeManifests(await loadManifests(files));
      console.log(output === 'json' ? JSON.stringify(description, null, 2) : descriptionText(description));
    });
}
