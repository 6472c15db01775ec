import { expect, it } from 'vitest';
import { check, emitting, pullRequest, reading } from './support.js';

const tickets = (keys) => emitting(`[3, 8, 20].map((seat) => ({ seat, ${keys} }))`);
const ID = 'crypto.randomUUID()';
const SECONDS = 'Math.floor(Date.now() / 1000)';
const PASSED_ON = reading('[p.seat, p.value]');
const withValue = (value) => tickets(`value: ${value}`);
const inHours = (hours) => `new Date(Date.now() + ${hours} * 3600e3).toISOString()`;

it.each([
  ['a random id', ID, ID, 'either'],
  ['a clock', inHours(0), inHours(0), 'either'],
  ['an expiry', inHours(1), inHours(1), 'either'],
  ['an id in a URL', `'/tickets/' + ${ID} + '?print=1'`, `'/tickets/' + ${ID} + '?print=1'`, 'either'],
  ['an id in a URL that has moved', `'/tickets/' + ${ID}`, `'/passes/' + ${ID}`, 'none'],
  ['an id with another prefix', `'tkt_' + ${ID}`, `'pass_' + ${ID}`, 'none'],
  ['an expiry that has moved', inHours(1), inHours(24), 'none'],
  ['seconds that become milliseconds', SECONDS, 'Date.now()', 'none'],
])('judges %s', async (_, before, after, order) => {
  const place = pullRequest({ ...withValue(before), ...PASSED_ON }, withValue(after));
  expect(await check(place)).toMatchObject({ order, pairs: 3 });
});

it.each([
  ['a renamed id', withValue(ID), tickets(`ref: ${ID}`), '[p.seat, p.value ?? p.ref]'],
  [
    'seconds that become milliseconds',
    withValue(SECONDS),
    withValue('Date.now()'),
    '[p.seat, p.value > 1e11 ? Math.floor(p.value / 1000) : p.value]',
  ],
])('sees that a consumer is mended for %s', async (_, before, after, mended) => {
  const place = pullRequest({ ...before, ...PASSED_ON }, { ...after, ...reading(mended) });
  expect((await check(place)).order).toBe('consumers-first');
});

const seats = (numbers, price = 'n * 10') =>
  emitting(`[${numbers}].map((n) => ({ id: 's' + n, token: ${ID}, price: ${price} }))`);

it.each([
  ['reordered', seats('3, 1, 2'), { ok: true, pairs: 3 }],
  ['added', seats('9, 1, 2, 3'), { ok: true, pairs: 3, producers: [{ onlyAtBase: [], onlyNow: ['record 1'] }] }],
  ['dropped', seats('1, 3'), { ok: true, pairs: 2, producers: [{ onlyAtBase: ['record 2'], onlyNow: [] }] }],
  ['reordered, with their prices swapped', seats('3, 2, 1', '40 - n * 10'), { ok: false, pairs: 3 }],
  ['all dropped', seats(''), { ok: false, verdict: 'undecided' }],
])('pairs records that are %s', async (_, edits, expected) => {
  const place = pullRequest({ ...seats('1, 2, 3'), ...reading('[p.id, p.token, p.price]') }, edits);
  expect(await check(place)).toMatchObject(expected);
});
