import { expect, it } from 'vitest';
import { attempt } from '../../sandbox/index.ts';

const BASE = ['cli/main.ts', 'adapter', '--bootstrap-servers', '127.0.0.1:1', '--allow-topic', 'state'];

it.each([
  [[], 'Give either --token-file or'],
  [['--token-file', 'test/absent'], 'Cannot read test/absent'],
  [['--no-token', '--allow-topic', 'a,b'], 'one topic name'],
  [['--no-token', '--tls-cert-file', 'LICENSE'], 'go together'],
  [['--no-token', '--tls-cert-file', 'LICENSE', '--tls-key-file', 'LICENSE'], 'must be a PEM certificate'],
])('the adapter exits 2 when called with %j', async (flags, problem) => {
  const { code, stderr } = await attempt(process.execPath, [...BASE, ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(problem)]);
});
