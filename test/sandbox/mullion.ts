import { packagePath } from '../../api/package-root.ts';

/** What tests start as `mullion`. `make test` names the build, which starts in a fraction of the sources' time. */
export const MULLION_MAIN = packagePath(process.env.MULLION_TEST_MAIN ?? 'cli/main.ts');
