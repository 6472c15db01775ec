import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { check, emitting, matrixOf, ONE_LINE, pullRequest, reading, summarise } from './support.js';

const parcels = (keys) => emitting(`[2, 5].map((kg) => ({ id: 'p' + kg, to: { city: 'Oslo' + kg }, ${keys} }))`);
const BASE = { ...parcels('kg'), ...reading('{ fee: p.kg * 3, city: p.to.city }') };
const fee = (expression) => reading(`{ fee: ${expression}, city: p.to.city }`);
const IN_GRAMS = parcels('grams: kg * 1000');
const WITH_BOTH = parcels('kg, grams: kg * 1000');
const READS_BOTH = fee('(p.kg ?? p.grams / 1000) * 3');
const READS_GRAMS = fee('(p.grams / 1000) * 3');

it.each([
  ['either', [], { ...WITH_BOTH, ...READS_BOTH }],
  ['consumers-first', ['read@base on new'], { ...IN_GRAMS, ...READS_BOTH }],
  ['producer-first', ['read@new on old'], { ...WITH_BOTH, ...READS_GRAMS }],
  ['together', ['read@base on new', 'read@new on old'], { ...IN_GRAMS, ...READS_GRAMS }],
  ['none', ['read@base on new', 'read@new on new'], IN_GRAMS],
])('finds the order %s', { tags: 'slow' }, async (order, failing, edits) => {
  const answer = await pullRequest(BASE, edits).answer(order === 'either' ? 0 : 1, ['check', ...ONE_LINE]);
  const failed = answer.cells.filter(({ holds }) => !holds).map(({ build, version }) => `${build} on ${version}`);
  expect([answer.order, answer.pairs, failed]).toEqual([order, 2, failing]);
});

it('passes only what is safe in the order that the team deploys in', async () => {
  const place = pullRequest(BASE, { ...IN_GRAMS, ...READS_BOTH });
  const passes = async (order) => (await check(place, ['--order', order, ...ONE_LINE])).ok;
  expect([await passes('consumers-first'), await passes('producer-first')]).toEqual([true, false]);
  place.write(fee('(p.kg ?? p.grams / 100) * 3'));
  expect(await passes('together')).toBe(false);
});

it.each([
  ['a change to its own logic', fee('p.kg * 4 + 1'), 'either'],
  ['a change to its own logic, beside a harmless key', { ...WITH_BOTH, ...fee('p.kg * 4') }, 'either'],
  ['a part that it no longer gives', reading('{ fee: p.kg * 3 }'), 'either'],
  ['a move to a key that nobody sends', fee('(p.grams ?? 0) * 0.003'), 'none reads-unsent-key'],
  ['such a move, with a part that vanishes', reading('{ fee: p.kg * 3, city: p.to.town }'), 'none reads-unsent-key'],
  ['such a move, into a new object', fee('(p.size?.kg ?? 0) * 3'), 'none reads-unsent-key'],
  ['a new refusal', fee('p.size.kg * 3'), 'none refuses-samples'],
])('judges a consumer with %s', async (_, edits, expected) => {
  expect(summarise(await check(pullRequest(BASE, edits)))).toBe(expected);
});

it('blames a missing key once, and not also the key that it is multiplied with', async () => {
  const base = { ...parcels('kg, rate: 7'), ...fee('p.kg * p.rate') };
  const place = pullRequest(base, { ...parcels('kg'), ...fee('p.rate * p.kg') });
  expect(summarise(await check(place))).toBe('none change-misread');
  expect((await check(place, ['--accept', 'rate', ...ONE_LINE])).ok).toBe(true);
});

it('accepts a change by a flag or a trailer, and no other change with it', async () => {
  const place = pullRequest(BASE, parcels('kg: kg + 1'));
  expect((await check(place, ['--accept', '$', '--accept', 'to', ...ONE_LINE])).ok).toBe(false);
  const accepted = { ok: true, accepted: [{ path: 'kg', used: true }] };
  expect(await check(place, ['--accept', 'kg', ...ONE_LINE])).toMatchObject(accepted);
  place.git('commit', '-am', 'Weigh the box too\n\nFourcell-Accept: kg');
  expect(await check(place)).toMatchObject(accepted);

  const { findings } = await check(place.write(parcels('kg: kg + 1, to: {}')));
  expect(findings.map(({ hint }) => hint)).toEqual([expect.stringContaining('Fourcell-Accept: to.city')]);
  // Once the commit is merged, its trailer accepts nothing more.
  place.write(parcels('kg: kg + 2')).git('branch', '-f', 'main');
  expect(await check(place)).toMatchObject({ ok: false, accepted: [] });
});

it.each([
  ['an added key', WITH_BOTH, true],
  ['a key that is gone', IN_GRAMS, false],
  ['a retyped key', parcels('kg: String(kg)'), false],
])('with no consumer, judges %s', async (_, edits, ok) => {
  const answer = await check(pullRequest(BASE, edits), ONE_LINE.slice(2));
  expect([answer.ok, answer.risks.map(({ code }) => code)]).toEqual([ok, ['not-judged']]);
});

it('tests only the consumer that --consumer names, and only its producer', async () => {
  const matrix = matrixOf({
    producers: {
      parcels: { command: [process.execPath, 'emit.mjs'] },
      broken: { command: [process.execPath, '-e', 'process.exit(1)'] },
    },
    consumers: {
      fees: { module: 'read.mjs', from: 'parcels' },
      labels: { module: 'label.mjs', from: 'parcels' },
      other: { module: 'label.mjs', from: 'broken' },
    },
  });
  const place = pullRequest({ ...BASE, ...matrix, 'label.mjs': 'export default (p) => p.to.city;' }, IN_GRAMS);
  expect((await check(place, ['--consumer', 'labels'])).ok).toBe(true);
  expect((await check(place, ['--consumer', 'fees'])).ok).toBe(false);
  expect((await place.failure(2, ['check', '--consumer', 'fee'])).hint).toContain('fees');
});

it('judges the working tree, and leaves it and the index as they were', async () => {
  const place = pullRequest(BASE, WITH_BOTH);
  place.git('add', '-A');
  place.write({ ...IN_GRAMS, 'notes.txt': 'untracked' });
  const takeState = () => [
    place.git('--no-optional-locks', 'status', '--porcelain', '--ignored', '--branch'),
    place.git('worktree', 'list'),
    place.git('for-each-ref'),
    place.read('emit.mjs'),
    readFileSync(place.path('.git/index')),
  ];
  const before = takeState();
  expect((await check(place)).order).toBe('none');
  expect(takeState()).toEqual(before);
});
