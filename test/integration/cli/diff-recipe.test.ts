import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { tool } from '../../sandbox/kube-tools.ts';
import { MULLION_MAIN } from '../../sandbox/mullion.ts';

test("the Argo CD example's check passes a move and a new overlay, and fails a refused edit", async ({
  onTestFinished,
}) => {
  const folder = mkdtempSync(join(tmpdir(), 'mullion-recipe-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [bin, repository] = [join(folder, 'bin'), join(folder, 'repository')];
  mkdirSync(bin);
  symlinkSync(await tool('kustomize'), join(bin, 'kustomize'));
  writeFileSync(join(bin, 'mullion'), `#!/bin/sh\nexec "${process.execPath}" "${MULLION_MAIN}" "$@"\n`, {
    mode: 0o755,
  });
  cpSync(packagePath('examples/argocd'), repository, { recursive: true });
  const shell = (script: string) =>
    spawnSync('sh', ['-c', script], {
      cwd: repository,
      encoding: 'utf8',
      env: { ...process.env, PATH: `${bin}:${process.env.PATH}` },
    });
  const commit = 'git -c user.name=test -c user.email=test@example.com commit -qm base';
  expect(shell(`git init -q && git add base overlays/production && ${commit}`).status).toBe(0);
  const flow = join(repository, 'base/flow.yaml');
  const base = readFileSync(flow, 'utf8');

  writeFileSync(flow, `${base}  shufflePartitions: 32\n`);
  const moved = shell('ci/diff.sh HEAD');
  expect(moved).toMatchObject({ status: 0, stdout: expect.stringMatching(/the state moves[^]*it is new/) });

  writeFileSync(flow, base.replace(/key: event\.\w+/, 'key: event.other'));
  const refused = shell('ci/diff.sh HEAD');
  expect(refused).toMatchObject({ status: 1, stdout: expect.stringMatching(/REFUSED \(spec\.steps\[.+\]\.key\)/) });
});
