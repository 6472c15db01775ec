import { expect, test } from 'vitest';
import { closed, fare, migration, moduleOf, READ_CENTS, record } from '../support/projects.js';
import { cast, single } from '../support/run.js';
import { examplesOf, found, fuzz } from './support.js';

const reads = (source) => ({ expect: { n: 6 }, v1: source });

test('a field dropped, nulled or given another type is held to the reading before it drifted', async () => {
  const answer = await fuzz(
    single({
      refuses: reads(`(p) => ({ n: must(p.n, 'number') })`),
      saysNull: reads(`(p) => ({ n: typeof p.n === 'number' ? p.n : null })`),
      coerces: reads(`(p) => ({ n: p.n == null ? null : Number(p.n) })`),
      ignores: reads('() => ({ n: 6 })'),
      invents: reads('(p) => ({ n: Number(p.n ?? 0) })'),
      passesText: reads('(p) => ({ n: p.n })'),
    }),
  );
  expect(found(answer)).toEqual([
    'invents@v1 on v1: missing wrong',
    'invents@v1 on v1: null wrong',
    'passesText@v1 on v1: retyped wrong',
  ]);
  const { payload, from, field } = examplesOf(answer).find(({ fixture }) => fixture === 'retyped');
  expect([payload, field]).toEqual([{ n: String(from.n) }, 'n']);
});

test('a renamed key counts as missing, and may be passed through', async () => {
  const answer = await fuzz(
    single({
      fuzzy: reads(`(p) => ({ n: 'n_renamed' in p ? -1 : must(p.n, 'number') })`),
      echoes: reads('(p) => ({ ...p, n: p.n == null ? null : Number(p.n) })'),
    }),
  );
  expect(examplesOf(answer).map(({ build, fixture, payload }) => [build, fixture, Object.keys(payload)])).toEqual([
    ['fuzzy@v1', 'missing', ['n_renamed']],
  ]);
});

test('a number that is declared as text is retyped to a number', async () => {
  const answer = await fuzz(
    migration({
      fields: { id: { v1: 'id', v2: { path: 'ref', as: 'string' } } },
      payloads: { v1: { id: 6 } },
      expect: { id: '61' },
      v1: `(p) => ({ id: String(must(p.id, 'number')) + 1 })`,
      v2: '(p) => ({ id: p.ref + 1 })',
    }),
  );
  const retyped = examplesOf(answer).filter(({ fixture }) => fixture === 'retyped');
  expect(retyped.map(({ build, version, payload }) => [build, version, typeof payload.ref])).toContainEqual([
    'app@v2',
    'v2',
    'number',
  ]);
});

test.each([
  ['an open schema', {}, ['strict@v1 on v1: extra rejected']],
  ['a closed one', closed, []],
])('refusing an unknown key, under %s', async (_, more, expected) => {
  const strict = reads(`(p) => ({ n: must(Object.keys(p).length === 1 && p.n, 'number') })`);
  const files = single({ strict }, { 's.json': record({ n: { type: 'integer' } }, more) });
  files['matrix.yaml'].versions.v1.schema = 's.json';
  expect(found(await fuzz(files))).toEqual(expected);
});

test('keys are reordered in records at any depth, and never in a map', async () => {
  const point = record({ x: { type: 'integer' }, y: { type: 'integer' } });
  const schema = record({
    path: { type: 'array', items: point },
    rates: { type: 'object', additionalProperties: { type: 'integer' } },
  });
  const files = single({}, { 's.json': schema });
  const matrix = files['matrix.yaml'];
  Object.assign(matrix, { fields: undefined, versions: { v1: { schema: 's.json' } } });
  matrix.scenarios.six.payloads.v1 = { path: [{ x: 1, y: 2 }], rates: { a: 1, b: 2 } };
  cast(
    { matrix, files },
    {
      byPlace: { expect: { all: [1, 2] }, v1: '(p) => ({ all: p.path.flatMap(Object.values) })' },
      byName: { expect: { all: [1, 2] }, v1: '(p) => ({ all: p.path.flatMap(({ x, y }) => [x, y]) })' },
      inOrder: { expect: { all: [1, 2] }, v1: '(p) => ({ all: Object.values(p.rates) })' },
    },
  );
  expect(found(await fuzz(files))).toEqual(['byPlace@v1 on v1: valid wrong']);
});

const HEEDLESS = READ_CENTS.replace(/\n.*the two costs differ.*/, '');
const PREFERS_OLD = HEEDLESS.replace('amount: fare', `amount: typeof fare.cost === 'number' ? fare.cost : fare`);

test.each([
  ['reject', 'the new side', HEEDLESS, true],
  ['reject', 'the old side', PREFERS_OLD, true],
  ['prefer-new', 'the new side', HEEDLESS, false],
  ['prefer-new', 'the old side', PREFERS_OLD, true],
  ['prefer-old', 'the old side', PREFERS_OLD, false],
  [undefined, 'the new side', HEEDLESS, false],
])('dual fields that disagree under %s, read from %s', async (policy, _, source, fails) => {
  const answer = await fuzz(
    fare(({ matrix, files }) => {
      matrix.fields.cost.conflict = policy;
      files['till-v2.mjs'] = moduleOf(source);
    }),
  );
  expect(found(answer)).toEqual(fails ? ['till@v2 on v2: conflict wrong'] : []);
});

test('a field with a default must read as that default, and an optional one as home has it', async () => {
  const project = (v2) =>
    migration({
      fields: { tries: { v1: 'tries', v2: 'attempts', default: 3 }, note: { v1: 'note', v2: 'memo', optional: true } },
      payloads: { v1: { tries: 5, note: 'by the door' } },
      expect: { tries: 5 },
      v1: `(p) => ({ tries: must(p.tries ?? 3, 'number'), note: p.note ?? 'none' })`,
      v2,
    });
  const sound = `(p) => ({ tries: must(p.attempts ?? 3, 'number'), note: p.memo ?? 'none' })`;
  expect(found(await fuzz(project(sound)))).toEqual([]);
  expect(found(await fuzz(project(sound.replace('?? 3', '?? 1'))))).toContain('app@v2 on v2: missing wrong');
  expect(found(await fuzz(project(sound.replace('none', 'nil'))))).toContain('app@v2 on v1: valid wrong');
});
