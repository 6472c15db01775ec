import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folder, fourcell } from '../support/folder.js';

const SAMPLES = {
  'old.json': { title: 'Lamp', price: 4.5, stock: 0 },
  'new.json': { label: 'Lamp', price_cents: 450, left: 0 },
};
const INIT = ['init', 'old.json', 'new.json'];

test('with no samples it writes a project that holds, and then changes nothing', async () => {
  const project = folder();
  const { samples, written } = await project.answer(0, ['init']);
  expect(samples).toBeNull();
  expect(written.filter((file) => !project.has(file))).toEqual([]);
  expect((await project.answer(0, ['run'])).risks.map(({ code }) => code)).toEqual(['unreviewed']);
  expect((await project.answer(0, ['init'])).written).toEqual([]);
});

test('it says what it drafted, what is open and what comes next', async () => {
  expect(await folder(SAMPLES).exec(INIT)).toEqual({
    code: 0,
    stderr: '',
    stdout: `Drafted from the values, for you to review
  - title → label: renamed
  - price → price_cents: renamed, from USD to minor units; USD is a placeholder,
    as no currency goes with it

Left for you to settle, and untested until then
  - stock (0) may have become left (0), but the values cannot tell

Wrote
  - matrix.yaml
  - schemas/v1.json
  - schemas/v2.json
  - consumers/reader-v1.ts
  - consumers/reader-v2.ts
  - consumers/read.ts
  - json-schemas/matrix.schema.json

Next
  1. npx fourcell run
  2. Check each REVIEW and SETTLE comment in matrix.yaml, then delete it.
  3. Call your real code from consumers/reader-v1.ts and consumers/reader-v2.ts.
     Until then, the verdict is only about these starters.
`,
  });
});

test('overwriting needs --yes and keeps a .bak, and a dry run writes nothing', async () => {
  const project = folder({ ...SAMPLES, 'matrix.yaml': 'mine' });
  const dry = await project.answer(0, [...INIT, '--dry-run']);
  expect([dry.written.length, dry.replaced]).toEqual([7, ['matrix.yaml']]);
  expect((await project.failure(5, INIT)).error).toBe('this would overwrite matrix.yaml');
  expect(readdirSync(project.dir).sort()).toEqual(['matrix.yaml', 'new.json', 'old.json']);
  expect(await project.answer(0, [...INIT, '--yes'])).toEqual(dry);
  expect(project.read('matrix.yaml.bak')).toBe('mine');
});

test('--config places the project, and samples outside it are copied as they are spelt', async () => {
  const project = folder({ ...SAMPLES, 'old.json': '{"price":4.50}' });
  const { next } = await project.answer(0, [...INIT, '--config', 'my tests/cart.yaml']);
  expect(next).toBe("fourcell run --config 'my tests/cart.yaml'");
  expect(project.read('my tests/fixtures/old.json')).toBe('{\n  "price": 4.50\n}\n');
  expect((await fourcell(project.path('my tests'), ['run', '--config', 'cart.yaml'])).code).toBe(0);
});

test('a sample is never overwritten, under any name', async () => {
  const project = folder({ 'schemas/v1.json': { a: 'x' }, 'new.json': { b: 'x' } });
  symlinkSync(project.path('schemas/v1.json'), project.path('link.json'));
  for (const old of ['schemas/v1.json', 'link.json']) {
    const { error } = await project.failure(2, ['init', old, 'new.json', '--yes']);
    expect(error).toBe('schemas/v1.json is a sample, and init would write over it');
  }
});

test('editors get the schema of the installed package, or else a copy', async () => {
  const linkIn = (project, file) => project.read(file).split('\n')[0].replace('# yaml-language-server: $schema=', '');
  const installed = folder({ 'node_modules/fourcell/json-schemas/matrix.schema.json': {} });
  await installed.answer(0, ['init', '--config', 'contracts/matrix.yaml']);
  expect(linkIn(installed, 'contracts/matrix.yaml')).toBe('../node_modules/fourcell/json-schemas/matrix.schema.json');
  expect(installed.has('contracts/json-schemas')).toBe(false);

  const bare = folder();
  await bare.answer(0, ['init']);
  expect(JSON.parse(bare.read(linkIn(bare, 'matrix.yaml'))).properties).toHaveProperty('consumers');
});

test('samples saved with a byte order mark, or as UTF-16, give the same draft', async () => {
  const textOf = (name) => `\ufeff${JSON.stringify(SAMPLES[name], null, 2).replaceAll('\n', '\r\n')}`;
  const saved = folder({ 'old.json': textOf('old.json'), 'new.json': Buffer.from(textOf('new.json'), 'utf16le') });
  expect(await saved.answer(0, INIT)).toEqual(await folder(SAMPLES).answer(0, INIT));
});

test('a number that a sample writes as 1.0 is not pinned to whole ones', async () => {
  const project = folder({ 'sample.json': '{"ratio": 1.0, "count": 1}' });
  await project.answer(0, ['init', 'sample.json']);
  const { ratio, count } = JSON.parse(project.read('schemas/v1.json')).properties;
  expect([ratio.type, count.type]).toEqual(['number', 'integer']);
});

test('one sample pins a producer to a closed schema', async () => {
  const project = folder({ 'sample.json': { id: 7, tags: [{ name: 'a' }] }, 'out.json': { id: 8, tags: [] } });
  await project.answer(0, ['init', 'sample.json', '--config', 'alone/matrix.yaml']);
  expect((await project.answer(0, ['run', '--config', 'alone/matrix.yaml'])).risks.map(({ code }) => code)).toEqual([
    'unreviewed',
  ]);
  await project.answer(0, ['init', 'sample.json', '--config', 'pin/matrix.yaml', '--', 'cat', 'out.json']);
  await project.answer(0, ['verify', '--config', 'pin/matrix.yaml']);
  project.write({ 'out.json': { id: 8, tags: [{ name: 'b', colour: 'red' }] } });
  expect((await project.exec(['verify', '--config', 'pin/matrix.yaml'])).stdout).toContain('colour');
  await project.answer(1, ['run', '--config', 'pin/matrix.yaml']);
});

test.each([
  [['old.json', '--module', 'app.mjs'], 2, 'init needs two samples for the code to read'],
  [['old.json', 'new.json', '--ref', 'v1'], 2, '--ref needs the code that shipped'],
  [['old.json', 'new.json', '--module', 'app.mjs'], 2, expect.stringMatching(/gives the same result whatever/)],
  [['old.json', 'new.json', '--module', 'quiet.mjs'], 2, expect.stringMatching(/reads the old sample as {}/)],
  [['old.json', 'gone.json'], 4, 'gone.json does not exist'],
  [['broken.json', 'new.json'], 2, expect.stringMatching(/^broken.json:1:6: cannot be read as JSON/)],
  [['empty.json', 'new.json'], 2, 'empty.json holds no value to read'],
  [['deep.json', 'new.json'], 2, 'deep.json is nested more than 50 levels deep'],
  [['long.json', 'new.json'], 2, 'long.json holds more than 100,000 values'],
  [['wide.json', 'new.json'], 2, 'wide.json has more than 2,000 different paths'],
])('init %s is refused, and writes nothing', async (args, code, error) => {
  const project = folder({
    ...SAMPLES,
    'app.mjs': 'export default () => 1;',
    'quiet.mjs': 'export default (p) => (p.price > 5 ? { dear: true } : {});',
    'broken.json': '{"a":}',
    'empty.json': { a: null, b: [] },
    'deep.json': `${'['.repeat(60)}1${']'.repeat(60)}`,
    'long.json': `[${Array(100_000).fill(1)}]`,
    'wide.json': Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`k${i}`, i])),
  });
  expect((await project.failure(code, ['init', ...args])).error).toEqual(error);
  expect(project.has('matrix.yaml')).toBe(false);
});
