import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Exact } from '../../src/base/json/value.js';
import { parseRecordTime } from '../../src/traces/record-time.js';

const timeOf = (value) => parseRecordTime(value)?.time;

it('reads every form of one moment alike', () => {
  const property = fc.property(fc.integer({ min: 1e11, max: 7e12 }), (time) => {
    const iso = new Date(time).toISOString();
    const forms = [
      iso,
      iso.replace('Z', '999Z'),
      iso.replace('Z', '+00:00'),
      iso.slice(0, -1),
      time,
      String(time),
      time / 1000,
    ];
    expect(forms.map(timeOf)).toEqual(forms.map(() => time));
    expect(timeOf(`${iso.slice(0, 19)}Z`)).toBe(time - (time % 1000));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

const TEN = Date.UTC(2026, 0, 5, 10);
const misread = (values, time) => values.filter((value) => timeOf(value) !== time);

it('reads epochs in microseconds and nanoseconds to the millisecond', () => {
  const property = fc.property(
    fc.integer({ min: 1e12, max: 4e12 }),
    fc.constantFrom('000', '001', '998'),
    (time, more) => {
      const texts = [`${time}${more}`, `${time}${more}000`];
      expect(misread([...texts, ...texts.map(Number), ...texts.map((text) => new Exact(text))], time)).toEqual([]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('reads what loggers write', () => {
  const whole = [
    ...[1767607200, '1767607200', '1.7676072E9', '/Date(1767607200000+0100)/', 20260105100000, '202601051000'],
    ...['20260105T100000Z', '20260105T1100+0100', '20260105T110000+01:00', '20260105-10:00:00', '20260105_100000'],
    ...['2026-01-05 10:00:00+00', '2026-01-05 15:30:00+05:30', '2026-01-05 11:00:00 CET', '2026-01-05 11:00:00 +0100'],
    ...['2026-01-05 10:00:00 +0000 UTC', '2026-01-05 15:30:00 +0530 IST', '2026-01-05 14:00:00 +0400 +04'],
    ...['2026-01-05T11:00+01:00[Europe/Paris]', '2026-01-05T10:00:00Z[UTC]', '2026-01-05 11:00:00 Europe/Paris'],
    ...[
      '2026/01/05 10:00:00',
      '2026/01/05 - 10:00:00',
      '2026.01.05 10:00:00',
      '2026-01-05_10:00:00',
      ' 2026-01-05T10:00Z',
    ],
    ...['05/Jan/2026:10:00:00 +0000', '[05/Jan/2026:02:00:00 -0800]', '05-JAN-2026 10:00:00', '2026-Jan-05 10:00:00'],
    ...['Mon, 05 Jan 2026 10:00:00 GMT', 'Mon, 5 Jan 2026 11:00 +0100 (CET)', '5 Jan 2026 05:00:00 EST'],
    ...['Monday, 05-Jan-26 10:00:00 GMT', 'Mon Jan  5 10:00:00 2026', 'Mon Jan 05 11:00:00 CET 2026'],
    ...['Mon Jan 05 10:00:00 +0000 2026', 'Mon Jan 5 11:00:00 2026 +0100', 'Jan 05, 2026 10:00:00\u202fAM'],
    ...['Mon Jan 05 2026 11:00:00 GMT+0100 (Central European Standard Time)', 'January 5, 2026 at 3:00:00 PM GMT+5'],
    ...['Monday, January 5, 2026 12:00 AM -10:00'],
  ];
  const finer = [
    ...[
      1767607200.123,
      '20260105100000123',
      '20260105T100000.123Z',
      '2026-01-05 10:00:00,123',
      '2026-01-05 10:00:00:123',
    ],
    ...['2026-01-05 10:00:00.123456+00:00', '2026-01-05 11:00:00.123456789 +0100 CET m=+0.000104001'],
    ...[
      '2026-01-05 10:00:00.123 UTC',
      '2026-01-05T11:00:00.123+0100',
      '05 Jan 2026 10:00:00.123',
      '[Mon Jan 05 10:00:00.123456 2026]',
    ],
  ];
  expect([...misread(whole, TEN), ...misread(finer, TEN + 123)]).toEqual([]);
  expect(misread(['25/01/2026', '01/25/2026', '25 January 2026'], Date.UTC(2026, 0, 25))).toEqual([]);
});

it('says how late a time with no zone can be', () => {
  const hoursLater = (value) => Math.round(((parseRecordTime(value).latest ?? TEN) - TEN) / 3_600_000);
  const zoneless = ['2026-01-05T10:00:00', '2026-01-05 10:00:00,123', 20260105100000, 'Mon Jan  5 10:00:00 2026'];
  const zoned = [
    '2026-01-05T10:00Z',
    '2026-01-05 11:00:00+01',
    '2026-01-05 10:00:00.1 UTC',
    '5 Jan 2026 05:00 EST',
    TEN,
  ];
  expect(zoneless.map(hoursLater)).toEqual([12, 12, 12, 12]);
  expect(zoned.map(hoursLater)).toEqual([0, 0, 0, 0, 0]);
  expect(['2026-01-05', '5 January 2026'].map(hoursLater)).toEqual([26, 26]);
});

it('never guesses', () => {
  const ambiguous = [
    '01/02/2026',
    '1/2/2026, 10:00:00 AM',
    '01.02.2026 10:00',
    '26/01/05 10:00:00',
    '05 Jan 26 10:00 UTC',
  ];
  const zones = ['IST', 'CST', 'BST', 'PST', 'Mars/Olympus', 'constructor', '+2500', 'and more'];
  const clockChanges = ['2026-03-29 02:30 Europe/Paris', '2026-10-25 02:30 Europe/Paris'];
  const partial = ['Jan  5 10:00:00', 'I0105 10:00:00.123', '10:00:00', '2026-01', 'Tue, 05 Jan 2026 10:00:00 GMT'];
  expect(
    misread(
      [...ambiguous, ...zones.map((zone) => `2026-01-05 10:00:00 ${zone}`), ...clockChanges, ...partial],
      undefined,
    ),
  ).toEqual([]);
});

it('takes what is impossible, in 1970 or on another clock for no time', () => {
  const impossible = [
    '2030-02-30T10:00:00Z',
    '2030-02-28T24:00:00Z',
    '30/Feb/2030:10:00:00',
    'Jan 5, 2026 13:00 PM',
    '',
    null,
    true,
  ];
  const early = [
    '1969-12-31T23:59:59Z',
    '1970-01-01T00:00:00Z',
    '0001-01-01 00:00:00 +0000 UTC',
    0,
    '0',
    -1,
    86_400.5,
    '20300228',
    20300321,
  ];
  const ticks = ['639032040000000000', '134120808000000000', 1e14, 1e19];
  expect(misread([...impossible, ...early, ...ticks], undefined)).toEqual([]);
});
