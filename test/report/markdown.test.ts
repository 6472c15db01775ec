import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, it } from 'vitest';
import { escapeControls } from '../../src/ui/report/escape.js';
import { MAX_MARKDOWN_BYTES } from '../../src/ui/report/markdown/page.js';
import { migration } from '../support/projects.js';
import { markdownOf } from './formats.js';
import * as samples from './samples.js';

const [passing, failing, models, blocked, ready] = await Promise.all([
  samples.passing(),
  samples.failing(),
  samples.models(),
  samples.blocked(),
  samples.ready(),
]);

/** As permissive as a forge: raw HTML, tables, strike-through and bare links all work. */
const parser = new MarkdownIt({ html: true, linkify: true });
parser.linkify.set({ fuzzyLink: false });

const tokensOf = (report) => parser.parse(markdownOf(report), {}).flatMap((token) => token.children ?? token);
const isText = ({ type }) => type === 'text' || type === 'code_inline';
const shapeOf = (tokens) =>
  tokens.filter((token) => !isText(token)).map(({ type, content }) => (type.startsWith('html') ? content : type));
const headings = (report) => markdownOf(report).match(/(?<=^### ).*/gm);
const sectionOf = (report, title) =>
  markdownOf(report)
    .split(/^### /m)
    .find((part) => part.startsWith(title));

/** What a forge makes a mention, a reference, an emoji, mathematics or a link of, outside code. */
const LIVE = /@\w|#\d|:[a-z]+:|\$|:\/\/|www\./;

function expectText(report, text) {
  const changed = samples.withText(report, text);
  const tokens = tokensOf(changed);
  expect(markdownOf(changed)).not.toMatch(samples.UNSEEN);
  expect(shapeOf(tokens)).toEqual(shapeOf(tokensOf(report)));
  expect(tokens.filter(({ type, content }) => type === 'text' && LIVE.test(content))).toEqual([]);
  // Backticks may have become code, which drops the spaces at its ends.
  const letters = (words) => words.replace(/[`\s\u2060]/g, '');
  const shown = tokens.filter(isText).map(({ content }) => content);
  expect(letters(shown.join(''))).toContain(letters(`: fare${escapeControls(text)}z`));
}

it('opens with the verdict, the findings and the order, and folds the rest away', () => {
  expect(markdownOf(failing).split('\n### Open risks')[0]).toBe(`## ✗ Does not hold: fare

2 of 4 cells hold (28 checks), with 2 findings. This covers only the consumers and payloads tested.

**Findings:**
- \`till@v1\` read due as 0 USD, not 12.5 USD: \`cost\` is absent in v2
- On its own version, \`till@v1\` read due as 0 USD, not 12.5 USD when \`cost\` is missing

**Order:** No order is shown to be safe: \`till@v1\` fails on its own version.

**Waived** (failures accepted in writing):
- 1 failure of \`till@v1\`: “Shipped code”

<details><summary>The whole report</summary>

### The matrix

| Build | v1 payload | v2 payload |
| --- | --- | --- |
| \`till@v1\` | **✗ 1 check fails**<br>Its own version<br>Fixtures that fail: missing<br>Fixtures waived: null | **✗ 7 checks fail**<br>Gets it as it is<br>Fixtures that fail: new, conflict, missing and 3 more<br>⚠ On an intact payload: silently wrong<br>Schemas alone: incompatible |
| \`till@v2\` | ✓ holds<br>Through the adapter \`up\`<br>With no adapter: refuses<br>Schemas alone: incompatible | ✓ holds<br>Its own version |

#### Bare: what happens with no adapter and no dual fields

- \`till@v2\` refused ("not a dollar fare"): \`cost_minor\` is absent in v1

### Findings

**✗ \`till@v1\` read due as 0 USD, not 12.5 USD: \`cost\` is absent in v2**

- 7 checks in \`till@v1\` on v2 (matrix file, line 46).
- **What to do:** Bridge this cell with an adapter or dual fields, make the build refuse this version, or claim cutover.

To accept it instead, add under waivers:
\`\`\`yaml
- { build: till@v1, version: v2, fixture: [base, conflict, missing, "null", unknown-unit, extra], outcome: wrong, scenario: ride, cause: [conflict-read, "invented: changed", "wrong-reading: changed"], path: ["$", due.amount], reason: WHY }
\`\`\`

Rerun: \`fourcell run --check check-44be-bfafa8bae68e\`<br>More: \`fourcell explain wrong-reading\`

#### What \`till@v1\` does on its own version

**✗ \`till@v1\` read due as 0 USD, not 12.5 USD when \`cost\` is missing**

- 1 check in \`till@v1\` on v1 (matrix file, line 43).
- **What to do:** Refuse instead (throw, exit non-zero or return { unresolved: "why" }), or give null for the parts that it cannot know.

Rerun: \`fourcell run --check check-44be-ed76a1f70887\`<br>More: \`fourcell explain invented\`

To accept it instead, add under waivers:
\`\`\`yaml
- { build: till@v1, version: v1, fixture: missing, field: cost, outcome: wrong, cause: "invented: changed", path: due.amount, reason: WHY }
\`\`\`
`);
});

it('shows that the schemas agree where the meaning does not', async () => {
  const schema = { type: 'object', required: ['wait'], properties: { wait: { type: 'number' } } };
  const report = await samples.runReport(
    migration({
      fields: { wait: { v1: { path: 'wait', unit: 's' }, v2: { path: 'wait', unit: 'ms' } } },
      payloads: { v1: { wait: 2 } },
      expect: { seconds: 2 },
      v1: `({ wait }) => ({ seconds: must(wait, 'number') })`,
      v2: `({ wait }) => ({ seconds: must(wait, 'number') / 1000 })`,
      schemas: { v1: schema, v2: schema },
    }),
  );
  expect(report.ok).toBe(true);
  const warning = '⚠ With no adapter: silently wrong<br>⚠ Schemas alone: identical, yet the meaning changes';
  expect(markdownOf(report).split(warning)).toHaveLength(3);
});

it('keeps what models answer apart from what code reads', () => {
  expect(headings(models).slice(0, 4)).toEqual([
    'Structure: what code reads',
    'Behaviour: what models answer',
    'Behavioural findings',
    'Changes to prompts',
  ]);
  expect(markdownOf(models)).toContain('(42 checks, 12 unverified)');
  expect(sectionOf(models, 'Structure')).not.toContain('clerk');
  expect(sectionOf(models, 'Behaviour:')).toContain('| `clerk@v1` | ⚠ holds, 4 unverified<br>');
  const prompts = sectionOf(models, 'Changes to prompts');
  expect(prompts.match(/^\*\*.*/gm).slice(0, 2)).toEqual([
    '**✗ ride: new, in `clerk@v1` on v2: wrong, 1 of 3 agreed**',
    '**⚠ ride: extra, in `clerk@v1` on v1: unverified; leaks x_unknown_key into the prompt**',
  ]);
  expect(prompts).not.toContain('A7');
});

it('keeps a noisy model apart from a change that the migration caused', async () => {
  const noisy = await samples.models(['yes', 'yes', 'no']);
  const [caused, noise] = sectionOf(noisy, 'Behavioural findings').split('#### Noise');
  expect(caused).not.toContain('noisy');
  expect(noise).toMatch(/`clerk@v1` is noisy: .*\(2 of 3 agreed\)/);
});

it('gives a gate all of its evidence, and each counterexample once', () => {
  expect(headings(blocked)).toEqual([
    'Gate conditions',
    'Findings',
    'The matrix',
    'Open risks',
    'Generated payloads',
    'Replay',
    'Traffic by build',
    'What changed, and who reads it',
    'Who depends on what',
    'Rollout plan',
    'Schema fingerprints',
  ]);
  expect(
    sectionOf(blocked, 'Findings')
      .split('#### From recorded')[0]
      .match(/^\*\*✗ .*|^\{.*/gm),
  ).toEqual([
    expect.stringContaining('read due as 0.28 USD, not 0.29 USD'),
    '{"due":{"amount":0.29}}',
    '{"due":{"amount":0.28}}',
  ]);
  expect(sectionOf(blocked, 'Replay')).toContain('| rides | 286 | 285 | 1 | 0 | 0 | 0 |');
  const traffic = sectionOf(blocked, 'Traffic');
  expect(traffic).toContain('| `till@v1`<br>**✗ exposed, still calls** | 94 | 33.0% | 2026-12-14 08:00 | till/1.9 |');
});

it('counts a waived counterexample, and shows no plain pass for its cell', () => {
  const waive = (cell) => ({
    ...cell,
    holds: true,
    waived: cell.counterexamples.length * 8,
    counterexamples: cell.counterexamples.map((found) => ({ ...found, waived: true, count: 8 })),
  });
  const text = sectionOf(
    samples.withSource(blocked, 'fuzz', { findings: [], cells: blocked.evidence.fuzz.cells.map(waive) }),
    'Generated',
  );
  expect(text).toContain('| `till@v2 on v1` | ⚠ holds, 8 waived |');
  expect(text).toContain('_1 waived counterexample: see the HTML or JSON report._');
});

it('puts what a gate skipped beside its verdict', () => {
  const [opening] = markdownOf(ready).split('<details>');
  expect(opening).toMatch(/^## ⚠ Ready for v2, with 4 blind spots: fare, as of 2026-12-21\n/);
  expect(opening).toContain('\nSkipped, and so unproven: drift, replay, lock and traffic.');
  expect(opening.match(/^\*\*.*/gm).slice(-3)).toEqual([
    '**Taken on trust** (stated, and not checked): nothing.',
    '**Waived** (failures accepted in writing): nothing.',
    '**Blind spots** (what no test examined):',
  ]);
});

it('has at most forty lines outside its fold, however much fails', () => {
  const conditions = blocked.conditions.map((one) => ({ ...one, status: one.id === 'lock' ? 'skipped' : 'failed' }));
  const large = samples.grown(failing, { scenarios: 30 });
  const gate = samples.withReservations(samples.withSource(blocked, 'run', large), 20);
  for (const answer of [passing, large, gate, { ...gate, conditions }]) {
    const open = markdownOf(answer).replace(/(?<=<\/summary>).*(?=<\/details>)/s, '\n');
    expect(open.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
    if (!answer.ok) expect(open).toContain('read due as 0 USD');
  }
});

it('quotes only the part of a sample that a finding is about', async () => {
  const { run, impact } = await samples.effects();
  const risks = [{ code: 'wrong-not-required', message: 'It read {"to":{"route":"}A7"}} and {"route":"A7… today' }];
  for (const answer of [{ ...run, risks }, impact, blocked]) expect(markdownOf(answer)).not.toContain('A7');
  expect(markdownOf({ ...run, risks })).toContain('It read {…} and {…} today');
  expect(markdownOf(impact)).toContain('(in part):\n```json\n{"total":12.5}');
});

it('answers the questions of a rollout, by all the evidence that there is', () => {
  const answers = (report) => sectionOf(report, 'Rollout plan').match(/(?<=\? \| )[^|]+(?= \|)/g);
  expect(answers(passing)).toEqual(['**either side**', '**yes**', '**yes**']);
  expect(answers(failing)).toEqual(['⚠ no safe order', '**yes**', '⚠ no']);
  expect(sectionOf(passing, 'Rollout plan')).toContain('| cost in v2 | `cost` | `cost_minor` | ⚠ not set |');
  expect(sectionOf(blocked, 'Rollout plan')).toContain('`till@v2` on v1 does not hold');
});

it.each(samples.HOSTILE)('keeps hostile text %# as text', (text) => {
  for (const report of [failing, models, blocked]) expectText(report, text);
});

it('keeps any mix of markup as text', () => {
  const pieces = [...'`|\\*_~[]()<>!#@$&:;-+=."\' \na1', '```', '<b>', '&lt;', '](x)', 'http://', ':tada:', '**'];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 }), (text) => expectText(failing, text)),
    { seed: 1, numRuns: 60 },
  );
});

it('fits a pull request comment, says what it left out, and keeps the verdict in any size', { tags: 'slow' }, () => {
  const large = samples.grown(failing, { scenarios: 40, builds: 60, padding: 'é'.repeat(3000) });
  const text = markdownOf(large);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
  expect(text).toContain('120 of 240 cells hold (67,200 checks), with 80 findings.');
  expect(text).toMatch(/_\d+ more findings left out\._/);
  expect(text).toMatch(/The JSON report has everything\._\n$/);
  const tiny = markdownOf(large, 600);
  expect(Buffer.byteLength(tiny)).toBeLessThanOrEqual(600);
  expect(tiny).toMatch(/^## ✗ Does not hold: fare\n.*Sections left out: The matrix, Findings/s);
  expect(markdownOf(failing)).not.toContain('left out');
});
