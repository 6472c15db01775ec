import { stripVTControlCharacters } from 'node:util';
import { expect, it } from 'vitest';
import { chooseStyle } from '../../src/ui/report/escape.js';
import { renderForTerminal } from '../../src/ui/report/terminal.js';
import { folder } from '../support/folder.js';
import { fare, moduleOf } from '../support/projects.js';
import * as samples from './samples.js';

const [failing, models, blocked] = await Promise.all([samples.failing(), samples.models(), samples.blocked()]);

const PIPE = chooseStyle({});
const terminal = (columns, env = {}) => chooseStyle({ isTTY: true, columns }, env);

function outputs(style, change = (answer) => answer) {
  return [
    renderForTerminal(change(failing), style),
    renderForTerminal(change(models), style),
    renderForTerminal(change(blocked.evidence.fuzz), style),
    renderForTerminal(change(blocked.evidence.replay), style),
    renderForTerminal(change(blocked), style),
  ];
}

it('shows the grid, then each cause once, then the verdict', () => {
  expect(renderForTerminal(failing, PIPE)).toBe(`fare

┌─────────┬──────────────────┬──────────────────────┐
│ build   │ v1 payload       │ v2 payload           │
├─────────┼──────────────────┼──────────────────────┤
│ till@v1 │ own version      │ claim: direct        │
│         │ ✗ 1 check fails  │ ✗ 7 checks fail      │
│         │ bare: preserved  │ bare: silently wrong │
│         │                  │ schemas: break       │
├─────────┼──────────────────┼──────────────────────┤
│ till@v2 │ claim: adapter   │ own version          │
│         │ ✓ holds          │ ✓ holds              │
│         │ bare: unresolved │ bare: preserved      │
│         │ schemas: break   │                      │
└─────────┴──────────────────┴──────────────────────┘

Bare: what happens with no adapter and no dual fields
  - till@v2 refused ("not a dollar fare"): \`cost_minor\` is absent in v1

✗ till@v1 read due as 0 USD, not 12.5 USD: \`cost\` is absent in v2
  7 checks in till@v1 on v2 (matrix file, line 46).
  What to do: Bridge this cell with an adapter or dual fields, make the build
  refuse this version, or claim cutover.
  To accept it instead, add under waivers:
    - { build: till@v1, version: v2, fixture: [base, conflict, missing, "null", unknown-unit, extra], outcome: wrong, scenario: ride, cause: [conflict-read, "invented: changed", "wrong-reading: changed"], path: ["$", due.amount], reason: WHY }
  Rerun: fourcell run --check check-44be-bfafa8bae68e
  More: fourcell explain wrong-reading

What till@v1 does on its own version
✗ till@v1 read due as 0 USD, not 12.5 USD when \`cost\` is missing
  1 check in till@v1 on v1 (matrix file, line 43).
  What to do: Refuse instead (throw, exit non-zero or return { unresolved: "why"
  }), or give null for the parts that it cannot know.
  Rerun: fourcell run --check check-44be-ed76a1f70887
  More: fourcell explain invented

To accept it instead, add under waivers:
  - { build: till@v1, version: v1, fixture: missing, field: cost, outcome: wrong, cause: "invented: changed", path: due.amount, reason: WHY }

Open risks
  - Waived with no end date: 1 failing check of till@v1 (null). Shipped code
    More: fourcell explain waived

✗ 2 of 4 cells hold (28 checks), with 2 findings.
This covers only the consumers and payloads tested.
`);
});

it('shows a counterexample with its payload, and a replayed finding with its places', () => {
  const [, , fuzz, replay] = outputs(PIPE);
  expect(fuzz).toContain('  Smallest payload: {"route":"","cost":0.29}\n');
  expect(fuzz.match(/fourcell fuzz --seed 1 --runs 100/g)).toHaveLength(1);
  expect(replay).toContain('  First at traces.jsonl:31, traces.jsonl:32 and traces.jsonl:33.\n');
  expect(replay).toContain('✗ 1 record of rides cannot be read: not JSON\n  At traces.jsonl:286.\n');
  expect(replay).toContain('│ till/1.9 │ till@v1 │ 94      │ 33.0% │ 2026-12-14 08:00 │');
});

it('folds a page of the manual again, with its lists, links and examples', () => {
  const text =
    'A **wrong**\nreading.\n\n```yaml\na:   1\n```\n\nTo cure it:\n- See [error](#error).\n- Read\n  [this](gate.md#skip).';
  expect(renderForTerminal({ command: 'explain', ok: true, code: 'wrong', text }, PIPE).split('\n\n')).toEqual([
    'wrong',
    'A wrong reading.',
    'For example:\n  a:   1',
    '  To cure it:\n  - See error (fourcell explain error).\n  - Read this (docs/gate.md#skip).\n',
  ]);
});

it.each([80, 60, 40])('fits %i columns, but for what is to be copied or searched for', (columns) => {
  const toCopy = /^ +(- \{ build|Smallest payload|fourcell fuzz|Rerun: fourcell)|^ {4}[-+ ]/;
  const lines = outputs(terminal(columns)).flatMap((text) => stripVTControlCharacters(text).split('\n'));
  expect(lines.filter((line) => line.length > columns && !toCopy.test(line))).toEqual([]);
});

it('gives a narrow terminal a list with every label', () => {
  const [run, , fuzz] = outputs(terminal(40, { NO_COLOR: '1' }));
  expect(run + fuzz).not.toContain('│');
  expect(run).toContain(
    'till@v1 on v2\n  claim: direct\n  ✗ 7 checks fail\n  bare: silently wrong\n  schemas: break\n',
  );
  expect(fuzz).toMatch(/till@v1 on v1\n {2}result: ✓ holds\n {2}valid payloads: 100 preserved\n {2}drifted: \d+\n/);
});

it('has colour only on a terminal that wants it, and says the same without', () => {
  const plain = outputs(PIPE);
  for (const text of plain) expect(text).not.toContain('\u001b');
  for (const text of outputs(terminal(80))) expect(text).toContain('\u001b[31m');
  expect(outputs(terminal(80)).map(stripVTControlCharacters)).toEqual(plain);
  expect(outputs(terminal(80, { NO_COLOR: '1' }))).toEqual(plain);
  expect(outputs(terminal(80, { TERM: 'dumb' }))).toEqual(plain);
  expect(outputs(chooseStyle({ columns: 30 }))).toEqual(plain);
});

it('stays readable with thousands of findings, and counts them all', { tags: 'slow' }, () => {
  const text = renderForTerminal(samples.grown(failing, { scenarios: 1000 }), PIPE);
  expect(text.split('\n').length).toBeLessThan(450);
  expect(text.match(/\d+(?= more findings: see --json)/g)).toEqual(['970', '990']);
  expect(text).toContain('970 more risks: see --json.');
  expect(text).toContain('with 2,000 findings.');
});

it.each(samples.HOSTILE)('keeps hostile text %# as text', (text) => {
  for (const output of outputs(PIPE, (answer) => samples.withText(answer, text))) {
    expect(output).not.toMatch(samples.UNSEEN);
  }
});

it('prints nothing that a terminal or a CI runner would obey, in an answer, an error or what a build printed', async () => {
  // Among so many, some are sure to start a folded line.
  const text = `${samples.HOSTILE.join(' ')} ${'::error::x '.repeat(20)}`;
  const place = folder(
    fare(({ matrix, files }) => {
      matrix.name = '::warning::name ##[error]';
      const said = JSON.stringify(text);
      files['till-v1.mjs'] = moduleOf(`() => { console.log(${said}); throw new Error(${said}); }`);
    }),
  );
  const results = await Promise.all(
    [
      ['run', '--verbose'],
      ['run', '--json'],
      ['run', '--config', text.slice(-100)],
      ['run', '--as-of', text],
    ].map((args) => place.exec(args.map((arg) => arg.replace(/[\0\ud800]/gu, '')))),
  );
  expect(results.map(({ code }) => code)).toEqual([1, 1, 4, 2]);
  for (const { stdout, stderr } of results) {
    expect(stdout + stderr).toContain(':error::x');
    expect(stdout + stderr).not.toMatch(samples.UNSEEN);
    expect(`${stdout}\n${stderr}`).not.toMatch(/^\s*::|##(vso)?\[/m);
  }
  expect(JSON.parse(results[1].stdout).name).toBe('::warning::name ##[error]');
});
