// Draws the manual's plots again: node docs/images/plots.ts [DIRECTORY]
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { packagePath } from '../../api/package-root.ts';

/** Each example's flow, and the script that it is run over. */
const SCRIPTS = {
  'team-scores': 'examples/team-scores/script.jsonl',
  'user-sessions': 'docs/images/user-sessions.jsonl',
};

const directory = process.argv[2] ?? packagePath('docs/images');
for (const [example, script] of Object.entries(SCRIPTS)) {
  const flow = packagePath(`examples/${example}/flow.yaml`);
  const plot = resolve(directory, `${example}.svg`);
  const call = [packagePath('cli/main.ts'), 'run', flow, '--script', packagePath(script), '--plot', plot];
  execFileSync(process.execPath, call, { stdio: 'pipe' });
}
