import { expect, it } from 'vitest';
import { listRunnerTests } from '../../src/ui/report/test-cases.js';
import { folder } from '../support/folder.js';
import { record } from '../support/projects.js';
import { printing } from './support.js';

const pinning = (output, v1 = { schema: 'v1.json' }) =>
  folder({
    'v1.json': record({ title: { type: 'string' } }),
    'matrix.yaml': {
      fourcell: 1,
      name: 'pin',
      versions: { v1 },
      producers: { cli: { command: printing(output), emits: 'v1' } },
    },
  });

it('judges a producer that has no consumer, in the reports and in vitest', async () => {
  const place = pinning({ title: 'a' });
  expect(listRunnerTests(await place.answer(0, ['run', '--out', 'out']))).toEqual([{ name: 'producer cli emits v1' }]);
  expect(place.read('out/matrix.md')).toContain('The producer holds (1 payload).');
  const { code, stdout } = await pinning({ heading: 'a' }).exec(['run']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('0 of 1 producer holds (1 payload).')]);
});

it('is not ready with the producers skipped, since nothing else is tested', async () => {
  const { conditions } = await pinning({ title: 'a' }).answer(1, [
    'gate',
    '--to',
    'v1',
    '--skip',
    'producers',
    '--skip',
    'lock',
  ]);
  expect(conditions.filter(({ status }) => status === 'failed').map(({ id }) => id)).toEqual(['matrix']);
});

it('fails a producer that there is nothing to check by', async () => {
  const { producers } = await pinning({ title: 'a' }, {}).answer(1, ['run']);
  expect(producers[0].problems.map(({ code }) => code)).toEqual(['untested']);
});

it('adds what verify found to the step summary', async () => {
  const place = pinning({ heading: 'a' });
  const { code, stderr } = await place.exec(['verify'], {
    env: { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: 'summary.md' },
  });
  expect([code, stderr]).toEqual([1, '']);
  expect(place.read('summary.md')).toMatch(/^## ✗ matrix.yaml\n.*missing required key: title/s);
});
