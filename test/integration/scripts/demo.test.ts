import { expect, test } from 'vitest';
import { packagePath } from '../../../api/package-root.ts';
import { run } from '../../sandbox/index.ts';

test(
  'without a cluster, the demo says so and still gives exact totals after a kill',
  { timeout: 400_000 },
  async () => {
    const shown = await run(process.execPath, [packagePath('scripts/demo/main.ts'), '--local']);
    expect(shown).toMatch(
      /No cluster this time[^]*"airport":\{"iata":"\w+","city"[^]*SIGKILL to worker[^]*All \d{4} results are exact/,
    );
  },
);
