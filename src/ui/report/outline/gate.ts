// The parts of a gate's report that are its own: the verdict, the conditions and the blind spots.

import { formatCount, formatList } from '../../../base/problems/words.js';
import type { BlindSpot, Condition, GateAnswer } from '../../../commands/gate/answer.js';
import { type Finding, makeHashId } from '../../../engine/evidence/finding.js';
import {
  type Card,
  code,
  formatCellName,
  makeExplainSpan,
  type Section,
  type Span,
  type Status,
  span,
  type TestCase,
  type TestSuite,
  type Tone,
  toneForResult,
  type VerdictOutline,
} from './blocks.js';
import { chooseFindingTone } from './grid.js';
import { makeFailure, makeFindingFooter, makeSkip, mapFirstFailingChecks } from './source.js';

const TONES: Readonly<Record<Condition['status'], Tone>> = {
  passed: 'good',
  failed: 'bad',
  skipped: 'warn',
  'not-needed': 'none',
};

/** Each condition in words that need no glossary. */
const QUESTIONS: Readonly<Record<Condition['id'], string>> = {
  matrix: 'Are the test payloads read right?',
  drift: 'Are generated payloads read right?',
  replay: 'Are recorded payloads read right?',
  lock: 'Are the tests unchanged?',
  producers: 'Is the real output valid?',
  traffic: 'Is old code gone?',
  aliases: 'Is no old name overdue?',
  behaviour: 'Are models verified?',
  coverage: 'Are undeclared changes read right?',
};

function listEvidenceAndNextStep({ evidence, next }: Condition): Span[] {
  return [...evidence.map((text) => span('detail', text)), ...(next ? [span('next', next)] : [])];
}

/** The findings that made a condition fail. */
function listBlockingFindings({ id, status }: Condition, gate: GateAnswer): Finding[] {
  if (status !== 'failed') return [];
  const { run, fuzz, replay, impact } = gate.evidence;
  const byCondition: Partial<Record<Condition['id'], Finding[] | undefined>> = {
    matrix: run.findings.filter((finding) => finding.code !== 'producer'),
    producers: run.findings.filter((finding) => finding.code === 'producer'),
    drift: fuzz?.findings,
    replay: replay?.findings,
    coverage: impact?.findings.filter((finding) => chooseFindingTone(finding, gate) === 'bad'),
  };
  return byCondition[id] ?? [];
}

/** The link to a failed condition's evidence. The lock, and evidence that is missing, have only their own row. */
function linkToEvidence(condition: Condition, gate: GateAnswer): { text: string; to: string } | undefined {
  if (condition.status !== 'failed') return undefined;
  const findings = listBlockingFindings(condition, gate);
  if (findings[0]) return { text: `See the ${findings.length > 1 ? 'findings' : 'finding'}`, to: findings[0].id };
  const matrix = { text: 'See the matrix', to: 'grid' };
  const links: Partial<Record<Condition['id'], typeof matrix>> = {
    matrix,
    traffic: gate.evidence.replay?.traffic.length ? { text: 'See the traffic', to: 'traffic' } : matrix,
    aliases: { text: 'See the rollout plan', to: 'plan' },
    behaviour: { text: 'See what models answer', to: 'behaviour' },
  };
  return links[condition.id];
}

/**
 * A condition's status and message. `behaviour` asks only whether answers are recorded, and wrong answers block under
 * `matrix`. It must not then be shown as passed.
 */
function describeCondition({ id, status, message }: Condition, gate: GateAnswer): Status & { message: string } {
  const failingModels = gate.evidence.run.cells.filter(({ kind, holds }) => kind === 'behavioural' && !holds);
  if (id !== 'behaviour' || status !== 'passed' || failingModels.length === 0) {
    return { as: TONES[status], text: status.replace('-', ' '), message };
  }
  const cells = formatList(failingModels.map(formatCellName), 'and', 4);
  return {
    as: 'bad',
    text: 'see matrix',
    message: `The answers are recorded, but fail in ${cells}, which blocks under matrix`,
  };
}

function makeConditionRow(condition: Condition, gate: GateAnswer): (Span | Span[])[] {
  const { message, ...status } = describeCondition(condition, gate);
  const evidence = [`${message}.`, ...listEvidenceAndNextStep(condition)];
  const link = linkToEvidence(condition, gate);
  if (link) evidence.push(span('jump', link.text, link.to));
  return [[code(condition.id), span('detail', QUESTIONS[condition.id])], status, evidence];
}

/** For the terminal, which shows a gate's findings nowhere else. So the card has their commands, once for each code. */
function makeConditionCard(condition: Condition, gate: GateAnswer): Card {
  const { as: tone, message } = describeCondition(condition, gate);
  const findingsByCode = new Map(listBlockingFindings(condition, gate).map((finding) => [finding.code, finding]));
  const checks = mapFirstFailingChecks(gate.evidence.run);
  return {
    tone,
    label: condition.id,
    title: `${condition.status === 'not-needed' ? 'Not needed. ' : ''}${message}.`,
    lines: listEvidenceAndNextStep(condition),
    footer: [...findingsByCode.values()].flatMap((finding) => makeFindingFooter(finding, checks.get(finding.id))),
  };
}

export function makeConditionSection(gate: GateAnswer): Section {
  const isBad = (condition: Condition): boolean => describeCondition(condition, gate).as === 'bad';
  const conditions = [...gate.conditions.filter(isBad), ...gate.conditions.filter((condition) => !isBad(condition))];
  const rows = conditions.map((condition) => makeConditionRow(condition, gate));
  return {
    id: 'gate',
    title: 'Gate conditions',
    hideTitleInTerminal: true,
    about: 'What must be true before the old version can go. Missing evidence blocks.',
    blocks: [{ kind: 'table', head: ['Condition', 'Status', 'Evidence'], items: rows }],
    terminalBlocks: [{ kind: 'cards', items: conditions.map((condition) => makeConditionCard(condition, gate)) }],
  };
}

export const makeBlindSpotAnchor = ({ code, about, message }: BlindSpot): string =>
  makeHashId('blind', code, about, message);

function makeBlindSpotCard(spot: BlindSpot, strict: boolean): Card {
  const { code, about, message, hint } = spot;
  const acceptance = `- { code: ${code}, about: ${JSON.stringify(about)}, reason: WHY }`;
  return {
    tone: strict ? 'bad' : 'warn',
    id: makeBlindSpotAnchor(spot),
    title: message,
    lines: [span('advice', hint)],
    exhibits: [{ label: 'To take it on trust instead, add under gate.accept', text: acceptance, language: 'yaml' }],
    footer: [makeExplainSpan(code)],
  };
}

export function makeBlindSpotSection({ blindSpots, strict }: GateAnswer): Section {
  const effect = strict ? 'This gate is strict, so each one blocks.' : 'They block only a strict gate.';
  return {
    id: 'blind-spots',
    title: 'Blind spots',
    about: `What the evidence could not show, because nothing examined it. ${effect}`,
    blocks: [{ kind: 'cards', noun: 'blind spot', items: blindSpots.map((spot) => makeBlindSpotCard(spot, strict)) }],
  };
}

function makeConditionCase(condition: Condition, gate: GateAnswer): TestCase {
  const { id, status, evidence, next } = condition;
  const { as: tone, text, message } = describeCondition(condition, gate);
  const name = `gate: ${id}`;
  if (status === 'failed') return { name, result: makeFailure(id, message, next ? [...evidence, next] : evidence) };
  return tone === 'good' ? { name } : { name, result: makeSkip(`${text}: ${message}`) };
}

export function makeGateSuite(gate: GateAnswer): TestSuite {
  const conditionCases = gate.conditions.map((condition) => makeConditionCase(condition, gate));
  const blindSpotCases = gate.blindSpots.map(({ code, about, message, hint }) => ({
    name: `gate: blind spot: ${code} ${about}`,
    result: gate.strict ? makeFailure(code, message, [hint]) : makeSkip(message),
  }));
  return { name: 'gate', cases: [...conditionCases, ...blindSpotCases] };
}

export function makeGateVerdict(gate: GateAnswer): VerdictOutline {
  const { ok, to, asOf, conditions, trusted, blindSpots, strict } = gate;
  const failed = conditions.filter(({ status }) => status === 'failed');
  const skippedIds = conditions.filter(({ status }) => status === 'skipped').map(({ id }) => id);
  const causes: string[] = failed.map(({ id }) => id);
  let caveat = '';
  if (blindSpots.length > 0) {
    const count = formatCount(blindSpots.length, 'blind spot');
    if (strict && !ok) causes.push(count);
    else caveat = `, with ${count}`;
  }
  return {
    tone: ok && caveat ? 'warn' : toneForResult(ok),
    heading: `${ok ? 'Ready' : 'Blocked'} for ${to}${caveat}`,
    asOf,
    plainSentence: ok ? undefined : `It is not shown to be safe to send only ${to}.`,
    sentence: ok
      ? `Ready${caveat}: producers may send only ${to}, with no old spellings.`
      : `Blocked by ${formatList(causes)}${caveat}.`,
    blockers: failed.map((condition) =>
      span('link', `\`${condition.id}\`: ${condition.message}.`, linkToEvidence(condition, gate)?.to ?? 'gate'),
    ),
    trusted,
    skipNote: skippedIds.length > 0 ? `Skipped, and so unproven: ${formatList(skippedIds)}.` : undefined,
  };
}
