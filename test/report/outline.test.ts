import { expect, it } from 'vitest';
import { chooseStyle } from '../../src/ui/report/escape.js';
import { pairDifferingCalls, selectCallPairs } from '../../src/ui/report/outline/call-pairs.js';
import { quotePromptChange } from '../../src/ui/report/outline/prompts.js';
import { makeExcerpt } from '../../src/ui/report/outline/size-budget.js';
import { renderForTerminal } from '../../src/ui/report/terminal.js';
import { listRunnerTests } from '../../src/ui/report/test-cases.js';
import { htmlOf, junitOf, markdownOf } from './formats.js';
import * as samples from './samples.js';

const [passing, failing, blocked] = await Promise.all([samples.passing(), samples.failing(), samples.blocked()]);
const effects = await samples.effects();
const PIPE = chooseStyle({});

it.each(['fuzz', 'replay'])('shows no plain pass in any format for a cell of %s that holds by a waiver', (command) => {
  const source = blocked.evidence[command];
  const cells = source.cells.map((cell) => ({ ...cell, holds: true, waived: cell.holds ? 0 : 3, counterexamples: [] }));
  const answer = { ...source, ok: true, findings: [], cells };
  const text = renderForTerminal(answer, PIPE);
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
  const text = renderForTerminal({ ...failing, ok: true, findings: [], cells: failing.cells.map(waive) }, PIPE);
  expect(text).toContain('│ ! holds, 2 waived │ ! holds, 7 waived ');
  expect(text).toContain('✓ All 4 cells hold (28 checks, 9 waived).');
});

it('gathers what a build does on its own version under one heading, after the migration, with one waiver', () => {
  const [finding] = failing.findings;
  const own = (message) => ({ ...finding, id: message, message, ownVersion: true, waiver: '- { the: waiver }' });
  const findings = [
    own('first'),
    own('second'),
    { ...finding, message: 'migration', ownVersion: undefined, waiver: undefined },
  ];
  const run = { ...failing, findings };
  const inOrder = /migration.*hat `?till@v1`? does on its own version.*first.*second.*these 2 .*the: waiver/s;
  for (const page of [
    renderForTerminal(run, PIPE),
    markdownOf(run),
    htmlOf(run),
    htmlOf(samples.withSource(blocked, 'run', run)),
  ]) {
    expect(page).toMatch(inOrder);
    expect(page.match(/the: waiver/g)).toHaveLength(1);
  }
  expect(markdownOf(run)).toContain('- migration\n- On its own version, first (and 1 more)\n');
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
  renderForTerminal(answer, PIPE);
  listRunnerTests(answer);
  expect(built.size).toBe(0);
  markdownOf(answer);
  junitOf(answer);
  expect(htmlOf(answer).match(/<details class="check"/g)).toHaveLength(built.size);
});

it.each(['run', 'impact'])('shows the wrong outgoing call beside the right one, in every format of %s', (command) => {
  const answer = effects[command];
  const [right, wrong] = ['{"route":"A7","due":12.5}', '{"route":"A7","due":0}'];
  expect(renderForTerminal(answer, PIPE)).toContain(
    `  Expected call, POST /fare: ${right}\n  Actual call, POST /fare: ${wrong}\n`,
  );
  expect(markdownOf(answer)).toContain('{"due":12.5}\n```\n\nActual call, POST /fare (in part):\n```json\n{"due":0}');
  const [pair] = htmlOf(answer).match(/<div class="pair"><figure><figcaption>Expected call.*?<\/div>/s);
  expect(pair.match(/(?<=<mark>.*: )[\d.]+/g)).toEqual(['12.5', '0']);
  for (const text of samples.HOSTILE) {
    const hostile = samples.withText(answer, text);
    const pages = [renderForTerminal(hostile, PIPE), markdownOf(hostile), htmlOf(hostile)];
    for (const page of pages) expect(page).not.toMatch(samples.UNSEEN);
    expect(pages[2]).not.toMatch(/<script|<img|" autofocus/);
  }
});

it('pairs outgoing calls by endpoint, marks a URL that differs, and counts the pairs not shown', () => {
  const reading = (paths) => ({ calls: paths.split(' ').map((path) => ({ method: 'GET', path })) });
  const wrong = (expected, actual) => ({ outcome: 'wrong', expected: reading(expected), actual: reading(actual) });
  const labels = (readings) =>
    pairDifferingCalls(readings).map(({ expected, actual }) => [expected.label, actual.label]);
  const readings = wrong('/v1/mail /a /b /users/7?id=x&n=1 /c', '/b /v1/ledger /a /users/undefined?id=x&n=2');
  expect(labels(readings)).toEqual([
    ['Expected call, GET /v1/mail', 'Actual call'],
    ['Expected call, GET /users/7?n=1&…', 'Actual call, to another URL, GET /users/undefined?n=2&…'],
    ['Expected call, GET /c', 'Actual call'],
    ['Expected call', 'Actual call, GET /v1/ledger'],
  ]);
  expect(selectCallPairs(readings).rest).toBe('1 more call differs.');
  expect(labels({ ...wrong('/a /b', '/x'), wanted: 'refusal' })).toEqual([
    ['Call on the intact payload', 'Actual call, GET /x'],
  ]);
  expect(pairDifferingCalls({ outcome: 'wrong', expected: { calls: [1] }, actual: { calls: [2] } })).toEqual([]);
});

it('maps builds against changed paths, the misread first, and many builds in one column', () => {
  const { impact } = effects;
  const rows = (answer) => markdownOf(answer).match(/^\| `.*/gm);
  expect(rows({ ...impact, changes: impact.changes.toReversed() })).toEqual([
    '| `cost` | moved to `total` | – not read | **✗ misread** |',
    '| `paid` | another type: string to boolean | ✓ copes | – not read |',
  ]);
  const reads = [...impact.reads, ...[1, 2, 3, 4].map((n) => ({ build: `other${n}@v1`, path: 'route' }))];
  expect(rows({ ...impact, reads })[0]).toBe('| `cost` | moved to `total` | **✗ `till@v1`: misread** |');
});

it('shows each part of a long prompt that differs, wherever it lies', () => {
  const same = 'Weigh every word of it. '.repeat(200);
  const prompt = (price, unit) => `${same}price ${price} ${same}unit ${unit} ${same}`;
  const diff = [
    ' Intro',
    `-${prompt(12, 'dollars')}`,
    '+A new line',
    `+${prompt(1200, 'cents')}`,
    '@@',
    `-${same}a`,
    `+${same}b`,
  ];
  const lines = quotePromptChange([...diff.slice(0, 5), ' Between', ...diff.slice(5)].join('\n')).text.split('\n');
  expect(lines).toEqual([
    ' Intro',
    expect.stringMatching(/^-.*price 12 .*….*unit dollars .*…$/),
    '+A new line',
    expect.stringMatching(/^\+.*price 1200 .*….*unit cents .*…$/),
    ' Between',
    expect.stringMatching(/^-….*it\. a$/),
    expect.stringMatching(/^\+….*it\. b$/),
  ]);
  expect(Math.max(...lines.map(({ length }) => length))).toBeLessThan(220);
});

it('cuts a large value to where it differs, and leaves a small one whole', () => {
  const large = (last) => ({ pad: 'x'.repeat(1e5), rows: Array.from({ length: 1e4 }, (_, id) => ({ id })), last });
  const [a, b] = [large(`${'y'.repeat(1e4)}A`), large(`${'y'.repeat(1e4)}B`)];
  expect(makeExcerpt(a, 500, b).last).toBe(`…${'y'.repeat(60)}A`);
  b.rows[7000].id = 'other';
  expect(makeExcerpt(b, 100, a).rows.slice(0, 5)).toEqual([
    '… 6,997 earlier items left out',
    ...[6997, 6998, 6999, 'other'].map((id) => ({ id })),
  ]);
  expect(Object.keys(makeExcerpt(a, 2000))).toEqual(['pad', 'rows', 'last']);
  const deep = Array.from({ length: 500 }).reduce((inner) => [inner], 1);
  for (const value of [a, deep]) expect(JSON.stringify(makeExcerpt(value, 500)).length).toBeLessThan(1000);
  expect(makeExcerpt(a.rows[0], 500, b)).toBe(a.rows[0]);
});
