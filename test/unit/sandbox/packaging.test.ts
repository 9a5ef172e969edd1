import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath, packageVersion } from '../../../api/package-root.ts';
import { IMAGE_CONFIG, packageFiles } from '../../sandbox/image/pack.ts';

const read = (path) => readFileSync(packagePath(path), 'utf8');

test('the Dockerfile makes the same tree, user and entry point as the image that the tests run', () => {
  const stage = read('Dockerfile')
    .split(/^FROM /m)
    .at(-1);
  const given = (instruction) => [...stage.matchAll(new RegExp(`^${instruction} (.*)`, 'gm'))].map((match) => match[1]);
  expect(given('COPY').sort()).toEqual(
    ['node_modules', ...packageFiles()].map((path) => `--from=build /app/${path} ${path}`).sort(),
  );
  expect({
    Entrypoint: JSON.parse(given('ENTRYPOINT')[0]),
    User: given('USER')[0],
    WorkingDir: given('WORKDIR')[0],
  }).toEqual(IMAGE_CONFIG);
});

test('the chart has the version of the package', () => {
  expect(parse(read('charts/mullion/Chart.yaml'))).toMatchObject({
    version: packageVersion(),
    appVersion: packageVersion(),
  });
});
