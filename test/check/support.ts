import { expect } from 'vitest';
import { folder } from '../support/folder.js';

export const ONE_LINE = ['--module', 'read.mjs', '--', process.execPath, 'emit.mjs'];

/** A producer that prints a list of records, which is given as source code. */
export const emitting = (records) => ({
  'emit.mjs': `for (const record of ${records}) console.log(JSON.stringify(record));\n`,
});

export const reading = (expression) => ({ 'read.mjs': `export default (p) => (${expression});\n` });

export const matrixOf = (keys) => ({ 'matrix.yaml': { fourcell: 1, name: 'depot', ...keys } });

/** A repository with `base` committed on main, and `edits` in the working tree of another branch. */
export function pullRequest(base, edits = {}) {
  const place = folder(base).commit('base');
  place.git('branch', '-M', 'main');
  place.git('checkout', '-qb', 'topic');
  return place.write(edits);
}

/** The answer of `check`, whose exit code must agree with it. */
export async function check(place, args = ONE_LINE) {
  const { code, stdout, stderr } = await place.exec(['--json', 'check', ...args]);
  expect(stdout, stderr).not.toBe('');
  const answer = JSON.parse(stdout);
  expect(code).toBe(answer.ok ? 0 : 1);
  return answer;
}

/** The safe order, and then the code of each finding. */
export const summarise = ({ order, findings }) => [order, ...findings.map(({ code }) => code)].join(' ');
