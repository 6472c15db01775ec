import fc from 'fast-check';
import { expect, it } from 'vitest';
import { timeOf } from '../../src/traces/record-time.js';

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

it.each(['2030-02-30T10:00:00Z', '2030-02-28T24:00:00Z', '1969-12-31T23:59:59Z', '20300228', '', null, true, 1e15])(
  'takes %j for no time',
  (value) => expect(timeOf(value)).toBeUndefined(),
);
