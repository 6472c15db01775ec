import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadProject } from '../../src/project/load.js';
import { folder, ROOT } from '../support/folder.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const page = read('docs/matrix-file.md');

it('names every key of the published schema, or leaves it to the page on builds or the recipes', () => {
  const { properties, $defs } = JSON.parse(read('json-schemas/matrix.schema.json'));
  // Only editors read $schema.
  const { $schema, ...keys } = properties;
  const parts = ['place', 'field', 'adapter', 'build', 'consumer', 'scenario', 'waiver'].map((name) => $defs[name]);
  const pages = page + read('docs/consumers.md') + read('docs/recipes.md');
  const all = [
    { properties: keys },
    properties.versions.additionalProperties,
    $defs.scenario.properties.fixtures.items,
    ...parts,
  ];
  const isNamed = (key) => new RegExp(`\`${key}\`|\\b${key}:\\s`).test(pages);
  expect(all.flatMap((part) => Object.keys(part.properties)).filter((key) => !isNamed(key))).toEqual([]);
});

it('has types that are generated from the current schema', () => {
  const derived = execFileSync(process.execPath, ['scripts/matrix-types.mjs'], { cwd: ROOT, encoding: 'utf8' });
  expect(read('src/project/matrix-types.ts'), 'Run "npm run generate".').toBe(derived);
});

it('has examples that load as one project', () => {
  const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => parse(yaml));
  const findSection = (name) => examples.findLast((example) => name in example)[name];
  const [matrix] = examples;
  const place = folder({
    'matrix.yaml': {
      ...matrix,
      scenarios: { ...matrix.scenarios, ...examples.find(({ scenarios }) => scenarios?.['short-job']).scenarios },
      producers: findSection('producers'),
      waivers: findSection('waivers'),
    },
    'schemas/job.v1.json': {},
    'schemas/job.v2.json': {},
    'fixtures/short.v1.json': { task: 'ping', timeout: 2 },
    'fixtures/null-timeout.json': {},
    'job.ts': '',
  });
  const { scenarios, producers, waivers } = loadProject(place.path('matrix.yaml'));
  expect([scenarios[1].fixtures.length, producers.length, waivers.length]).toEqual([1, 1, 1]);
});
