import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readHistory } from '../../src/commands/gate/evidence.js';
import { buildGateAnswer } from '../../src/commands/gate/gate.js';
import { TraceSamples } from '../../src/commands/impact/impact.js';
import { checkLock } from '../../src/commands/lock/lock.js';
import { withSession } from '../../src/engine/checks/session.js';
import { loadProject } from '../../src/project/load.js';
import { jsonLines } from '../support/folder.js';
import { upgradeBy } from '../support/projects.js';
import { DRAINED, draining, failedIn, gateIn, NOW, onDay, pinned } from './support.js';

const logOf = ({ history }) => history.ledger?.counts.sources[1] ?? { spans: {}, damage: [] };
const countsOf = ({ history }) => history.ledger?.counts ?? { traffic: [], cells: [], unlabelled: {} };
const recently = Date.parse('2030-03-15');

/** Each takes away or spoils something that the condition named needs. */
const SPOILERS = [
  ['matrix', ({ run }) => (run.cells[1].holds = false)],
  ['matrix', ({ run }) => run.findings.push({ code: 'stale-waiver', message: 'stale' })],
  ['drift', (evidence) => (evidence.fuzz = undefined)],
  ['drift', ({ fuzz }) => Object.assign(fuzz ?? {}, { ok: false })],
  ['coverage', (evidence) => (evidence.impact = undefined)],
  ['coverage', ({ impact }) => impact?.findings.push({ code: 'change-misread', message: 'misread', cells: [] })],
  ['lock', (evidence) => (evidence.lock = undefined)],
  ['lock', ({ lock }) => Object.assign(lock ?? {}, { ok: false })],
  ['producers', ({ run }) => (run.producers = [])],
  ['producers', ({ run }) => run.producers.map((producer) => (producer.ok = false))],
  ['replay', (evidence) => (evidence.history.ledger = undefined)],
  ['replay', ({ history }) => history.missing.push({ source: 'fares', reason: 'gone' })],
  ['replay', (evidence) => (countsOf(evidence).stopped = 'a hang')],
  ['replay', (evidence) => countsOf(evidence).cells.map(({ outcomes }) => (outcomes.preserved = 0))],
  ['traffic', (evidence) => (evidence.history.ledger = undefined)],
  ['traffic', (evidence) => (logOf(evidence).spans = {})],
  [
    'traffic',
    (evidence) => delete logOf(evidence).spans[recently / 864e5] && delete logOf(evidence).spans[recently / 864e5 + 1],
  ],
  ['traffic', (evidence) => (logOf(evidence).untimed = 1)],
  ['traffic', (evidence) => (logOf(evidence).torn = 1)],
  ['traffic', (evidence) => logOf(evidence).damage.push('it breaks off')],
  ['traffic', (evidence) => (countsOf(evidence).unlabelled = { count: 1, first: recently, last: recently })],
  ['traffic', (evidence) => countsOf(evidence).traffic.map(({ labels }) => (labels.entries = []))],
];

it('is never ready once any needed evidence is gone or spoilt, whatever else is', async () => {
  const place = pinned(draining());
  const project = loadProject(place.path('matrix.yaml'));
  const { run, fuzz, impact } = (await gateIn(place)).evidence;
  const history = await withSession(project, {}, (session) => readHistory(session, project.traces, {}));
  const whole = JSON.stringify({ run, fuzz, impact, history, lock: checkLock(project) });
  const judged = (spoilers, skip) => {
    const evidence = JSON.parse(whole);
    for (const [, spoil] of spoilers) spoil(evidence);
    const empty = { producers: { failures: [], replays: [] }, samples: new TraceSamples(), unsampled: [] };
    return buildGateAnswer({ project, to: 'v2', skip, now: Date.parse(NOW), ...empty, ...evidence });
  };
  expect(judged([], []).verdict).toBe('ready');

  const skips = fc.subarray(['drift', 'replay', 'lock', 'producers', 'traffic', 'aliases', 'behaviour', 'coverage']);
  const property = fc.property(fc.shuffledSubarray(SPOILERS, { minLength: 1 }), skips, (spoilers, skip) => {
    const needed = spoilers.map(([id]) => id).filter((id) => !skip.includes(id));
    const answer = judged(spoilers, skip);
    expect(failedIn(answer)).toEqual(expect.arrayContaining(needed));
    if (needed.length > 0) expect([answer.verdict, answer.ok]).toEqual(['blocked', false]);
  });
  fc.assert(property, { seed: 11, numRuns: 500, examples: SPOILERS.map((spoiler) => [[spoiler], []]) });
});

it('stays blocked when the files that show a fault are taken away', { tags: 'slow' }, async () => {
  const faults = [
    ({ files }) => (files['log.jsonl'] += jsonLines([onDay(15, 'till/1.9')])),
    ({ files }) => (files['fares.jsonl'] += 'torn{\n'),
    ({ files }) => (files['up.mjs'] = upgradeBy('Math.trunc(cost * 100)')),
  ];
  const removals = [
    (place) => rmSync(place.path('log.jsonl')),
    (place) => place.write({ 'log.jsonl': jsonLines(DRAINED.filter(({ at }) => at < '2030-03-15')) }),
    (place) => rmSync(place.path('fares.jsonl')),
    (place) => place.write({ 'fares.jsonl': '' }),
    (place) => place.write({ 'matrix.yaml': { ...JSON.parse(place.read('matrix.yaml')), traces: undefined } }),
  ];
  const property = fc.asyncProperty(fc.constantFrom(...faults), fc.constantFrom(...removals), async (fault, remove) => {
    const place = pinned(draining(fault));
    remove(place);
    expect((await gateIn(place)).verdict).toBe('blocked');
  });
  await fc.assert(property, {
    seed: 3,
    numRuns: 7,
    examples: removals.map((remove, i) => [faults[Math.floor(i / 2) % 2], remove]),
  });
});
