import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** A layer may import only from the layers before it. */
const LAYERS = [
  ['api'],
  ['engine'],
  ['system'],
  ['kafka'],
  ['stores'],
  ['generations'],
  ['operator', 'worker'],
  ['cli'],
];

/** The same holds for the folders of engine/. */
const ENGINE_LAYERS = [
  'bytes',
  'values',
  'time',
  'expressions',
  'storage',
  'state',
  'aggregates',
  'events',
  'plan',
  'shuffle',
  'processors',
  'windows',
  'runtime',
];

/** The one folder that may import each driver. */
const DRIVERS = {
  '@kubernetes/client-node': 'operator',
  '@platformatic/kafka': 'kafka',
  kafkajs: 'kafka',
  lmdb: 'stores/disk',
  pg: 'stores/postgres',
  'cassandra-driver': 'stores/cassandra',
  '@grpc/grpc-js': 'stores/adapter',
};

function importRules(folder) {
  const [layer, inner] = folder.split('/');
  const level = LAYERS.findIndex((names) => names.includes(layer));
  const above = [...LAYERS.slice(level).flat(), 'test', 'bench'].filter((name) => name !== layer);
  if (layer === 'engine' && inner) above.push(...ENGINE_LAYERS.slice(ENGINE_LAYERS.indexOf(inner) + 1));
  const drivers = Object.keys(DRIVERS).filter((name) => DRIVERS[name] !== folder);
  const relative = `^(\\.\\./)+(${above.join('|')})/`;
  const message = `${folder}/ may import only from the layers below it.`;
  return {
    files: [`${folder}/**/*.ts`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            { regex: relative, message },
            { regex: `^(${drivers.join('|')})(/|$)`, message: 'Only its own folder may import a driver.' },
          ],
        },
      ],
      'no-restricted-syntax': [
        'error',
        { selector: `ImportExpression[source.value=/${relative.replaceAll('/', '\\x2f')}/]`, message },
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  typescript.configs.recommended,
  { rules: { eqeqeq: 'error', '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }] } },
  {
    files: LAYERS.flat().map((layer) => `${layer}/**/*.ts`),
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'max-depth': ['error', 4],
    },
  },
  [...new Set([...LAYERS.flat(), ...ENGINE_LAYERS.map((name) => `engine/${name}`), ...Object.values(DRIVERS)])].map(
    importRules,
  ),
);
