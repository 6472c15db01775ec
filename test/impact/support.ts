import { expect, it } from 'vitest';
import { findImpact, loadMatrix } from '../../src/index.js';
import { folder, jsonLines } from '../support/folder.js';

/**
 * The files of a project with one scenario and many consumers. Each is the source of its `v1` build, or `{ BUILD: source }`
 * with a `claim` for the other versions.
 */
export function upgrade({ payloads, schemas = {}, consumers, files: more = {}, ...keys }) {
  const versions = Object.keys(payloads);
  const files = { ...more };
  const matrix = {
    fourcell: 1,
    name: 'upgrade',
    versions: Object.fromEntries(versions.map((name) => [name, schemas[name] ? { schema: `${name}.json` } : {}])),
    consumers: {},
    scenarios: { only: { payloads, expect: {} } },
    ...keys,
  };
  for (const [name, schema] of Object.entries(schemas)) files[`${name}.json`] = schema;
  for (const [name, given] of Object.entries(consumers)) {
    const { claim = 'direct', ...sources } = typeof given === 'string' ? { v1: given } : given;
    matrix.consumers[name] = { builds: {} };
    // `impact` compares a build with itself, and never looks at this.
    matrix.scenarios.only.expect[name] = { unused: true };
    for (const [build, source] of Object.entries(sources)) {
      const handles = Object.fromEntries(versions.filter((other) => other !== build).map((other) => [other, claim]));
      matrix.consumers[name].builds[build] = { module: `${name}-${build}.mjs`, handles };
      files[`${name}-${build}.mjs`] = `export default ${source};\n`;
    }
  }
  return { ...files, 'matrix.yaml': matrix };
}

export const impact = async (files) => findImpact(await loadMatrix(folder(files).path('matrix.yaml')));

export const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export const failing = ({ changes }) => changes.filter(({ ok }) => !ok).map(({ kind, path }) => `${kind} ${path}`);

/** The answer of `impact` on the command line. Its exit code must agree with it. */
export async function answerOf(place, args) {
  const { code, stdout, stderr } = await place.exec(['--json', 'impact', ...args]);
  expect(stdout, stderr).not.toBe('');
  const answer = JSON.parse(stdout);
  expect(code).toBe(answer.ok ? 0 : 1);
  return answer;
}

/** The answer for two files of records and the source of a function. */
export function onRecords(old, next, source, ...flags) {
  const files = { 'old.jsonl': jsonLines(old), 'new.jsonl': jsonLines(next), 'code.mjs': `export default ${source};` };
  return answerOf(folder(files), ['old.jsonl', 'new.jsonl', '--module', 'code.mjs', ...flags]);
}

const named = ({ kind, path, movedTo }) => `${kind} ${path}${movedTo ? ` to ${movedTo}` : ''}`;

export const changesIn = ({ changes }) =>
  changes
    .filter(({ kind }) => kind !== 'differs')
    .map(named)
    .sort();

/** Each change that a consumer misreads, as `removed a.b`, and each of its findings that is about no change. */
function failuresOf({ changes, findings }, consumer) {
  const isOurs = (build) => build.startsWith(`${consumer}@`);
  return [
    ...changes.filter(({ failsFor }) => failsFor?.some(isOurs)).map(({ kind, path }) => `${kind} ${path}`),
    ...findings
      .filter(({ code, cells }) => /^(reads-nothing|refuses-samples)$/.test(code) && isOurs(cells[0].build))
      .map(({ code }) => code),
  ].sort();
}

/**
 * One run, and a test for each row: `[name, consumer, all that it should fail for]`. Returns the run, for more tests.
 */
export function judges(project, ...groups) {
  const rows = groups.flat();
  const consumers = Object.fromEntries(rows.map(([name, code]) => [name, code]));
  let run: ReturnType<typeof impact> | undefined;
  const answer = () => (run ??= impact(upgrade({ ...project, consumers })));
  const check = async (name, _, failures) => expect(failuresOf(await answer(), name)).toEqual(failures);
  it.each(rows)('%s', check);

  return answer;
}
