import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadProject } from '../../src/project/load.js';
import { folder, ROOT } from '../support/folder.js';

const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const page = read('docs/matrix-file.md');

it('names every key of the published schema, or leaves it to the page on fields, builds or waivers', () => {
  const { properties, $defs } = JSON.parse(read('json-schemas/matrix.schema.json'));
  const parts = ['place', 'field', 'adapter', 'build', 'consumer', 'scenario', 'waiver'].map((name) => $defs[name]);
  const pages = page + read('docs/fields.md') + read('docs/builds.md') + read('docs/waivers.md');
  const all = [
    { properties },
    properties.versions.additionalProperties,
    $defs.scenario.properties.fixtures.items,
    ...parts,
  ];
  expect(all.flatMap((part) => Object.keys(part.properties)).filter((key) => !pages.includes(`\`${key}\``))).toEqual(
    [],
  );
});

it('has examples that load as one project', () => {
  const examples = (text) => [...text.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml);
  const [[matrix, fixtures], [waivers]] = [page, read('docs/waivers.md')].map(examples);
  const place = folder({
    'matrix.yaml': matrix + fixtures.replace(/^(?=.)/gm, '    ') + waivers,
    ...{ 'schemas/job.v1.json': {}, 'schemas/job.v2.json': {}, 'fixtures/null-timeout.json': {}, 'src/job.ts': '' },
  });
  const project = loadProject(place.path('matrix.yaml'));
  expect([project.scenarios[0].fixtures.length, project.waivers.length]).toEqual([1, 1]);
});
