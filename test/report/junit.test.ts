import fc from 'fast-check';
import { expect, it } from 'vitest';
import { renderJunit } from '../../src/ui/report/test-cases.js';
import { fare } from '../support/projects.js';
import { junitOf } from './formats.js';
import * as samples from './samples.js';
import { parseXml } from './xml.js';

const [passing, failing, models, blocked, ready] = await Promise.all([
  samples.passing(),
  samples.failing(),
  samples.models(),
  samples.blocked(),
  samples.ready(),
]);

const casesOf = (report) => parseXml(junitOf(report)).children.flatMap((suite) => suite.children);
const named = (cases, tag) => cases.filter((test) => test.children[0]?.tag === tag).map((test) => test.attributes.name);

it('has a case for each check, and skips a waived one', () => {
  const cases = casesOf(failing);
  expect(cases).toHaveLength(failing.cells.flatMap((cell) => cell.checks).length);
  expect(named(cases, 'skipped')).toEqual(['till@v1 on v1: ride: null cost']);
  expect(named(cases, 'failure')).toEqual([
    'till@v1 on v1: ride: missing cost',
    'till@v1 on v2: ride: new',
    'till@v1 on v2: ride: conflict cost (cost_minor changed)',
    'till@v1 on v2: ride: conflict cost (cost changed)',
    'till@v1 on v2: ride: missing cost',
    'till@v1 on v2: ride: null cost',
    'till@v1 on v2: ride: unknown-unit cost',
    'till@v1 on v2: ride: extra',
  ]);
});

it('gives a failure its cause, its cure and both readings', () => {
  const [failure] = casesOf(failing).find((test) => test.attributes.name === 'till@v1 on v2: ride: new').children;
  expect(failure.attributes.type).toBe('wrong-reading');
  expect(failure.text.split('\n')).toEqual([
    'till@v1 read due as 0 USD, not 12.5 USD: `cost` is absent in v2',
    expect.stringMatching(/^Bridge this cell/),
    'payload: {"route":"A7","cost_minor":1250,"currency":"USD"}',
    'expected: {"due":{"amount":12.5,"currency":"USD"}}',
    'actual: {"due":{"amount":0,"currency":"USD"}}',
    'To accept it instead, add under waivers:',
    `  ${failing.cells[1].checks[0].waiver}`,
    `Rerun: fourcell run --check ${failing.cells[1].checks[0].id}`,
  ]);
});

it('quotes the payloads of only the first hundred failures of a cell', () => {
  const [, suite] = parseXml(junitOf(samples.grown(failing, { scenarios: 20 }))).children;
  const quoting = suite.children.filter((test) => test.children[0]?.text.includes('payload: {'));
  expect([suite.attributes.failures, quoting.length]).toEqual(['140', 100]);
});

it('never shows an unverified check as passed', () => {
  const unverified = models.cells.flatMap((cell) => cell.checks).filter(({ outcome }) => outcome === 'unverified');
  expect(unverified).not.toEqual([]);
  expect(named(casesOf(models), 'skipped')).toHaveLength(unverified.length);
});

it('has a case for each condition of a gate, and for its counterexamples and replay findings', () => {
  expect(named(casesOf(blocked), 'failure')).toEqual([
    'gate: drift',
    'gate: replay',
    'gate: lock',
    'gate: traffic',
    'fuzz: till@v2 on v1',
    'fuzz: till@v2 on v1: valid payload',
    'replay: till@v2 on v1',
    'replay: till@v2 on v1: wrong-reading',
    expect.stringMatching(/^replay: .*unreadable$/),
  ]);
});

it('fails exactly when the verdict does, and counts its cases rightly', async () => {
  const undeclared = await samples.runReport(fare(({ builds }) => delete builds.v1.handles));
  for (const report of [passing, failing, models, blocked, ready, undeclared, { ...passing, ok: false }]) {
    const root = parseXml(junitOf(report));
    expect(root.attributes.failures === '0').toBe(report.ok);
    for (const part of [root, ...root.children]) {
      const cases = part === root ? root.children.flatMap((suite) => suite.children) : part.children;
      const [tests, failures, skipped] = [cases, named(cases, 'failure'), named(cases, 'skipped')].map(
        (all) => `${all.length}`,
      );
      // Jenkins refuses `skipped` on the root.
      expect(part.attributes).toEqual({
        name: expect.any(String),
        tests,
        failures,
        errors: '0',
        ...(part !== root && { skipped }),
      });
    }
  }
});

it.each(samples.HOSTILE)('keeps hostile text %# as text', (text) => {
  const shape = (element) => [element.tag, Object.keys(element.attributes), element.children.map(shape)];
  for (const report of [failing, models, blocked]) {
    const xml = junitOf(samples.withText(report, text));
    expect(xml).not.toMatch(samples.UNSEEN);
    expect(shape(parseXml(xml))).toEqual(shape(parseXml(junitOf(report))));
    if (!samples.UNSEEN.test(text) && !text.includes('\n')) expect(parseXml(xml).attributes.name).toBe(`fare${text}z`);
  }
});

it('is well-formed, with names that all differ, whatever the text', () => {
  const alike = fc.constantFrom('a', 'a (2)', 'a (3)', 'a\n', 'a\\n', `${'x'.repeat(2000)}1`, `${'x'.repeat(2000)}2`);
  const units = fc.array(fc.integer({ min: 0, max: 0xffff })).map((codes) => String.fromCharCode(...codes));
  const text = fc.oneof(alike, alike, units, fc.string({ unit: 'binary-ascii' }), fc.constant('\uffff\ufffe'));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), (texts) => {
      const cases = texts.map((name) => ({ name, result: { status: 'failure', message: name, details: [name] } }));
      const root = parseXml(
        renderJunit(texts[0], [
          { name: texts[0], cases },
          { name: 'again', cases },
        ]),
      );
      const names = root.children.flatMap((suite) => suite.children).map((test) => test.attributes.name);
      expect(new Set(names).size).toBe(texts.length * 2);
    }),
    { seed: 1, numRuns: 200 },
  );
});
