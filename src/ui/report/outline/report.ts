// Puts together the outline of a report on cells: that of one source of evidence (run, fuzz, replay or impact), or that
// of a gate, which shows all of them.

import { groupBy, sumBy, uniqueBy } from '../../../base/collections.js';
import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { Risk } from '../../../engine/evidence/finding.js';
import type { WaiverUse } from '../../../engine/evidence/waivers.js';
import { type CellAnswer, listSources, type ReportSource } from '../answers.js';
import type { Block, Card, Outline, Reservation, Section, Span, TestSuite, VerdictOutline } from './blocks.js';
import { list, span, text, toneForResult } from './blocks.js';
import { makeExplainSpan, makeFailure, makeFindingSection, type SourceOutline } from './cards.js';
import { outlineFuzz } from './fuzz.js';
import { listBlindSpots, makeBlindSpotSection, makeConditionSection, makeGateSuite, makeGateVerdict } from './gate.js';
import { outlineCheck, outlineImpact } from './impact.js';
import { outlineReplay } from './replay.js';
import { outlineRun } from './run.js';

interface SourceKind {
  outline(source: never, gate: GateAnswer | undefined): SourceOutline;
  /** What the count of a finding counts. */
  noun: string;
  /** What a gate says that its findings come from. */
  origin?: string;
}

/** An entry here gives a source of evidence its terminal text, Markdown, HTML, JUnit and annotations. */
export const SOURCES: Readonly<Record<ReportSource['command'], SourceKind>> = {
  run: { outline: outlineRun, noun: 'check', origin: 'the fixtures' },
  fuzz: { outline: outlineFuzz, noun: 'payload', origin: 'generated payloads' },
  impact: { outline: outlineImpact, noun: 'change', origin: 'the changes between the versions' },
  check: { outline: outlineCheck, noun: 'change' },
  replay: { outline: outlineReplay, noun: 'record', origin: 'recorded payloads' },
  merge: { outline: outlineReplay, noun: 'record', origin: 'recorded payloads' },
};

/** The anchor of what a waiver covers: its first waived check, or else the section of the source that used it. */
function findWaivedAnchor(source: ReportSource, { build, fixture }: WaiverUse): string {
  if (source.command !== 'run') return source.command === 'merge' ? 'replay' : source.command;
  const checks = source.cells.filter((cell) => build.includes(cell.build)).flatMap((cell) => cell.checks);
  return checks.find((check) => check.waived && fixture.includes(check.fixture))?.id ?? 'grid';
}

/** A line for each waiver in force, however many sources used it. */
function describeWaivers(answer: CellAnswer): Span[] {
  const uses = listSources(answer).flatMap((source) =>
    source.waivers.filter(({ status }) => status === 'applied').map((use) => ({ ...use, source })),
  );
  const usesByWaiver = groupBy(uses, ({ line, build, reason, until }) => JSON.stringify([line, build, reason, until]));
  return [...usesByWaiver.values()].map((group) => {
    const { build, until, reason, source } = group[0];
    const matches = sumBy(group, (use) => use.matches);
    const covered = `${formatCount(matches, 'failure')} of ${formatList(build, 'and', 3)}`;
    return span(
      'plain',
      `${covered}${until ? `, until ${until}` : ''}: “${reason}”`,
      findWaivedAnchor(source, group[0]),
    );
  });
}

/** What a verdict rests on besides evidence: statements taken on trust, waivers and blind spots. */
function listReservations(answer: CellAnswer): Reservation[] {
  if (answer.command === 'check') {
    const items = answer.accepted.filter(({ used }) => used).map(({ path }) => span('plain', `\`${path}\``, 'grid'));
    return [{ title: 'Accepted', about: 'changes said to be deliberate', items }];
  }
  const waived = { title: 'Waived', about: 'failures accepted in writing', items: describeWaivers(answer) };
  if (answer.command !== 'gate') return [waived];
  const blindSpots = listBlindSpots(answer).map(({ title, id }) => span('plain', title, id));
  return [
    { title: 'Taken on trust', about: 'stated, and not checked', items: answer.trusted },
    waived,
    { title: 'Blind spots', about: 'what no test examined', items: blindSpots },
  ];
}

function makeRiskSection(risks: readonly Risk[]): Section {
  const heading = { id: 'risks', title: 'Open risks' };
  if (risks.length === 0) return { ...heading, only: 'pages', blocks: [text('None was found.')] };
  const items = risks.map(({ code, message }) => [message, makeExplainSpan(code)]);
  const about = 'These fail nothing, but a reviewer must still weigh them.';
  return { ...heading, about, blocks: [list(items, { noun: 'risk' })] };
}

/** Failures come first, with the findings of every source in one section. The terminal shows none of the sources. */
function arrangeGateSections(gate: GateAnswer, parts: (SourceOutline & SourceKind)[], risks: Section): Section[] {
  const findings = parts.flatMap(({ sections, origin }) => {
    const blocks = sections.find(({ id }) => id === 'findings')?.blocks ?? [];
    const addOrigin = (block: Block): Block => ({
      ...block,
      title: `From ${origin}${block.title ? `: ${block.title}` : ''}`,
    });
    return blocks.map((block) => (block.kind === 'cards' ? addOrigin(block) : block));
  });
  findings.sort((a, b) => Number(a.ownVersion ?? false) - Number(b.ownVersion ?? false));
  const [runSections = [], ...otherSections] = parts.map(({ sections }) =>
    sections.filter(({ id }) => id !== 'findings').map((section): Section => ({ ...section, only: 'pages' })),
  );
  return [
    makeConditionSection(gate),
    { ...makeFindingSection(findings), only: 'pages' },
    makeBlindSpotSection(gate),
    ...runSections,
    risks,
    ...otherSections.flat(),
  ];
}

/** The failing findings and blind spots, on a line each. All that one build does on its own version shares a line. */
function listFailures(sections: readonly Section[]): Span[] {
  const blocks = sections.flatMap((section) => section.blocks);
  const cards = blocks.flatMap((block): Card[] => {
    if (block.kind !== 'cards') return [];
    const [first, ...others] = block.items;
    if (!block.ownVersion || !first) return block.items;
    const more = others.length > 0 ? ` (and ${formatNumber(others.length)} more)` : '';
    return [{ ...first, title: `On its own version, ${first.title}${more}` }];
  });
  // A card with no id only adds detail to a finding.
  const failing = cards.filter(({ tone, id }) => tone === 'bad' && id);
  return uniqueBy(failing, ({ title }) => title).map(({ title, id }) => span('plain', title, id));
}

function makeSourceVerdict(
  { ok, consumersLeftOut }: ReportSource,
  { heading, sentence }: SourceOutline,
): VerdictOutline {
  return {
    tone: heading?.as ?? toneForResult(ok),
    heading: heading?.text ?? (ok ? 'Holds' : 'Does not hold'),
    sentence,
    skipNote: consumersLeftOut && `Left out by --consumer, and so untested: ${formatList(consumersLeftOut)}.`,
  };
}

/** The test cases of a report. One of them fails if, and only if, the command does. */
function makeSuites(answer: CellAnswer, parts: readonly SourceOutline[], verdict: string): TestSuite[] {
  const suites = parts.flatMap((part) => part.suites?.() ?? []);
  if (answer.command === 'gate') suites.unshift(makeGateSuite(answer));
  else if (answer.consumersLeftOut) {
    const cases = answer.consumersLeftOut.map((name) => ({ name, skip: 'left out by --consumer' }));
    suites.push({ name: 'consumers', cases });
  }
  const failing = suites.flatMap(({ cases }) => cases).filter(({ failure }) => failure);
  if (answer.ok) {
    // A gate can be ready although its evidence fails, if the condition that reads that evidence was skipped.
    for (const test of failing) {
      test.skip = `not part of the verdict: ${test.failure?.title}`;
      test.failure = undefined;
    }
  } else if (failing.length === 0) {
    suites.push({ name: 'verdict', cases: [{ name: 'verdict', failure: makeFailure('verdict', verdict) }] });
  }
  return suites;
}

/** src/base/files/own-output.ts recognises an earlier Markdown report by this sentence. */
const SCOPE_NOTE = 'This covers only the consumers and payloads tested.';

export function outlineReport(answer: CellAnswer): Outline {
  const gate = answer.command === 'gate' ? answer : undefined;
  const parts = listSources(answer).map((source) => {
    const kind = SOURCES[source.command];
    return { ...kind, ...kind.outline(source as never, gate) };
  });
  const first = parts[0] as SourceOutline;
  const risks = uniqueBy(answer.risks, ({ message }) => message);
  const riskSection = makeRiskSection(risks);
  const sections = gate ? arrangeGateSections(gate, parts, riskSection) : [...first.sections, riskSection];
  sections.push(...parts.flatMap((part) => part.appendix ?? []));
  // Pages have this among their reservations.
  sections.push({ title: 'Taken on trust', only: 'terminal', blocks: [list(gate?.trusted ?? [], { most: Infinity })] });
  const verdict = answer.command === 'gate' ? makeGateVerdict(answer) : makeSourceVerdict(answer, first);
  return {
    name: answer.name,
    title: gate ? `${gate.name}, cutover to ${gate.to}, as of ${gate.asOf}` : first.title,
    verdict: { ...verdict, reservations: listReservations(answer), notes: [span('detail', SCOPE_NOTE)] },
    about: first.about,
    riskCount: risks.length,
    order: first.order,
    failures: listFailures(sections),
    sections,
    suites: () => makeSuites(answer, parts, verdict.sentence),
    written: answer.written,
  };
}
