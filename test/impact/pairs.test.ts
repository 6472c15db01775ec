// One record in both versions, given to a function in this process.

import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findImpact } from '../../src/index.js';
import { failing, many } from './support.js';

const judge = (old, next, read) => findImpact({ old: { id: 'o-1', ...old }, new: { id: 'o-1', ...next }, read });

describe('a pair', () => {
  const refuse = () => {
    throw new Error('no');
  };
  const oldUsage = { sent: 120, cached: 0 };
  const newUsage = { input: 120, reused: 0 };
  it.each([
    ['fails on a value alone', { state: 'due' }, { state: 'pending' }, (p) => p.state === 'due', ['differs state']],
    ['fails if only the new half is refused', { v: 1 }, { v: 2 }, (p) => (p.v > 1 ? refuse() : p.id), ['differs v']],
    ['lets a new key pass through', { n: 2 }, { n: 2, etag: 'e7' }, (p) => p, []],
    [
      'finds a check that has stopped',
      { age: 40 },
      { user: { age: 40 } },
      (p) => (p.age < 18 ? refuse() : p.id),
      ['removed age'],
    ],
    [
      'finds a sum that was half mended',
      oldUsage,
      newUsage,
      (p) => (p.sent ?? p.input) + (p.cached ?? 0),
      ['removed cached'],
    ],
    ['passes that sum once it is whole', oldUsage, newUsage, (p) => (p.sent ?? p.input) + (p.cached ?? p.reused), []],
    [
      'passes a key that only an unread kind of item loses',
      {
        lines: [
          { type: 'sale', sum: 5 },
          { type: 'note', sum: 6 },
        ],
      },
      { lines: [{ type: 'sale', sum: 5 }, { type: 'note' }] },
      (p) => p.lines.filter(({ type }) => type === 'sale').map(({ sum }) => sum),
      [],
    ],
    [
      'passes code that tells units apart by size',
      { share: 0.35 },
      { share: 35 },
      ({ share }) => Math.round(share <= 1 ? share * 100 : share),
      [],
    ],
    ['finds a unit behind a threshold', { sum: 3 }, { sum: 300 }, (p) => [p.id, p.sum > 1000], ['scaled sum']],
    ['finds a null whose key has moved', { tip: null }, { tips: [] }, (p) => [p.id, p.tip ?? 0], ['removed tip']],
    ['passes a null that is only left out', { tip: null }, {}, (p) => [p.id, p.tip ?? 0], []],
    ['fails code that minds that', { tip: null }, {}, (p) => [p.id, p.tip === null], ['removed tip']],
  ])('%s', async (_, old, next, read, failures) => {
    const answer = await judge(old, next, read);
    expect([failing(answer), answer.verdict]).toEqual([failures, failures.length > 0 ? 'breaks' : 'holds']);
  });

  it('fails if only the old half is refused', async () => {
    expect((await judge({ v: 1 }, { v: 2 }, (p) => (p.v < 2 ? refuse() : p.id))).ok).toBe(false);
  });

  it('names the one cause among dozens of changes', async () => {
    const settings = (prefix) => Object.fromEntries(many(40, (i) => [`${prefix}_${'x'.repeat(i)}`, i]));
    const answer = await judge({ ...settings('a'), price: 5 }, { ...settings('b'), cost: 5 }, (p) => [p.price]);
    expect(failing(answer)).toEqual(['removed price']);
  });

  it('blames the whole payload if there are too many causes to name', async () => {
    const settings = (prefix) => Object.fromEntries(many(55, (i) => [`${prefix}_${'x'.repeat(i)}`, i]));
    const { findings } = await judge(settings('a'), settings('b'), (p) => p);
    expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining('the payload differs'));
  });
});

describe('a reading that varies by itself', () => {
  const inSeconds = () => Math.floor(Date.now() / 1000);

  it.each([
    ['a random id', () => randomUUID()],
    ['a time', () => new Date().toISOString()],
  ])('has %s left out and named, which hides nothing', async (_, vary) => {
    const mended = await judge({ price: 5 }, { cost: 5 }, (p) => ({ tag: vary(), due: p.price ?? p.cost }));
    expect(mended).toMatchObject({ verdict: 'holds', risks: [{ code: 'varying-part' }] });
    expect(failing(await judge({ price: 5 }, { cost: 5 }, (p) => ({ tag: vary(), due: p.price })))).toEqual([
      'removed price',
    ]);
  });

  it('may hold a clock of whole seconds that ticks late in the search', async () => {
    let calls = 0;
    const start = inSeconds();
    const read = (p) => ({ at: start + Number(++calls > 8), due: p.price ?? p.cost });
    expect((await judge({ price: 5 }, { cost: 5 }, read)).verdict).toBe('holds');
  });

  it('does not hide another unit in a time that follows the clock', async () => {
    const old = { ttl: 60_000 };
    const next = { ttl: 60, unit: 's' };
    expect(failing(await judge(old, next, (p) => ({ until: Date.now() + p.ttl })))).toEqual(['scaled ttl']);
    const mended = (p) => ({ until: Date.now() + p.ttl * (p.unit === 's' ? 1000 : 1) });
    expect((await judge(old, next, mended)).verdict).toBe('holds');
  });

  it('does not hide an id that is made up only for the new payload', async () => {
    const key = randomUUID();
    expect(failing(await judge({ key }, { token: key }, (p) => [p.key ?? randomUUID()]))).toEqual(['removed key']);
  });

  it('stops the command if it is neither', async () => {
    await expect(judge({}, {}, (p) => [p.id, Math.random()])).rejects.toMatchObject({ code: 'unstable-reading' });
  });
});

describe('generated records, changes and consumers', () => {
  /** How the new version writes the value of a key, and how code that knows both versions gets the old value back. */
  const CHANGES = {
    kept: { write: (key, v) => ({ [key]: v }), read: (p, key) => p[key] },
    renamed: { write: (key, v) => ({ [`${key}_new`]: v }), read: (p, key) => p[key] ?? p[`${key}_new`] },
    nested: {
      write: (key, v) => ({ [`${key}_info`]: { value: v } }),
      read: (p, key) => p[key] ?? p[`${key}_info`].value,
    },
    wrapped: { write: (key, v) => ({ [key]: { value: v } }), read: (p, key) => p[key].value ?? p[key] },
    listed: { write: (key, v) => ({ [key]: [v] }), read: (p, key) => [p[key]].flat()[0] },
    cents: {
      only: 'number',
      write: (key, v) => ({ [`${key}_cents`]: v * 100 }),
      read: (p, key) => p[key] ?? p[`${key}_cents`] / 100,
    },
    text: { only: 'number', write: (key, v) => ({ [key]: String(v) }), read: (p, key) => Number(p[key]) },
    capitals: {
      only: 'string',
      write: (key, v) => ({ [key]: v.toUpperCase() }),
      read: (p, key) => p[key].toLowerCase(),
    },
    inverted: {
      only: 'boolean',
      write: (key, v) => ({ [`no_${key}`]: !v }),
      read: (p, key) => p[key] ?? !p[`no_${key}`],
    },
  };
  const USES = [
    (v) => v,
    (v) => `is ${v}`,
    (v) => v > 100,
    (v) => v === 'open',
    (v) => (v ? 'yes' : 'no'),
    () => 'unused',
  ];
  const KEYS = ['total', 'state', 'limit', 'owner', 'rush'];
  const anyValue = fc.oneof(fc.integer({ min: 0, max: 5000 }), fc.constantFrom('open', 'paid', 'ada'), fc.boolean());
  const anyKey = fc
    .record({
      value: anyValue,
      change: fc.constantFrom(...Object.keys(CHANGES)),
      use: fc.nat(USES.length - 1),
      isMended: fc.boolean(),
    })
    .filter(({ value, change }) => [undefined, typeof value].includes(CHANGES[change].only));
  const anyCase = fc.record({
    keys: fc.array(anyKey, { minLength: 1, maxLength: KEYS.length }),
    isInList: fc.boolean(),
    isOneText: fc.boolean(),
  });

  function makeCase({ keys, isInList, isOneText }, isAllMended) {
    const toPayload = (parts) => {
      const record = Object.assign({}, ...parts);
      return isInList ? { id: 'o-1', lines: [record] } : { id: 'o-1', ...record };
    };
    const readRecord = (record) =>
      keys.map(({ change, use, isMended }, i) =>
        USES[use](isMended || isAllMended ? CHANGES[change].read(record, KEYS[i]) : record[KEYS[i]]),
      );
    const read = (p) => {
      const parts = [p.id, ...(isInList ? p.lines : [p]).flatMap(readRecord)];
      return isOneText ? parts.join('|') : { ...parts };
    };
    const old = toPayload(keys.map(({ value }, i) => ({ [KEYS[i]]: value })));
    return { old, new: toPayload(keys.map(({ value, change }, i) => CHANGES[change].write(KEYS[i], value))), read };
  }

  const holdsFor = (property) => fc.assert(fc.asyncProperty(anyCase, property), { seed: 20, numRuns: 80 });

  it('never hold if the two real readings differ', () =>
    holdsFor(async (generated) => {
      const made = makeCase(generated, false);
      fc.pre(JSON.stringify(made.read(made.old)) !== JSON.stringify(made.read(made.new)));
      expect((await findImpact(made)).verdict).toBe('breaks');
    }));

  it.each([false, true])('never break a consumer that converts exactly (unrelated: %s)', (unrelated) =>
    holdsFor(async (generated) => {
      expect(failing(await findImpact({ ...makeCase(generated, true), unrelated }))).toEqual([]);
    }),
  );
});
