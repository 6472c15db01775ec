import { expect, it } from 'vitest';
import { outlineReport } from '../../src/ui/report/outline/report.js';
import { renderAnnotations, renderStepSummary } from '../../src/ui/report/publish.js';
import { fare } from '../support/projects.js';
import { inside, printing } from '../verify/support.js';

const MIB = 1024 * 1024;
const MATRIX = `fourcell: 1
name: fare
versions: { v1: {}, v2: { schema: v2.schema.json } }
fields:
  cost: { at: { v1: { path: cost, unit: USD }, v2: { path: cost_minor, unit: minor, currencyPath: currency } } }
consumers:
  till:
    builds:
      v1:
        module: till-v1.mjs
        handles:
          v2: direct
scenarios:
  ride: { payloads: { v1: old.json, v2: new.json }, expect: { till: { due: 12.50 USD } } }
waivers:
  - { build: till@v1, version: v1, fixture: zero, reason: None }
producers:
  api: { emits: v2, command: ${JSON.stringify(printing({}))} }
`;
const failing = () => inside({ ...fare(), 'matrix.yaml': MATRIX });
const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: 'summary.md' };

it('annotates the claim, the producer and the waiver on stderr, and appends to the summary', async () => {
  const f = failing().write({ 'summary.md': 'Earlier.' });
  const [plain, told] = [await f.exec(['run', '--json']), await f.exec(['run', '--json'], { env })];
  expect([plain.stderr, told.stdout]).toEqual(['', plain.stdout]);
  const lines = told.stderr.trimEnd().split('\n');
  const marked = lines.map(
    (line) => MATRIX.split('\n')[Number(/^::error file=matrix.yaml,line=(\d+),/.exec(line)?.[1]) - 1],
  );
  expect([...new Set(marked.map((text) => text.trim().split(':')[0]))]).toEqual(['v2', 'api', '- { build']);
  expect(f.read('summary.md')).toMatch(/^Earlier\.\n\n## .*fare\n/);
});

it('leaves a full summary as it is, and keeps the verdict', async () => {
  const f = failing().write({ 'summary.md': 'x'.repeat(MIB - 10) });
  const { code, stderr } = await f.exec(['run'], { env });
  expect([code, f.read('summary.md').length, stderr.trimEnd().split('\n').at(-1)]).toEqual([
    1,
    MIB - 10,
    'warning: the step summary is full, so the report was not added to it',
  ]);
});

it('keeps to ten annotations of one line each, and to the room left in the summary', async () => {
  const run = await failing().answer(1, ['run']);
  const message = `100%\n::error::${'é'.repeat(500)}`;
  const findings = Array.from({ length: 300 }, (_, i) => ({ ...run.findings[0], message: `${message}${i}` }));
  const report = { name: 'fare', ok: false, sources: [{ ...run, findings }] };
  const lines = renderAnnotations(report, 'a,b.yaml').trimEnd().split('\n');
  expect(lines.map((line) => line.split(',title')[0])).toEqual([
    ...Array(10).fill('::error file=a%2Cb.yaml,line=12'),
    '::notice title=Fourcell::290 more findings: see the step summary.',
  ]);
  expect(lines[0]).toContain('::100%25');
  for (const used of [0, MIB - 20_000, MIB - 1000]) {
    expect(used + Buffer.byteLength(renderStepSummary(outlineReport(report), used))).toBeLessThanOrEqual(MIB);
  }
});
