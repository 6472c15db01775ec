import { describe, expect, it } from 'vitest';
import { folder, jsonLines } from '../support/folder.js';
import { record } from '../support/projects.js';
import { changesIn, impact, judges, upgrade } from './support.js';

const [text, number] = [{ type: 'string' }, { type: 'number' }];
const object = (properties, required) => record(properties, { required });

describe('what only the schemas show', () => {
  const shared = { id: text, kind: { enum: ['sale', 'refund'] } };
  const schemas = {
    v1: object(
      {
        ...shared,
        ...{ state: { enum: ['open', 'paid'] }, rate: number, tries: { type: 'integer', default: 3 }, note: text },
        ...{
          extra: object({ tip: number }, []),
          pools: { type: 'object', additionalProperties: record({ cap: number }) },
        },
        ...{ qty: { type: 'integer' }, why: text, unit: { const: 'kg' } },
      },
      ['id', 'kind', 'state', 'rate', 'note', 'qty', 'unit'],
    ),
    v2: object(
      {
        ...shared,
        ...{ state: { enum: ['open', 'paid', 'void'] }, rate: { ...number, default: 1 } },
        ...{ tries: { type: 'integer', default: 5 }, note: { type: ['string', 'null'] } },
        ...{
          extra: object({ memo: text }, []),
          pools: { type: 'object', additionalProperties: record({ max: number }) },
        },
        ...{ qty: number, unit: text },
      },
      ['id', 'kind', 'state', 'note', 'qty', 'unit'],
    ),
  };
  const sample = { id: 'a', kind: 'sale', state: 'open', rate: 2, note: 'n', qty: 2, unit: 'kg' };
  judges(
    { schemas, payloads: { v1: sample, v2: sample } },
    [
      ['blind-to-a-member', '(p) => ({ owed: p.state !== "paid" })', ['values state']],
      ['knows-the-member', '(p) => ({ owed: p.state === "void" ? "never" : p.state !== "paid" })', []],
      [
        'refuses-a-member',
        '(p) => { if (!["open", "paid"].includes(p.state)) throw new Error("state"); return p.state; }',
        [],
      ],
      ['repeats-the-member', '(p) => ({ state: p.state })', []],
      ['wrong-default', '(p) => ({ rate: p.rate ?? 0 })', ['optional rate']],
      ['right-default', '(p) => ({ rate: p.rate ?? 1 })', []],
      ['old-default', '(p) => ({ tries: p.tries ?? 3 })', ['optional tries']],
      ['null-as-text', '(p) => ({ note: "re: " + p.note })', ['optional note']],
      ['in-no-sample', '(p) => ({ tip: p.extra?.tip ?? 0 })', ['removed extra.tip']],
      ['in-a-map', '(p) => Object.values(p.pools ?? {}).map((pool) => pool.cap)', ['removed pools.*.cap']],
      ['behind-a-member', '(p) => ({ why: p.kind === "refund" ? p.why : "" })', ['removed why']],
      [
        'like-the-new-build',
        { v1: '(p) => ({ owed: p.state === "open" })', v2: '(p) => ({ owed: p.state === "open" })' },
        [],
      ],
      [
        'unlike-the-new-build',
        { v1: '(p) => ({ owed: p.state !== "paid" })', v2: '(p) => ({ owed: p.state === "open" })' },
        ['values state'],
      ],
    ],
    [['no-longer-an-enum', '(p) => ({ metric: p.unit === "kg" ? 1 : 0.45 })', ['values unit']]],
  );
});

describe('claims and adapters', () => {
  const payloads = {
    v1: { id: 'a', cost: 5, zone: 'EU', tag: 'x1' },
    v2: { id: 'a', price: 5, region: 'EU', label: 'x1' },
  };
  const answer = judges(
    {
      payloads,
      fields: { cost: { at: { v1: 'cost', v2: 'price' }, conflict: 'reject' } },
      adapters: { down: { from: 'v2', to: 'v1', module: 'down.mjs' } },
      files: { 'down.mjs': 'export default (p) => ({ id: p.id, cost: p.price, zone: p.region });' },
    },
    [
      ['declared', '(p) => ({ cost: p.cost })', ['removed cost']],
      ['bridged', { claim: 'adapter', v1: '(p) => [p.cost, p.zone]' }, []],
      ['forgotten-by-the-adapter', { claim: 'adapter', v1: '(p) => [p.cost, p.tag]' }, ['removed tag']],
      ['dual', { claim: 'dual-field', v1: '(p) => [p.cost, p.zone]' }, ['removed zone']],
      ['cutover', { claim: 'cutover', v1: '(p) => [p.zone]' }, []],
      ['reject', { claim: 'reject', v1: '(p) => [p.zone]' }, []],
      ['new-reads-both', { v2: '(p) => [p.region ?? p.zone]' }, []],
      ['new-reads-only-new', { v2: '(p) => [p.region]' }, ['removed region']],
      ['stale', { claim: 'cutover', v2: '(p) => [p.id, p.zone ?? "US"]' }, ['removed zone']],
    ],
    [['stale-behind-a-literal', { claim: 'cutover', v2: '(p) => [p.id === "vip" ? p.zone : 0]' }, ['removed zone']]],
  );

  it('names the builds that it did not judge', async () => {
    const skipped = (await answer()).risks.filter(({ code }) => code === 'not-judged');
    expect(skipped.map(({ message }) => message.split('@')[0]).sort()).toEqual([
      'cutover',
      'reject',
      'stale',
      'stale-behind-a-literal',
    ]);
  });

  it('names the field that a build reads', async () => {
    expect((await answer()).reads.filter(({ build }) => build === 'declared@v1')).toEqual([
      { build: 'declared@v1', path: 'cost', field: 'cost' },
    ]);
  });
});

describe('three versions', () => {
  const payloads = { v1: { id: 'a', n: 5, m: 'x' }, v2: { id: 'a', n: 5 }, v3: { id: 'a' } };
  const answer = judges(
    { payloads },
    [
      ['gone-in-the-last', '(p) => ({ n: p.n })', ['removed n']],
      ['gone-in-both', '(p) => ({ m: p.m })', ['removed m', 'removed m']],
    ],
    [['stale-two-versions-on', { claim: 'cutover', v3: '(p) => [p.id, p.m ?? ""]' }, ['removed m']]],
  );

  it('says between which each change lies', async () => {
    const failing = (await answer()).changes.filter(({ failsFor }) => failsFor?.some((build) => build.endsWith('@v1')));
    expect(failing.map(({ from, to, path }) => `${from} ${to} ${path}`).sort()).toEqual([
      'v1 v2 m',
      'v1 v3 m',
      'v1 v3 n',
    ]);
  });
});

describe('what only the traces show', () => {
  const records = (version, more) =>
    Array.from({ length: 120 }, (_, i) => ({ version, body: { id: `${version}-${i}`, ...more(i) } }));
  const log = [
    ...records('v1', (i) => ({
      ...{ state: ['open', 'paid'][i % 2], wait: 10 + (i % 17), fee: 2 },
      ...(i % 4 === 1 && { gift: 'card' }),
      ...(i % 40 === 7 && { refund: 9 }),
    })),
    ...records('v2', (i) => ({
      ...{ state: ['open', 'paid', 'void'][i % 3], wait: 10_000 + ((i * 137) % 17_000) },
      ...(i % 2 === 0 && { fee: 2 }),
    })),
  ];
  const sample = { id: 'a', state: 'open', fee: 2 };
  const answer = judges(
    {
      payloads: { v1: sample, v2: sample },
      traces: { log: { files: 'log.jsonl', payloadPath: 'body', versionPath: 'version' } },
      files: { 'log.jsonl': jsonLines(log) },
    },
    [
      ['in-some-records', '(p) => ({ gift: p.gift ?? "" })', ['removed gift']],
      ['new-member', '(p) => ({ owed: p.state !== "paid" })', ['values state']],
      ['typical-values', '(p) => ({ wait: p.wait })', ['scaled wait']],
      ['now-sometimes-absent', '(p) => ({ fee: p.fee ?? 0 })', ['optional fee']],
    ],
    [['in-few-records', '(p) => ({ refund: p.refund ?? 0 })', ['removed refund']]],
  );

  it('keeps only the values in question of a recorded payload', async () => {
    const { witness } = (await answer()).changes.find(({ path }) => path === 'wait');
    expect(Object.keys(witness.payload)).toEqual(['wait']);
    expect(JSON.stringify(await answer())).not.toMatch(/"v[12]-\d+"/);
  });

  it.each([
    ['gift', ({ gift }) => gift !== undefined, ({ gift }) => gift === undefined],
    ['state', ({ state }) => state === 'open', ({ state }) => state === 'void'],
    ['fee', ({ fee }) => fee === 2, ({ fee }) => fee === undefined],
  ])('gives the file and line of the records that show the change of %s', async (key, isOld, isNew) => {
    const { changes, findings } = await answer();
    const { witness, finding } = changes.find(({ path }) => path === key);
    const expected = [
      log.findIndex(({ version, body }) => version === 'v1' && isOld(body)),
      log.findIndex(({ version, body }) => version === 'v2' && isNew(body)),
    ].map((index) => ({ file: 'log.jsonl', line: index + 1 }));
    expect(witness.locations).toEqual(expected);
    expect(findings.find(({ id }) => id === finding).locations).toEqual(expected);
  });

  it('says where a change was seen', async () => {
    expect((await answer()).changes.find(({ path }) => path === 'gift').seenIn).toEqual(['traces']);
  });
});

it('gives each build its own witness and finding', async () => {
  const payloads = { v1: { id: 1, price: 5 }, v2: { id: 1, cost: 5 } };
  const consumers = { till: '(p) => ({ due: p.price ?? 0 })', shelf: '(p) => ({ label: `$${p.price}` })' };
  const { changes, findings } = await impact(upgrade({ payloads, consumers }));
  const [{ witnesses }] = changes;
  expect(witnesses).toMatchObject([
    { build: 'till@v1', actual: { due: 0 } },
    { build: 'shelf@v1', actual: { label: '$undefined' } },
  ]);
  for (const { build, finding } of witnesses)
    expect(findings.find(({ id }) => id === finding).cells).toEqual([{ build, version: 'v2' }]);
});

describe('a conversion that is misread only for some values', () => {
  const size = (key, maximum) => record({ id: text, [key]: { type: 'integer', minimum: 0, maximum } });
  const project = (read, mostKib) =>
    upgrade({
      schemas: { v1: size('kib', mostKib), v2: size('bytes', mostKib * 1024) },
      payloads: { v1: { id: 'a', kib: 500 }, v2: { id: 'a', bytes: 512_000 } },
      consumers: { disk: `(p) => ({ kib: p.kib ?? ${read} })` },
    });

  it.each([
    ['blocks the gate', 'p.bytes >> 10', 2 ** 30, 'failed'],
    ['does not if the schemas rule those values out', 'p.bytes >> 10', 2 ** 20, 'passed'],
    ['does not if the code is exact', 'p.bytes / 1024', 2 ** 30, 'passed'],
  ])('%s', async (_, read, mostKib, status) => {
    const files = project(read, mostKib);
    files['matrix.yaml'].scenarios.only.expect.disk = { kib: 500 };
    const { stdout, stderr } = await folder(files).exec(['--json', 'gate', '--to', 'v2']);
    expect(stdout, stderr).not.toBe('');
    const coverage = JSON.parse(stdout).conditions.find(({ id }) => id === 'coverage');
    expect(coverage.status).toBe(status);
  });
});

describe('waivers', () => {
  const project = {
    payloads: { v1: { id: 1, a: 2, lines: [{ b: 3 }] }, v2: { id: 1, lines: [{}] } },
    consumers: { one: '(p) => [p.a, p.lines[0].b]', two: '(p) => [p.a]' },
  };
  const waiver = (build, path, more = {}) => ({ build, fixture: 'change', path, reason: 'Accepted', ...more });
  const all = [waiver('one@v1', 'a'), waiver('one@v1', 'lines[*].b'), waiver('two@v1', 'a')];

  it.each([
    ['cover the paths that they name', all, []],
    ['leave another path failing', [all[0], all[2]], ['lines[*].b']],
    ['leave another build failing', all.slice(0, 2), ['a']],
    ['end on their date', [all[0], all[1], waiver('two@v1', 'a', { until: '2020-01-01' })], ['a']],
  ])('%s', async (_, waivers, failing) => {
    const answer = await impact(upgrade({ ...project, waivers }));
    expect(changesIn(answer)).toEqual(['removed a', 'removed lines[*].b']);
    expect(answer.changes.filter(({ ok }) => !ok).map(({ path }) => path)).toEqual(failing);
    expect(answer.ok).toBe(failing.length === 0);
  });
});
