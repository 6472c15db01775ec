import { expect, it } from 'vitest';
import { expectToSurvive } from '../../dist/vitest.js';

it('passes a closure that survives, and throws the finding of one that does not', async () => {
  const rates = new Map([['NO', 0.25]]);
  const findTax = (sale) => sale.net * (rates.get(sale.country) ?? 0);
  const old = { net: 80, country: 'NO' };
  await expectToSurvive(findTax, old, { ...old, till: 3 });
  await expect(expectToSurvive(findTax, old, { net: 80, region: 'NO' })).rejects.toThrow(/0, not 20.*`country`/s);
  await expect(expectToSurvive(() => 1, old, { net: 80 })).rejects.toThrow(/read/);
});
