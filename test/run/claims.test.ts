import { describe, expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { closed, fare, migration, moduleOf, READ_CENTS, READ_DOLLARS, record, upgradeBy } from '../support/projects.js';
import { cast, cell, checksOf, faults, run, runIn, single, stopped } from '../support/run.js';

const due = { due: '12.50 USD' };
const CARELESS = `(fare) => ({ due: { amount: fare.cost ?? 0, currency: 'USD' } })`;
const ANY_CURRENCY = `(f) => {
  if (f.cost !== undefined && f.cost !== f.cost_minor / 100) throw new Error('the two costs differ');
  return { due: { amount: must(f.cost_minor, 'number') / 100, currency: must(f.currency, 'string') } };
}`;
const EURO = { v2: { route: 'B2', cost_minor: 900, currency: 'EUR' } };
const codes = (items) => items.map(({ code }) => code);

describe('claims', () => {
  it('each require their own fixtures, and leave bare as it is', async () => {
    const claims = ['direct', 'adapter', 'dual-field', 'reject', 'cutover', 'undeclared'];
    const answer = await run(
      fare((project) => {
        const consumer = (claim) => [claim, { expect: due, claim, v1: READ_DOLLARS }];
        cast(project, Object.fromEntries(claims.map(consumer)));
        delete project.matrix.consumers.undeclared.builds.v1.handles;
      }),
    );
    const summary = ({ claim, holds, bare, checks }) => {
      const required = new Set(checks.filter((check) => check.required).map(({ fixture }) => fixture));
      return [claim, holds, bare, [...required].join(' ')];
    };
    const all = 'base dual conflict missing null zero unknown-unit extra';
    expect(answer.cells.filter(({ version }) => version === 'v2').map(summary)).toEqual([
      ['direct', false, 'rejected', all],
      ['adapter', true, 'rejected', all],
      ['dual-field', true, 'rejected', 'base missing null zero extra'],
      ['reject', true, 'rejected', 'base'],
      ['cutover', true, 'rejected', ''],
      ['undeclared', false, 'rejected', ''],
    ]);
    expect(answer.cells.filter(({ version }) => version === 'v1').map(({ claim }) => claim)).toEqual(
      claims.map(() => 'direct'),
    );
    const adapted = answer.cells.filter(({ checks }) => checks.some(({ adapters }) => adapters.length > 0));
    expect(adapted.map(({ claim }) => claim)).toEqual(['adapter']);
  });

  it('dual-field changes both spellings, and its conflict is a risk', async () => {
    const answer = await run(fare(({ builds }) => (builds.v1.handles.v2 = 'dual-field')));
    const seen = ({ fixture, payload, ok }) => [fixture, payload.cost, payload.cost_minor, ok];
    expect(cell(answer, 'till@v1', 'v2').checks.map(seen)).toEqual([
      ['base', 12.5, 1250, true],
      ['conflict', 12.5, 1238, false],
      ['conflict', 12.38, 1250, false],
      ['missing', undefined, undefined, true],
      ['null', null, null, true],
      ['zero', 0, 0, true],
      ['extra', 12.5, 1250, true],
    ]);
    expect([answer.ok, codes(answer.risks)]).toEqual([true, ['wrong-not-required', 'no-remove-in']]);
  });

  it('reject fails any reading, even the right one, and validation counts as refusing', async () => {
    const consumers = {
      reads: { expect: 'A7', claim: 'reject', v1: '(f) => f.route' },
      misreads: { expect: 12.5, claim: 'reject', v1: `(f) => f.cost_minor ?? must(f.cost, 'number')` },
      validates: { expect: due, claim: 'reject', v1: { source: CARELESS, validate: true } },
    };
    const answer = await run(fare((project) => cast(project, consumers)));
    expect(faults(answer)).toEqual({
      reads: ['v1 on v2: base preserved (not-refused)'],
      misreads: ['v1 on v2: base wrong (not-refused)'],
      validates: [],
    });
  });

  it('do not hold where nothing ran', async () => {
    const answer = await run(
      fare(({ matrix, files }) => {
        files['till-v2.mjs'] = moduleOf(ANY_CURRENCY);
        matrix.scenarios = { euro: { payloads: EURO, expect: { till: { due: '9 EUR' } } } };
      }),
    );
    expect(answer.cells.map(({ version, holds, bare }) => [version, holds, bare])).toEqual([
      ['v1', false, null],
      ['v2', true, 'rejected'],
      ['v1', false, null],
      ['v2', true, 'preserved'],
    ]);
    expect([answer.ok, codes(answer.findings)]).toEqual([false, ['untested', 'untested']]);
  });
});

describe('bare', () => {
  it('is the worst outcome over the scenarios, with the old spellings taken out', async () => {
    const v1 = `(f) => f.route === 'B2' ? (${CARELESS})(f) : (${READ_DOLLARS})(f)`;
    const project = (change) =>
      fare(({ matrix, files }) => {
        files['till-v1.mjs'] = moduleOf(v1);
        files['new.json'].cost = 12.5;
        change(matrix.scenarios);
      });
    const bare = async (change) => cell(await run(project(change)), 'till@v1', 'v2').bare;
    expect(await bare(() => {})).toBe('rejected');
    expect(await bare((scenarios) => (scenarios.other = { payloads: { v1: { route: 'B2', cost: 3 } } }))).toBe('wrong');
  });
});

describe('the reference', () => {
  it('is the oldest home reading that meets expect, and is compared whole', async () => {
    const pair = (v1, v2, more) => ({
      expect: { a: 1 },
      claim: 'cutover',
      v1: `() => (${v1})`,
      v2: `() => (${v2})`,
      ...more,
    });
    const consumers = {
      oldest: pair('{ a: 1, b: 1 }', '{ a: 1, b: 2 }'),
      newest: pair('{ a: 2 }', '{ a: 1 }'),
      none: pair('{ a: 2 }', '{ a: 2 }'),
      ignored: pair('{ a: 1, rows: [{ at: 1 }] }', '{ a: 1, b: 2, rows: [{ at: 2 }] }', {
        ignore: ['b', 'rows[*].at'],
      }),
      noise: pair('{ a: 1, b: 0.1 + 0.2 }', '{ b: 0.3, a: 1 }'),
      whole: pair('{ a: 1, b: 2n ** 60n }', '{ a: 1, b: 2n ** 60n + 1n }'),
    };
    const answer = await run(migration({ payloads: { v1: [], v2: [] } }, (project) => cast(project, consumers)));
    const wrong = (build, code = 'wrong-reading') => `${build} on ${build}: base wrong (${code})`;
    expect(faults(answer)).toEqual({
      ...{ oldest: [wrong('v2')], newest: [wrong('v1')], whole: [wrong('v2')], ignored: [], noise: [] },
      none: [wrong('v1', 'no-reference'), wrong('v2', 'no-reference')],
    });
  });

  it('cannot be a reading that varies', async () => {
    const files = single({ app: { expect: { n: 6 }, v1: '(p) => ({ n: p.n, meta: { at: Date.now() } })' } });
    expect(await stopped(run(files))).toEqual({
      exit: 2,
      message: 'app@v1 gave two different results for the same payload of six: they differ at meta.at',
      hint: `If that part does not matter, add "ignore: ["meta.at"]" beside the consumer's builds.`,
    });
  });

  it("is never a consumer's own way of refusing", async () => {
    const v1 = `(p) => p.n == null ? { status: 'unavailable', n: -1 } : { status: 'ok', n: p.n }`;
    const answer = await run(
      single({
        named: { expect: { n: 6 }, v1, unresolvedWhen: { status: 'unavailable' }, ignore: 'status' },
        bareNull: { expect: 6, v1: '(p) => p.n ?? null', unresolvedWhen: null },
        unnamed: { expect: { n: 6 }, v1, unresolvedWhen: { status: 'gone' } },
      }),
    );
    expect(faults(answer)).toEqual({
      named: [],
      bareNull: [],
      unnamed: ['v1 on v1: missing wrong (invented)', 'v1 on v1: null wrong (invented)'],
    });
  });
});

describe('scenarios', () => {
  const withEuro = (euro, change = () => {}) =>
    fare((project) => {
      project.files['till-v2.mjs'] = moduleOf(ANY_CURRENCY);
      project.matrix.scenarios.euro = { payloads: EURO, ...euro };
      change(project);
    });

  it('that a version cannot express may be refused there, but not misread', async () => {
    const answer = await run(withEuro({}));
    expect([answer.ok, codes(answer.risks)]).toEqual([true, ['unsayable']]);
    const ignoresCurrency = ({ matrix, files }) => {
      matrix.adapters.down = { from: 'v2', to: 'v1', module: 'down.mjs' };
      files['down.mjs'] = moduleOf(`(f) => ({ route: f.route, cost: (${ANY_CURRENCY})(f).due.amount })`);
    };
    const failed = cell(await run(withEuro({}, ignoresCurrency)), 'till@v1', 'v2').checks.filter(({ ok }) => !ok);
    expect(failed.map(({ scenario, fixture }) => `${scenario} ${fixture}`)).toEqual([
      'euro base',
      'euro zero',
      'euro extra',
    ]);
  });

  it('that must be refused get base checks only', async () => {
    const answer = await run(withEuro({ refuses: ['till'] }));
    const checks = answer.cells.flatMap((found) => found.checks.filter(({ scenario }) => scenario === 'euro'));
    expect(checks.map(({ fixture, outcome, ok }) => [fixture, outcome, ok])).toEqual([
      ['base', 'unresolved', true],
      ['base', 'wrong', false],
    ]);
  });
});

describe('adapters', () => {
  const upgrading = (source) => run(fare(({ files }) => (files['up.mjs'] = source)));

  it("must write what the target's schema accepts, however the build takes it", async () => {
    const answer = await upgrading(upgradeBy('cost * 100').replace('...rest, cost_minor', 'cost_minor'));
    expect(faults(answer)).toEqual({ till: ['v2 on v1: base preserved (invalid-output)'] });
  });

  it('leave their losses in the receipts and the risks', async () => {
    const answer = await upgrading(
      moduleOf(
        `(f, { lossy }) => (lossy('no seat'), { route: f.route, cost_minor: must(f.cost, 'number') * 100, currency: 'USD' })`,
      ),
    );
    const [base] = checksOf(answer, 'till@v2', 'v1', 'base');
    expect(base.adapters).toEqual([{ name: 'up', from: 'v1', to: 'v2', lossy: ['no seat'] }]);
    expect([answer.ok, answer.risks]).toEqual([
      true,
      [{ code: 'loss', message: 'adapter up recorded a loss: no seat' }],
    ]);
  });

  it('that round do not pass a scenario', async () => {
    const project = (lossy) =>
      migration(
        {
          fields: { wait: { v1: { path: 'ms', unit: 'ms' }, v2: { path: 's', unit: 's' } } },
          schemas: { v2: record({ s: { type: 'integer' } }, closed) },
          payloads: { v1: { ms: 2500 } },
          expect: 2500,
          v1: `(p) => must(p.ms, 'number')`,
          v2: `(p) => must(p.s, 'number') * 1000`,
        },
        ({ matrix }) => (matrix.adapters.up.lossy = lossy),
      );
    const base = async (lossy) => checksOf(await run(project(lossy)), 'app@v2', 'v1', 'base')[0];
    expect(await base(undefined)).toMatchObject({ outcome: 'unresolved', ok: true });
    expect(await base('whole seconds')).toMatchObject({ outcome: 'lossy', ok: false, actual: 2000 });
  });
});

describe('many versions and builds', () => {
  it('chain adapters by the shortest route, and fail only the cells of a wrong one', async () => {
    const versions = ['a', 'b', 'c', 'd'];
    const project = (adapter) =>
      migration({}, (parts) => {
        const builtin = ([from, to]) => [from + to, { from, to, builtin: true }];
        Object.assign(parts.matrix, {
          versions: Object.fromEntries(versions.map((name) => [name, {}])),
          fields: { n: { at: Object.fromEntries(versions.map((path, i) => [path, { path, scale: 10 ** i }])) } },
          adapters: {
            ...Object.fromEntries(['ab', 'bc', 'cd', 'da'].map(builtin)),
            ac: { from: 'a', to: 'c', ...adapter },
          },
          scenarios: { only: { payloads: { b: { b: 700 } } } },
        });
        parts.files['ac.mjs'] = moduleOf(`({ a }) => ({ c: must(a, 'number') / 10 })`);
        const builds = versions.map((key, i) => [key, `(p) => must(p.${key}, 'number') * ${10 ** i}`]);
        cast(parts, { app: { expect: 7000, ...Object.fromEntries(builds) } });
      });
    const answer = await run(project({ builtin: true }));
    expect([answer.ok, answer.cells.length]).toEqual([true, 16]);
    expect(checksOf(answer, 'app@d', 'a', 'base')[0].adapters.map(({ name }) => name)).toEqual(['ac', 'cd']);
    const broken = (await run(project({ module: 'ac.mjs' }))).cells.filter(({ holds }) => !holds);
    expect(broken.map(({ build, version }) => `${build} ${version}`)).toEqual(['app@c a', 'app@c d', 'app@d a']);
  });

  it('take the first build of a version for home, or else its own reading of the conversion', async () => {
    const odd = `(f) => f.cost === 0 ? { free: true } : (${READ_DOLLARS})(f)`;
    const tolerant = (zero) =>
      `(f) => f.cost_minor === 0 ? ${zero} : f.currency || f.cost === undefined ? (${READ_CENTS})(f) : (${READ_DOLLARS})(f)`;
    const consumers = {
      twins: { expect: due, claim: 'cutover', v1: READ_DOLLARS, patched: { reads: 'v1', source: odd } },
      alone: { expect: due, claim: 'direct', v2: tolerant(`({ due: { amount: 0, currency: 'USD' } })`) },
      split: { expect: due, claim: 'direct', v2: tolerant('({ free: true })') },
    };
    const found = faults(await run(fare((project) => cast(project, consumers))));
    expect(found).toEqual({
      twins: ['patched on v1: zero wrong (wrong-reading)'],
      alone: [],
      split: ['v2 on v1: zero wrong (wrong-reading)'],
    });
  });
});

describe('waivers', () => {
  const waiver = { build: 'till@v1', fixture: ['missing', 'null'], reason: 'Shipped' };
  const careless = (waivers) =>
    fare(({ matrix, files }) => {
      files['till-v1.mjs'] = moduleOf(CARELESS);
      matrix.scenarios.short = { payloads: { v1: { route: 'B2', cost: 3 } } };
      matrix.waivers = waivers;
    });
  const waived = (answer) =>
    answer.cells.flatMap(({ checks }) =>
      checks.filter((k) => k.waived).map((k) => `${k.scenario} ${k.fixture} ${k.ok}`),
    );

  it('cover only what every selector matches, and leave the check not ok', async () => {
    const narrow = { ...waiver, fixture: 'null', version: ['v1', 'v2'], field: 'cost', scenario: 'short' };
    const answer = await run(careless([narrow]));
    expect([answer.ok, waived(answer), codes(answer.risks)]).toEqual([false, ['short null false'], ['waived']]);
  });

  it('apply through their last day', async () => {
    const place = folder(careless([{ ...waiver, until: '2030-06-30' }]));
    const [on, after] = await Promise.all(['2030-06-30T23:59:59Z', '2030-07-01'].map((asOf) => runIn(place, { asOf })));
    expect([on.ok, waived(on).length]).toEqual([true, 4]);
    expect([after.ok, waived(after), codes(after.risks)]).toEqual([false, [], ['expired-waiver']]);
  });

  it('are stale if they match nothing, unless another command runs what they name', async () => {
    const others = [{ version: 'v2' }, { fixture: 'valid' }, { fixture: 'zero', only: 'fuzz' }, { build: 'till@v2' }];
    const answer = await run(careless([waiver, ...others.map((other) => ({ ...waiver, ...other }))]));
    expect(answer.waivers.map(({ status }) => status)).toEqual(['applied', 'stale', 'stale']);
    expect([answer.ok, answer.cells.every(({ holds }) => holds)]).toEqual([false, true]);
  });

  it('are offered with each finding, ready to paste', async () => {
    const { parse } = await import('yaml');
    const { findings } = await run(careless([]));
    expect(findings.map((finding) => finding.waiver)).toEqual([
      '- { build: till@v1, version: v1, fixture: [missing, "null"], field: cost, outcome: wrong, cause: "invented: changed", path: due.amount, reason: WHY }',
    ]);
    expect((await run(careless(parse(findings[0].waiver)))).ok).toBe(true);
  });

  it('are offered for just the scenario that fails', async () => {
    const files = single({ app: { expect: { n: 6 }, v1: `({ n }) => ({ n: must(n, 'number') % 9 })` } });
    files['matrix.yaml'].scenarios.ten = { payloads: { v1: { n: 10 } }, expect: { app: { n: 10 } } };
    expect((await run(files)).findings.map((finding) => finding.waiver)).toEqual([
      '- { build: app@v1, version: v1, fixture: [base, extra], outcome: wrong, scenario: ten, cause: no-reference, path: "$", reason: WHY }',
    ]);
  });
});

it('lists an unused field, an undeclared cell and a silent cutover as open risks', async () => {
  const answer = await run(
    fare(({ matrix, files, builds }) => {
      matrix.fields.route = { at: { v1: 'route', v2: 'route' } };
      files['till-v1.mjs'] = moduleOf(`(f) => f.currency ? {} : (${READ_DOLLARS})(f)`);
      builds.v1.handles.v2 = 'cutover';
      delete builds.v2.handles;
    }),
  );
  expect([...new Set(codes(answer.risks))]).toEqual(['wrong-not-required', 'undeclared', 'unused-field']);
});
