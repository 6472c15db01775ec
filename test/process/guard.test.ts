import { expect, it } from 'vitest';
import { resultsOf } from '../runners/delivered/support.js';
import { faults, run, single } from '../support/run.js';

it('blames the call that left a timer spinning, or that returned nothing', async () => {
  const reading = (onNull) => ({
    expect: 6,
    v1: { source: `({ n }) => { if (n === null) { ${onNull} } return must(n, 'number'); }`, timeoutMs: 500 },
  });
  const answer = await run(
    single({ spins: reading('setImmediate(() => { for (;;); });'), nothing: reading('return;') }),
  );
  expect(resultsOf(answer, 'null')).toEqual({
    spins: 'error: it left work running that did not end within 1000 ms',
    nothing: 'error: it returned nothing',
  });
  expect(Object.values(faults(answer))).toEqual(Array(2).fill(['v1 on v1: null error (error)']));
});
