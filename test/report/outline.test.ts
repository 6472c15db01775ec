import { expect, it } from 'vitest';
import { excerpt } from '../../src/report/excerpt.js';
import { reportFiles } from '../../src/report/files.js';
import { terminalText } from '../../src/report/terminal/page.js';
import { styleFor } from '../../src/report/terminal/style.js';
import { testCasesOf } from '../../src/report/test-cases.js';
import { htmlOf, junitOf, markdownOf } from './formats.js';
import * as samples from './samples.js';

const [passing, failing, blocked] = await Promise.all([samples.passing(), samples.failing(), samples.blocked()]);
const PIPE = styleFor({});

it.each(['fuzz', 'replay'])('shows no plain pass in any format for a cell of %s that holds by a waiver', (command) => {
  const source = blocked.evidence[command];
  const cells = source.cells.map((cell) => ({ ...cell, holds: true, waived: cell.holds ? 0 : 3, counterexamples: [] }));
  const answer = { ...source, ok: true, findings: [], cells };
  const text = terminalText(answer, PIPE);
  expect(text).toMatch(/till@v2 on v1\W+(result: )?! holds, 3 waived/);
  expect(markdownOf(answer)).toContain('| `till@v2 on v1` | ⚠ holds, 3 waived |');
  expect(htmlOf(answer)).toMatch(/class="status warn">.*?<\/span>holds, 3 waived/);
  expect(junitOf(answer)).toContain('till@v2 on v1">\n      <skipped message="waived: it holds, 3 waived"/>');
  for (const page of [text, markdownOf(answer), htmlOf(answer)]) {
    expect(page).toMatch(/No findings in [^.]*, with 3 failures waived\./);
    expect(page).not.toContain('Nothing failed');
  }
});

it('counts the waived checks in the verdict of a run that holds', () => {
  const waive = (cell) => ({ ...cell, holds: true, checks: cell.checks.map((one) => ({ ...one, waived: !one.ok })) });
  const text = terminalText({ ...failing, ok: true, findings: [], cells: failing.cells.map(waive) }, PIPE);
  expect(text).toContain('│ ! holds, 2 waived │ ! holds, 7 waived ');
  expect(text).toContain('✓ All 4 cells hold (28 checks, 9 waived).');
});

it('draws the answer of a command with no reports as Markdown too', () => {
  const changes = [{ path: 'a*b.json', role: 'fixture', change: 'gone' }];
  const lock = { command: 'lock', ok: false, mode: 'check', file: 'matrix.yaml', exists: true, pinned: 2, changes };
  expect(markdownOf(lock).split('\n\n')).toEqual([
    '## ✗ matrix.yaml',
    '1 file changed. Undo the change, or have it reviewed and run "fourcell lock --yes".',
    '#### Changed',
    '- a\\*b.json is gone\n',
  ]);
});

it('builds the payloads of only the checks that it shows', () => {
  const built = new Set();
  const answer = samples.grown(passing, { scenarios: 100 });
  for (const check of answer.cells.flatMap((cell) => cell.checks)) {
    for (const key of ['payload', 'expected', 'actual']) {
      const value = check[key];
      Object.defineProperty(check, key, { get: () => built.add(check) && value });
    }
  }
  terminalText(answer, PIPE);
  testCasesOf(answer);
  expect(built.size).toBe(0);
  const files = reportFiles(answer);
  expect(Object.keys(files)).toEqual(['matrix.md', 'matrix.html', 'matrix.junit.xml']);
  expect(built.size).toBe(files['matrix.html'].match(/<details class="check"/g).length);
});

it('cuts a large value to where it differs, and leaves a small one whole', () => {
  const large = (last) => ({ pad: 'x'.repeat(1e5), rows: Array.from({ length: 1e4 }, (_, id) => ({ id })), last });
  const [a, b] = [large(`${'y'.repeat(1e4)}A`), large(`${'y'.repeat(1e4)}B`)];
  expect(excerpt(a, 500, b).last).toBe(`…${'y'.repeat(60)}A`);
  b.rows[7000].id = 'other';
  expect(excerpt(b, 100, a).rows.slice(0, 5)).toEqual([
    '… 6,997 earlier items left out',
    ...[6997, 6998, 6999, 'other'].map((id) => ({ id })),
  ]);
  expect(Object.keys(excerpt(a, 2000))).toEqual(['pad', 'rows', 'last']);
  const deep = Array.from({ length: 500 }).reduce((inner) => [inner], 1);
  for (const value of [a, deep]) expect(JSON.stringify(excerpt(value, 500)).length).toBeLessThan(1000);
  expect(excerpt(a.rows[0], 500, b)).toBe(a.rows[0]);
});
