import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { EVENT_REASONS, PRODUCING_REASONS, READY_REASONS, SYNCED_REASONS } from '../../../api/reasons.ts';
import { STALL_REASONS } from '../../../api/worker-report.ts';
import { FORMAT_REASONS } from '../../../worker/formats/format.ts';

test('the troubleshooting page has one entry for every reason, and none for any other', () => {
  const page = readFileSync(packagePath('docs/troubleshooting.md'), 'utf8');
  const entries = [...page.matchAll(/^\| `(\w+)` +\| \S/gm)].map(([, reason]) => reason);
  const reasons = [...Object.keys(READY_REASONS), ...PRODUCING_REASONS, ...SYNCED_REASONS, ...EVENT_REASONS];
  expect(entries.sort()).toEqual(reasons.sort());
});

test("the workers' own reasons reach the status under their names", () => {
  for (const reason of STALL_REASONS) expect(READY_REASONS[reason]).toBe('stall');
  for (const reason of FORMAT_REASONS) expect(READY_REASONS[reason]).toBe('retry');
});
