// Puts together the outline of a report on cells: that of one source of evidence (run, fuzz, replay or impact), or that
// of a gate, which shows all of them.

import { formatCount, formatList } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { Risk } from '../../../engine/evidence/finding.js';
import type { WaiverUse } from '../../../engine/evidence/waivers.js';
import type { Report, ReportSource } from '../answers.js';
import {
  makeExplainSpan,
  type Outline,
  type Reservation,
  type Section,
  type Span,
  span,
  type TestSuite,
  text,
  toneForResult,
  type VerdictOutline,
} from './blocks.js';
import { outlineCheck } from './check.js';
import { outlineFuzz } from './fuzz.js';
import {
  makeBlindSpotAnchor,
  makeBlindSpotSection,
  makeConditionSection,
  makeGateSuite,
  makeGateVerdict,
} from './gate.js';
import { outlineImpact } from './impact.js';
import { outlineReplay } from './replay.js';
import { outlineRun } from './run.js';
import { makeFailure, makeSkip, type SourceOutline } from './source.js';

/** The anchor of what a waiver covers: its first waived check, or else the section of the source that used it. */
function findWaivedAnchor(source: ReportSource, { build, fixture }: WaiverUse): string {
  if (source.command !== 'run') return source.command === 'merge' ? 'replay' : source.command;
  const checks = source.cells.filter((cell) => build.includes(cell.build)).flatMap((cell) => cell.checks);
  return checks.find((check) => check.waived && fixture.includes(check.fixture))?.id ?? 'grid';
}

/** A line for each waiver in force, however many sources used it. */
function describeWaivers({ sources }: Report): Span[] {
  const waivers = new Map<string, WaiverUse & { anchor: string }>();
  for (const source of sources) {
    for (const use of source.waivers.filter(({ status }) => status === 'applied')) {
      const key = JSON.stringify([use.line, use.build, use.reason, use.until]);
      const earlier = waivers.get(key);
      if (earlier) earlier.matches += use.matches;
      else waivers.set(key, { ...use, anchor: findWaivedAnchor(source, use) });
    }
  }
  return [...waivers.values()].map(({ build, matches, until, reason, anchor }) => {
    const covered = `${formatCount(matches, 'failure')} of ${formatList(build, 'and', 3)}`;
    return span('link', `${covered}${until ? `, until ${until}` : ''}: “${reason}”`, anchor);
  });
}

/** What a verdict rests on besides evidence: statements taken on trust, waivers and blind spots. */
function listReservations(report: Report): Reservation[] {
  const { gate, sources } = report;
  if (sources[0]?.command === 'check') {
    const items = sources[0].accepted.filter(({ used }) => used).map(({ path }) => span('link', `\`${path}\``, 'grid'));
    return [{ title: 'Accepted', about: 'changes said to be deliberate', items }];
  }
  const waived = { title: 'Waived', about: 'failures accepted in writing', items: describeWaivers(report) };
  if (!gate) return [waived];
  const blindSpots = gate.blindSpots.map((spot) => span('link', spot.message, makeBlindSpotAnchor(spot)));
  return [
    { title: 'Taken on trust', about: 'stated, and not checked', items: gate.trusted },
    waived,
    { title: 'Blind spots', about: 'what no test examined', items: blindSpots },
  ];
}

/** src/base/files/write.ts recognises an earlier Markdown report by this sentence. */
const SCOPE_NOTE = 'This covers only the consumers and payloads tested.';

/** An entry here gives a source of evidence its terminal text, Markdown, HTML, JUnit and annotations. */
const SOURCES: Readonly<
  Record<ReportSource['command'], (source: never, gate: GateAnswer | undefined) => SourceOutline>
> = {
  run: outlineRun,
  fuzz: outlineFuzz,
  impact: outlineImpact,
  check: outlineCheck,
  replay: outlineReplay,
  merge: outlineReplay,
};

export function outlineSource(source: ReportSource, gate: GateAnswer | undefined): SourceOutline {
  return SOURCES[source.command](source as never, gate);
}

function makeRiskSection(risks: readonly Risk[]): Section {
  const heading = { id: 'risks', title: 'Open risks' };
  if (risks.length === 0) return { ...heading, blocks: [text('None was found.')], terminalBlocks: [] };
  const items = risks.map(({ code, message }) => [message, makeExplainSpan(code)]);
  const about = 'These fail nothing, but a reviewer must still weigh them.';
  return { ...heading, about, blocks: [{ kind: 'list', noun: 'risk', items }] };
}

/** Failures come first, with the findings of every source in one section. The terminal shows none of the sources. */
function arrangeGateSections(gate: GateAnswer, parts: readonly SourceOutline[], risks: Section): Section[] {
  const findings = parts
    .flatMap(({ sections }) => sections.flatMap(({ blocks }) => blocks))
    .flatMap((block) =>
      block.titleInGate ? [block.kind === 'cards' ? { ...block, title: block.titleInGate } : block] : [],
    )
    .sort((a, b) => Number(a.ownVersion ?? false) - Number(b.ownVersion ?? false));
  const [runSections = [], ...otherSections] = parts.map(({ sections }) =>
    sections.map(
      (section): Section => ({
        ...section,
        blocks: section.blocks.filter(({ titleInGate }) => !titleInGate),
        terminalBlocks: [],
      }),
    ),
  );
  return [
    makeConditionSection(gate),
    { id: 'findings', title: 'Findings', blocks: findings, terminalBlocks: [] },
    makeBlindSpotSection(gate),
    ...runSections,
    risks,
    ...otherSections.flat(),
  ];
}

function makeSourceVerdict({ ok, sources }: Report, { heading, sentence }: SourceOutline): VerdictOutline {
  const leftOut = sources[0]?.consumersLeftOut;
  return {
    tone: heading?.as ?? toneForResult(ok),
    heading: heading?.text ?? (ok ? 'Holds' : 'Does not hold'),
    sentence,
    skipNote: leftOut && `Left out by --consumer, and so untested: ${formatList(leftOut)}.`,
  };
}

/** The test cases of a report. One of them fails if, and only if, the command does. */
function makeSuites({ ok, gate, sources }: Report, parts: readonly SourceOutline[], verdict: string): TestSuite[] {
  const leftOut = sources[0]?.consumersLeftOut ?? [];
  const suites = [
    ...(gate ? [makeGateSuite(gate)] : []),
    ...parts.flatMap((part) => part.suites()),
    { name: 'consumers', cases: leftOut.map((name) => ({ name, result: makeSkip('left out by --consumer') })) },
  ];
  const failing = suites.flatMap(({ cases }) => cases).filter(({ result }) => result?.status === 'failure');
  if (ok) {
    // A gate can be ready although its evidence fails, if the condition that reads that evidence was skipped.
    for (const test of failing) test.result = makeSkip(`not part of the verdict: ${test.result?.message}`);
  } else if (failing.length === 0) {
    suites.push({ name: 'verdict', cases: [{ name: 'verdict', result: makeFailure('verdict', verdict) }] });
  }
  return suites;
}

export function outlineReport(report: Report): Outline & { verdict: VerdictOutline } {
  const { name, sources, gate } = report;
  const parts = sources.map((source) => outlineSource(source, gate));
  const first = parts[0] as SourceOutline;
  // A gate's answer has the risks and the written files of all its sources.
  const answer = gate ?? (sources[0] as ReportSource);
  const risks = [...new Map(answer.risks.map((risk) => [risk.message, risk])).values()];
  const riskSection = makeRiskSection(risks);
  const sections = gate ? arrangeGateSections(gate, parts, riskSection) : [...first.sections, riskSection];
  const verdict = gate ? makeGateVerdict(gate) : makeSourceVerdict(report, first);
  return {
    name,
    title: gate ? `${name}, cutover to ${gate.to}, as of ${gate.asOf}` : first.title,
    verdict: { ...verdict, reservations: listReservations(report), notes: [span('detail', SCOPE_NOTE)] },
    about: first.about,
    riskCount: risks.length,
    order: first.order,
    sections: [...sections, ...parts.flatMap((part) => part.appendix ?? [])],
    suites: () => makeSuites(report, parts, verdict.sentence),
    written: answer.written,
  };
}
