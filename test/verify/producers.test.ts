import { describe, expect, it } from 'vitest';
import { closed, fare, migration } from '../support/projects.js';
import { inside, printing, said, script } from './support.js';

const cents = { route: 'A7', cost_minor: 1250, currency: 'USD' };
const [dual, euros] = [
  { ...cents, cost: 12.5 },
  { ...cents, currency: 'EUR' },
];
const UNTESTED = 'untested: no payload that it printed carries an old spelling';

const producing = (api) =>
  fare(({ matrix, files }) => {
    Object.assign(files['v2.schema.json'], closed);
    matrix.producers = { api: { emits: 'v2', ...api } };
  });

describe('a producer', () => {
  it.each([
    ['emits its version', {}, [cents], []],
    ['may carry old spellings', {}, [dual], []],
    ['may not drift in a later payload', {}, [cents, { ...cents, tip: 1 }], ['undeclared-key: undeclared key: tip']],
    ['is dual', { dual: true }, [dual], []],
    ['is dual only at first', { dual: true }, [dual, cents], ['missing-key: missing old spelling: cost']],
    ['disagrees', { dual: true }, [{ ...dual, cost: 12 }], ['conflict: cost (12) and cost_minor (1250) disagree']],
    [
      'nulls the old',
      { dual: true },
      [{ ...dual, cost: null }],
      ['conflict: cost (null) and cost_minor (1250) disagree'],
    ],
    ['need not say euros in dollars', { dual: true }, [euros, dual], []],
    ['shows nothing of its dual phase', { dual: true }, [euros], [UNTESTED]],
    ['has the field values of its scenario', { scenario: 'ride' }, [{ ...cents, route: 'B2' }], []],
    [
      'has the wrong unit in both spellings',
      { scenario: 'ride', dual: true },
      [{ ...cents, cost_minor: 125000, cost: 1250 }],
      ['wrong-value: cost_minor: expected 1250 USD as in ride, got 125000 USD'],
    ],
    [
      'has the wrong currency',
      { scenario: 'ride' },
      [euros],
      ['wrong-value: cost_minor: expected 1250 USD as in ride, got 1250 EUR'],
    ],
    [
      'is told of one bad value once',
      { scenario: 'ride', dual: true },
      [{ ...dual, cost_minor: '1250' }],
      ['wrong-type: cost_minor: expected integer, got string'],
    ],
    ['prints nothing', {}, [], ['no-payloads: it printed no payload']],
  ])('%s', async (_, keys, payloads, problems) => {
    const f = inside(producing({ command: printing(...payloads), ...keys }));
    const answer = await f.answer(problems.length ? 1 : 0, ['verify']);
    expect([answer.checked, said(answer)]).toEqual([payloads.length, problems]);
  });

  it.each([
    [[{ id: 1, sku: 1 }], []],
    [[{ id: 1, sku: 1 }, { sku: 2 }], ['missing-key: missing old spelling: lines[1].id']],
    [[], [UNTESTED]],
  ])('is dual in each item of %j', async (lines, problems) => {
    const fields = { id: { v1: 'lines[*].id', v2: 'lines[*].sku' } };
    const project = { fields, payloads: { v1: { lines: [{ id: 1 }] } }, expect: 1, v1: '() => 1', v2: '() => 1' };
    const api = { command: printing({ lines }), emits: 'v2', dual: true };
    const f = inside(migration(project, ({ matrix }) => (matrix.producers = { api })));
    expect(said(await f.answer(problems.length ? 1 : 0, ['verify']))).toEqual(problems);
  });

  it.each([
    [false, []],
    [true, ['missing-key: missing old spelling: host']],
  ])('has left out an old key that holds a placeholder (dual: %s)', async (dual, problems) => {
    const fields = { host: { v1: { path: 'host', absentAs: [''] }, v2: 'net.host' } };
    const payloads = { v1: { host: 'a' }, v2: { host: '', net: { host: 'a' } } };
    const api = { command: printing(payloads.v2), emits: 'v2', dual };
    const project = { fields, payloads, expect: 1, v1: '() => 1', v2: '() => 1' };
    const f = inside(migration(project, ({ matrix }) => (matrix.producers = { api })));
    expect(said(await f.answer(problems.length ? 1 : 0, ['verify']))).toEqual(problems);
  });

  it.each([
    [6, { command: script('throw new Error("down")') }, 'producer api exited with code 1: Error: down'],
    [6, { command: script('setInterval(() => {}, 1000)'), timeoutMs: 50 }, 'producer api did not finish in 50 ms'],
    [3, { command: ['no-such-tool'] }, 'producer api: no-such-tool is not installed'],
  ])('that cannot be heard exits %i', async (code, api, error) => {
    expect((await inside(producing(api)).failure(code, ['verify'])).error).toBe(error);
  });

  it("runs in the matrix file's folder", async () => {
    const files = producing({ command: script('console.log(fs.readFileSync("new.json", "utf8"))') });
    const f = inside(Object.fromEntries(Object.entries(files).map(([name, content]) => [`sub/${name}`, content])));
    expect((await f.answer(0, ['verify', '--config', 'sub/matrix.yaml'])).checked).toBe(1);
  });

  it('decides the verdict of run too', async () => {
    const f = inside(producing({ command: printing(dual), dual: true }));
    await f.answer(0, ['run']);
    const { cells, findings } = await f.write(producing({ command: printing(cents), dual: true })).answer(1, ['run']);
    expect([cells.every(({ holds }) => holds), findings.map(({ message }) => message)]).toEqual([
      true,
      ['producer api does not emit v2 as declared: missing old spelling: cost'],
    ]);
  });
});

it('does not pass a matrix file that has no producers', async () => {
  expect((await inside(fare()).failure(2, ['verify'])).error).toBe('matrix.yaml has no producers to verify');
});
