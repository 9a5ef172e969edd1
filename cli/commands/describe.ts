import { type Command, InvalidArgumentError, Option } from 'commander';

interface Flags {
  readonly generation: number;
  readonly output: 'text' | 'json' | 'mermaid';
}

function generationNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, such as 1.');
  return Number(text);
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
    .option(
      '--generation <number>',
      'the topics of this generation, which a move under Verify needs',
      generationNumber,
      0,
    )
    .addOption(
      new Option('-o, --output <format>', "how to print it; mermaid draws each flow's graph")
        .choices(['text', 'json', 'mermaid'])
        .default('text'),
    )
    .action(async (files: string[], { output, generation }: Flags) => {
      const [{ loadManifests }, { describeManifests, descriptionText }] = await Promise.all([
        import('../load.ts'),
        import('../description.ts'),
      ]);
      const manifests = await loadManifests(files);
      if (output === 'mermaid') return console.log((await import('../mermaid.ts')).mermaidOf(manifests.flows));
      const description = describeManifests(manifests, generation);
      console.log(output === 'json' ? JSON.stringify(description, null, 2) : descriptionText(description));
    });
}
