import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadKubeConfig } from '../../../operator/kube/config.ts';

test('a kubeconfig that is not YAML is refused by its line, and its token is not repeated', () => {
  const folder = mkdtempSync(join(tmpdir(), 'mullion-kubeconfig-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'config');
  writeFileSync(file, 'users:\n- name: me\n  user:\n    token: hunter2\n   client-key-data: hunter3\n');
  expect(() => loadKubeConfig(file)).toThrow(/^The kubeconfig is not valid YAML, near line 5\. Correct it\.$/);
});
