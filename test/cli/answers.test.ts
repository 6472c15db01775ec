import { expect, it } from 'vitest';
import { folder } from '../support/folder.js';
import { fare, upgradeBy } from '../support/projects.js';

const broken = (change = () => {}) =>
  folder(
    fare((project) => {
      project.files['up.mjs'] = upgradeBy('Math.round(cost * 10)');
      change(project);
    }),
  );
const checksIn = ({ cells }) => cells.flatMap(({ checks }) => checks);
const isFailing = ({ ok, required }) => required && !ok;

it('keeps only failing checks in a brief answer, and counts the rest', async () => {
  const place = broken();
  const [full, brief] = [await place.answer(1, ['run']), await place.answer(1, ['run', '--brief'])];
  expect(checksIn(brief)).toEqual(checksIn(full).filter(isFailing));
  expect(checksIn(brief)).not.toEqual([]);
  expect(brief.cells.map(({ checks, omitted }) => checks.length + omitted)).toEqual(
    full.cells.map(({ checks }) => checks.length),
  );
  expect(brief.findings).toEqual(full.findings);
});

it('reruns one check by an id that outlasts a new scenario', async () => {
  const checks = checksIn(await broken().answer(1, ['run']));
  expect(new Set(checks.map(({ id }) => id)).size).toBe(checks.length);
  const grown = broken(({ matrix }) => {
    matrix.scenarios = {
      first: { payloads: { v1: { route: 'B2', cost: 3 } }, expect: { till: { due: '3 USD' } } },
      ...matrix.scenarios,
    };
  });
  for (const [code, check] of [
    [1, checks.find(isFailing)],
    [0, checks.find(({ ok }) => ok)],
  ])
    expect(checksIn(await grown.answer(code, ['run', '--check', check.id]))).toMatchObject([
      { id: check.id, payload: check.payload, outcome: check.outcome },
    ]);
  expect((await grown.failure(2, ['run', '--check', 'none'])).error).toBe('there is no check with the id none');
});

it("prints a finding's entry, and suggests a code for a misspelt one", async () => {
  const place = folder();
  expect((await place.answer(0, ['explain', 'wrong-reading'])).text).toMatch(/reading/);
  expect((await place.failure(2, ['explain', 'wrong-readin'])).hint).toContain('wrong-reading');
});
