import { describe, expect, it } from 'vitest';
import { closed, fare, migration, READ_CENTS, READ_DOLLARS, record } from '../support/projects.js';
import { cast, cell, checksOf, faults, run, single } from '../support/run.js';

const due = { due: '12.50 USD' };
const dollars = (amount) => `({ due: { amount: ${amount}, currency: 'USD' } })`;
const CENTS_ONLY = `(f) => f.currency === 'USD' ? ${dollars(`must(f.cost_minor, 'number') / 100`)} : { unresolved: 'no dollars' }`;
const names = (checks) => checks.map(({ fixture, variant }) => (variant ? `${fixture} ${variant}` : fixture));
const payloads = (...where) => checksOf(...where).map(({ payload }) => payload);

/** The fare migration with other consumers. */
const fares = (consumers, change = () => {}) =>
  fare((project) => {
    cast(project, consumers);
    change(project);
  });

describe('derived fixtures', () => {
  it('are each of the eight kinds, with one change each', async () => {
    const answer = await run(fare());
    const [route, currency] = ['A7', 'USD'];
    const seen = ({ fixture, field, payload, outcome }) => [fixture, field, payload, outcome];
    expect(cell(answer, 'till@v1', 'v2').checks.map(seen)).toEqual([
      ['base', null, { route, cost_minor: 1250, currency }, 'preserved'],
      ['dual', null, { route, cost_minor: 1250, currency, cost: 12.5 }, 'preserved'],
      ['conflict', 'cost', { route, cost_minor: 1238, currency, cost: 12.5 }, 'unresolved'],
      ['conflict', 'cost', { route, cost_minor: 1250, currency, cost: 12.38 }, 'unresolved'],
      ['missing', 'cost', { route, currency }, 'unresolved'],
      ['null', 'cost', { route, cost_minor: null, currency }, 'unresolved'],
      ['zero', 'cost', { route, cost_minor: 0, currency }, 'preserved'],
      ['unknown-unit', 'cost', { route, cost_minor: 1250 }, 'unresolved'],
      ['extra', null, { route, cost_minor: 1250, currency, x_unknown_key: 'unexpected' }, 'preserved'],
    ]);
    expect(names(cell(answer, 'till@v2', 'v1').checks)).toEqual(['base', 'missing', 'null', 'zero', 'extra']);
    expect([answer.ok, answer.findings, answer.risks]).toEqual([true, [], []]);
  });

  it('change the first and the last match of a wildcard, and add no key to a map', async () => {
    const read = `(p) => [...p.lines.map((l) => must(l.n, 'number')), ...Object.values(p.rates).map((r) => must(r, 'string'))]`;
    const files = single({ app: { expect: [1, 2, 3, 'x'], v1: read } });
    files['matrix.yaml'].fields = { n: { at: { v1: 'lines[*].n' } }, rate: { at: { v1: 'rates.*' } } };
    files['matrix.yaml'].scenarios.six.payloads.v1 = { lines: [{ n: 1 }, { n: 2 }, { n: 3 }], rates: { a: 'x' } };
    const answer = await run(files);
    expect(names(answer.cells[0].checks)).toEqual([
      ...['base', 'missing lines[0].n', 'missing lines[2].n', 'null lines[0].n', 'null lines[2].n', 'null rates.a'],
      ...['zero lines[0].n', 'zero lines[2].n', 'extra', 'extra lines[0]', 'extra lines[2]'],
    ]);
    expect(answer.ok).toBe(true);
  });

  it('set no instant, enum or text to zero, nor a number that the schema keeps above it', async () => {
    const files = single({ app: { expect: 1, v1: '() => 1' } }, { 's.json': record({ least: { minimum: 1 } }) });
    const places = { when: { unit: 'unix-s' }, state: { values: { on: 1, off: 2 } }, cost: { as: 'string' } };
    const v1 = { when: 5, state: 1, cost: '1.5', least: 3, name: '7', count: 4 };
    const fields = Object.keys(v1).map((path) => [path, { at: { v1: { path, ...places[path] } } }]);
    Object.assign(files['matrix.yaml'], { versions: { v1: { schema: 's.json' } }, fields: Object.fromEntries(fields) });
    files['matrix.yaml'].scenarios.six.payloads = { v1 };
    expect(payloads(await run(files), 'app@v1', 'v1', 'zero')).toEqual([
      { ...v1, cost: '0' },
      { ...v1, count: 0 },
    ]);
  });
});

describe('missing, null and zero', () => {
  const both = (code) => [`v1 on v1: missing wrong (${code})`, `v1 on v1: null wrong (${code})`];

  it('pass a refusal or nulls, and fail a made-up reading', async () => {
    const six = (v1) => ({ expect: { n: 6 }, v1 });
    const answer = await run(
      single({
        throws: six(`(p) => ({ n: must(p.n, 'number') })`),
        says: six(`(p) => p.n == null ? { unresolved: 'no n' } : { n: p.n }`),
        nulls: six(`(p) => ({ id: 'a', n: p.n ?? null })`),
        omits: six(`(p) => ({ id: 'a', n: p.n ?? undefined })`),
        blind: six('() => ({ n: 6 })'),
        guesses: six('(p) => ({ n: p.n ?? 6 })'),
        zeroes: six('(p) => ({ n: p.n ?? 0 })'),
        halfHonest: six('(p) => ({ n: p.n ?? null, big: p.n > 5 })'),
        notANumber: six('(p) => ({ n: p.n ?? NaN })'),
        oddExcuse: six('(p) => p.n == null ? { unresolved: NaN } : { n: p.n }'),
        wordyExcuse: six(`(p) => p.n == null ? { unresolved: 'no n', code: 4 } : { n: p.n }`),
        drops: { expect: [6], v1: '(p) => [p.n].filter((n) => n != null)' },
        bareNull: { expect: 6, v1: '(p) => p.n ?? null' },
        nothing: { expect: 6, v1: '(p) => p.n ?? undefined', unresolvedWhen: null },
      }),
    );
    expect(faults(answer)).toEqual({
      ...{ throws: [], says: [], nulls: [], omits: [], blind: [], guesses: both('guessed') },
      ...{ zeroes: both('invented'), halfHonest: both('invented'), notANumber: both('invented') },
      ...{ oddExcuse: both('invented'), wordyExcuse: both('invented') },
      ...{ drops: both('list-changed'), bareNull: both('null-reading') },
      nothing: ['v1 on v1: missing error (error)', 'v1 on v1: null error (error)'],
    });
    const outcome = (name) => checksOf(answer, `${name}@v1`, 'v1', 'missing')[0].outcome;
    expect(['throws', 'says', 'nulls', 'omits', 'blind'].map(outcome)).toEqual([
      'rejected',
      'unresolved',
      'unresolved',
      'unresolved',
      'preserved',
    ]);
  });

  it('find a guess behind a threshold, however far it lies', async () => {
    const flag = (test) => ({ expect: { alarm: false }, v1: `({ n }) => ({ alarm: n != null && ${test} })` });
    const consumers = { near: flag('n > 6'), huge: flag('n > 2 ** 40'), cold: flag('n < -40'), nil: flag('n === 0') };
    const found = faults(await run(single(consumers)));
    expect(found).toEqual(Object.fromEntries(Object.keys(consumers).map((name) => [name, both('guessed')])));
  });

  it('find a guess among enum values, but not among values that the schema forbids', async () => {
    const files = single(
      {
        rare: { expect: false, v1: `(p) => p.state === 'frozen'` },
        never: { expect: false, v1: '(p) => p.n > 100' },
      },
      { 's.json': record({ n: { maximum: 10 }, state: { enum: ['open', 'shut', 'frozen'] } }) },
    );
    files['matrix.yaml'].versions.v1.schema = 's.json';
    files['matrix.yaml'].fields.state = { at: { v1: 'state' } };
    files['matrix.yaml'].scenarios.six.payloads.v1.state = 'open';
    expect(faults(await run(files))).toEqual({ rare: both('guessed'), never: [] });
  });

  it('hold a build only to the matches of a wildcard that it reads', async () => {
    const files = single({
      first: { expect: 6, v1: `(p) => must(p.all[0].n, 'number')` },
      guesses: { expect: 8, v1: '(p) => p.all[1].n ?? 8' },
    });
    files['matrix.yaml'].fields.n.at.v1 = 'all[*].n';
    files['matrix.yaml'].scenarios.six.payloads.v1 = { all: [{ n: 6 }, { n: 8 }] };
    expect(faults(await run(files))).toEqual({ first: [], guesses: both('guessed') });
  });

  it('tell zero from missing by the reading or by the message', async () => {
    const refusing = (message) => `(p) => { if (!p.n) throw new Error(${message}); return { n: p.n }; }`;
    const answer = await run(
      single({
        falsy: { expect: { n: 6 }, v1: '(p) => ({ n: p.n || null })' },
        sameWords: { expect: { n: 6 }, v1: refusing(`'no n'`) },
        otherWords: { expect: { n: 6 }, v1: refusing(`p.n === 0 ? 'n must be positive' : 'no n'`) },
      }),
    );
    expect(faults(answer)).toEqual({
      falsy: ['v1 on v1: zero wrong (zero-as-missing)'],
      sameWords: ['v1 on v1: zero rejected (zero-as-missing)'],
      otherWords: [],
    });
  });

  it('want a cross cell to agree with home on zero', async () => {
    const positive = (read, key) => `(f) => { if (f.${key} === 0) throw new Error('free'); return (${read})(f); }`;
    const [v1, v2] = [positive(READ_DOLLARS, 'cost'), positive(READ_CENTS, 'cost_minor')];
    const answer = await run(fares({ both: { expect: due, v1, v2 }, one: { expect: due, v1, v2: READ_CENTS } }));
    expect(faults(answer)).toEqual({
      both: [],
      one: ['v1 on v2: zero rejected (refused)', 'v2 on v1: zero wrong (home-refuses)'],
    });
  });

  it('pass a refused zero that the other version cannot hold', async () => {
    const answer = await run(fare(({ files }) => (files['v1.schema.json'].properties.cost.minimum = 1)));
    expect([answer.ok, checksOf(answer, 'till@v1', 'v2', 'zero')[0].outcome]).toEqual([true, 'unresolved']);
  });

  it('fail a build that assumes the currency', async () => {
    const v2 = CENTS_ONLY.replace('f.currency', `(f.currency ?? 'USD')`);
    const files = fares({ till: { expect: due, v2 } }, ({ matrix }) => (matrix.fields.cost.conflict = 'prefer-new'));
    expect(faults(await run(files))).toEqual({ till: ['v2 on v2: unknown-unit wrong (guessed)'] });
  });
});

describe('a field whose absence has a meaning', () => {
  const project = (field, consumers, schemas) =>
    migration({ fields: { n: { v1: 'a', v2: 'b', ...field } }, payloads: { v1: { a: 6 } }, schemas }, (parts) =>
      cast(parts, consumers),
    );
  const pair = (v1, v2 = v1) => ({ expect: 6, v1: `({ a: n }) => ${v1}`, v2: `({ b: n }) => ${v2}` });

  it('reads as its default, though null may be refused and zero need not differ', async () => {
    const answer = await run(
      project(
        { default: 0 },
        {
          right: pair('n ?? 0'),
          noNull: pair(`n === undefined ? 0 : must(n, 'number')`),
          other: pair('n ?? 0', 'n ?? 20'),
          refuses: pair('n ?? 0', `must(n, 'number')`),
        },
      ),
    );
    expect(faults(answer)).toEqual({
      right: [],
      noNull: [],
      other: ['v2 on v2: missing wrong (wrong-reading)', 'v2 on v2: null wrong (wrong-reading)'],
      refuses: ['v2 on v2: missing rejected (refused)'],
    });
  });

  it('agrees with home if it is optional, and is refused only as the schema refuses it', async () => {
    const schemas = { v1: { properties: { a: { type: 'number' } } }, v2: { properties: { b: { type: 'number' } } } };
    const answer = await run(
      project(
        { optional: true },
        {
          right: pair('n ?? 0'),
          noNull: pair(`n === undefined ? 'none' : must(n, 'number')`),
          differs: pair(`n ?? 'none'`, `n ?? 'all'`),
          insists: pair(`must(n, 'number')`),
        },
        schemas,
      ),
    );
    expect(faults(answer)).toEqual({
      right: [],
      noNull: [],
      differs: ['v1 on v2: missing wrong (wrong-reading)', 'v2 on v1: missing wrong (wrong-reading)'],
      insists: ['v1 on v1: missing rejected (refused)', 'v2 on v2: missing rejected (refused)'],
    });
  });
});

describe('dual and conflict', () => {
  const consumers = {
    compares: { expect: due, v2: READ_CENTS },
    takesNew: { expect: due, v2: CENTS_ONLY },
    takesOld: { expect: due, v2: `(f) => f.cost === undefined ? (${CENTS_ONLY})(f) : ${dollars('f.cost')}` },
    elsewhere: { expect: 'A7', v2: '(f) => f.route' },
  };
  const under = (policy) => run(fares(consumers, ({ matrix }) => (matrix.fields.cost.conflict = policy)));
  const wrong = (code) => [`v2 on v2: conflict wrong (${code})`];

  it.each([
    ['reject', 2, wrong('conflict-read'), wrong('conflict-read')],
    ['prefer-new', 1, [], wrong('wrong-reading')],
    ['prefer-old', 1, wrong('wrong-reading'), []],
    [undefined, 2, [], []],
  ])('follow the policy %s', async (policy, sides, takesNew, takesOld) => {
    const answer = await under(policy);
    expect(faults(answer)).toEqual({ compares: [], takesNew, takesOld, elsewhere: [] });
    expect(checksOf(answer, 'compares@v2', 'v2', 'conflict')).toHaveLength(sides);
    expect(answer.risks.map(({ code }) => code)).toEqual(policy ? [] : ['wrong-not-required', 'wrong-not-required']);
  });

  it('let a build refuse old spellings only until some cell relies on them', async () => {
    const strict = { expect: due, v2: `(f) => 'cost' in f ? { unresolved: 'old key' } : (${READ_CENTS})(f)` };
    const old = { expect: due, claim: 'dual-field', v1: READ_DOLLARS };
    expect(faults(await run(fares({ strict })))).toEqual({ strict: [] });
    expect(faults(await run(fares({ strict, old })))).toEqual({
      strict: ['v2 on v2: dual unresolved (refused)'],
      old: [],
    });
  });

  it('are still derived where the schema insists on both spellings', async () => {
    const careless = `(f) => f.x_unknown_key ? { unresolved: 'what?' } : ${dollars('(f.cost_minor ?? 1250) / 100')}`;
    const files = fares({ till: { expect: due, claim: 'cutover', v2: careless } }, ({ files }) => {
      files['v2.schema.json'].required.push('cost');
      files['new.json'].cost = 12.5;
    });
    const answer = await run(files);
    expect(faults(answer).till).toEqual([
      'v2 on v2: conflict wrong (conflict-read)',
      ...['missing', 'null', 'unknown-unit'].map((fixture) => `v2 on v2: ${fixture} wrong (guessed)`),
      'v2 on v2: extra unresolved (refused)',
    ]);
    expect(payloads(answer, 'till@v2', 'v2', 'zero')).toEqual([
      { route: 'A7', cost_minor: 0, currency: 'USD', cost: 0 },
    ]);
  });

  it('raise no alarm where a build validates that both spellings are there', async () => {
    const till = { expect: due, claim: 'dual-field', v1: READ_DOLLARS };
    const files = fares({ till }, ({ files, matrix }) => {
      files['v2.schema.json'].required.push('cost');
      files['new.json'].cost = 12.5;
      matrix.consumers.till.builds.v2 = { module: 'till-v2.mjs', validate: true, handles: { v1: 'reject' } };
    });
    expect(faults(await run(files))).toEqual({ till: [] });
  });

  it('do not exist for a field that keeps its key', async () => {
    const answer = await run(
      migration({
        fields: { wait: { v1: { path: 'wait', unit: 'ms' }, v2: { path: 'wait', unit: 's' }, conflict: 'reject' } },
        payloads: { v1: { wait: 1500 } },
        expect: 1500,
        v1: `(p) => must(p.wait, 'number')`,
        v2: `(p) => must(p.wait, 'number') * 1000`,
      }),
    );
    expect(names(cell(answer, 'app@v2', 'v2').checks)).toEqual(['base', 'missing', 'null', 'zero', 'extra']);
    expect([answer.ok, cell(answer, 'app@v1', 'v2').bare]).toEqual([true, 'wrong']);
  });
});

describe('extra', () => {
  const consumers = {
    passesOn: { expect: { n: 6 }, v1: `(p) => ({ ...p, n: must(p.n, 'number') })` },
    counts: { expect: { keys: 1 }, v1: `(p) => ({ n: must(p.n, 'number'), keys: Object.keys(p).length })` },
    strict: { expect: 6, v1: `({ n, ...rest }) => Object.keys(rest).length ? { unresolved: '?' } : must(n, 'number')` },
  };
  const counts = ['v1 on v1: extra wrong (wrong-reading)'];

  it.each([
    ['open', {}, { counts, strict: ['v1 on v1: extra unresolved (refused)'] }],
    ['closed', closed, { counts, strict: [] }],
    ['map', { additionalProperties: { type: 'number' } }, { counts: [], strict: [] }],
  ])('under a schema that is %s', async (_, more, expected) => {
    const files = single(consumers, { 's.json': record({ n: {} }, more) });
    files['matrix.yaml'].versions.v1.schema = 's.json';
    expect(faults(await run(files))).toEqual({ passesOn: [], ...expected });
  });
});

describe('hand-written fixtures', () => {
  const fresh = { route: 'A7', cost_minor: 1250, currency: 'USD' };
  const withFixtures = (consumers, fixtures) =>
    run(fares(consumers, ({ matrix }) => (matrix.scenarios.ride.fixtures = fixtures)));

  it('run beside the derived ones, but for a dual, which replaces its own', async () => {
    const dual = { ...fresh, cost: 12.5, note: 'by hand' };
    const answer = await withFixtures({ till: { expect: due, v2: READ_CENTS } }, [
      { kind: 'dual', version: 'v2', payload: dual },
      { kind: 'missing', version: 'v2', field: 'cost', payload: { route: 'A7' } },
    ]);
    expect(payloads(answer, 'till@v2', 'v2', 'dual')).toEqual([dual]);
    expect(names(checksOf(answer, 'till@v2', 'v2', 'missing'))).toEqual(['missing', 'missing fixture 2']);
    expect(answer.ok).toBe(true);
  });

  it('are held against every build if they name no field', async () => {
    const consumers = { till: { expect: due, v2: READ_CENTS }, sign: { expect: 'A7', v2: '(f) => f.route' } };
    const fixtures = [
      { kind: 'conflict', version: 'v2', payload: { ...fresh, cost: 1 } },
      { kind: 'null', version: 'v2', payload: { ...fresh, cost_minor: null } },
    ];
    expect(faults(await withFixtures(consumers, fixtures))).toEqual({
      till: [],
      sign: ['v2 on v2: conflict wrong (conflict-read)', 'v2 on v2: null wrong (guessed)'],
    });
    const named = fixtures.map((fixture) => ({ ...fixture, field: 'cost' }));
    expect(faults(await withFixtures(consumers, named))).toEqual({ till: [], sign: [] });
  });
});
