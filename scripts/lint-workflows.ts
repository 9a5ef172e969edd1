// Checks the GitHub workflows with actionlint, and their shell with ShellCheck.
import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { condaEnv } from '../test/sandbox/tools.ts';
import { VERSIONS } from '../test/sandbox/versions.ts';

const tools = await condaEnv('actionlint', [`actionlint=${VERSIONS.actionlint}`, `shellcheck=${VERSIONS.shellcheck}`]);
const args = [
  '-shellcheck',
  join(tools, 'bin/shellcheck'),
  ...globSync(['.github/workflows/*.yaml', 'examples/argocd/ci/*.yaml']),
];
process.exitCode = spawnSync(join(tools, 'bin/actionlint'), args, { stdio: 'inherit' }).status ?? 1;
