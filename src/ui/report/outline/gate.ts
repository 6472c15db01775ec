// The parts of a gate's report that are its own: the verdict, the conditions and the blind spots.

import { uniqueBy } from '../../../base/collections.js';
import { formatCount, formatList } from '../../../base/problems/words.js';
import type { Condition, GateAnswer } from '../../../commands/gate/answer.js';
import { type Finding, makeHashId } from '../../../engine/evidence/finding.js';
import type { Block, Card, Section, Span, Status, TestCase, TestSuite, Tone, VerdictOutline } from './blocks.js';
import { code, list, quote, span, text, toneForResult } from './blocks.js';
import { createRunCardMaker, formatCellName, makeAdviceSpan, makeExplainSpan } from './cards.js';
import { chooseFindingTone } from './grid.js';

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

/** The findings that a condition is about. */
function listConditionFindings(id: Condition['id'], gate: GateAnswer): Finding[] {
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
function linkToEvidence(id: Condition['id'], gate: GateAnswer): { text: string; to: string } | undefined {
  const findings = listConditionFindings(id, gate);
  if (findings[0]) return { text: `See the ${findings.length > 1 ? 'findings' : 'finding'}`, to: findings[0].id };
  if (id === 'traffic' && gate.evidence.replay?.traffic.length) return { text: 'See the traffic', to: 'traffic' };
  if (id === 'traffic' || id === 'matrix') return { text: 'See the matrix', to: 'grid' };
  if (id === 'aliases') return { text: 'See the rollout plan', to: 'plan' };
  return id === 'behaviour' ? { text: 'See what models answer', to: 'behaviour' } : undefined;
}

/** The findings that made a condition fail lead to commands. The terminal shows a gate's findings nowhere else. */
function listCommands(id: Condition['id'], gate: GateAnswer): Span[] {
  const oneOfEachCode = uniqueBy(listConditionFindings(id, gate), (finding) => finding.code);
  return oneOfEachCode.map(createRunCardMaker(gate.evidence.run)).flatMap(({ footer = [] }) => footer);
}

/** A condition as a row of a page's table, as a card of the terminal's checklist, and as a test case. */
function outlineCondition(condition: Condition, gate: GateAnswer): { row: Span[][]; card: Card; test: TestCase } {
  const { id, status, next } = condition;
  let { message } = condition;
  let result: Status = { as: TONES[status], text: status.replace('-', ' ') };
  // `behaviour` asks only whether answers are recorded. If they are wrong, it must not be shown as passed.
  const failingModels = gate.evidence.run.cells.filter(({ kind, holds }) => kind === 'behavioural' && !holds);
  if (id === 'behaviour' && status === 'passed' && failingModels.length > 0) {
    const cells = formatList(failingModels.map(formatCellName), 'and', 4);
    message = `The answers are recorded, but fail in ${cells}, which blocks under matrix`;
    result = { as: 'bad', text: 'see matrix' };
  }
  const evidence = condition.evidence.map((line) => span('detail', line));
  const nextStep: Span[] = next ? [{ as: 'advice', lead: 'Next:', text: next }] : [];
  const title = `${status === 'not-needed' ? 'Not needed. ' : ''}${message}.`;
  const card: Card = {
    tone: result.as,
    label: id,
    title,
    blocks: [list(evidence, { most: Infinity }), text(...nextStep)],
  };
  const lines = [`${message}.`, ...evidence, ...nextStep];
  const test: TestCase = { name: `gate: ${id}` };
  if (status === 'failed') {
    const link = linkToEvidence(id, gate);
    if (link) lines.push({ ...link, as: 'htmlOnly' });
    card.footer = listCommands(id, gate);
    test.failure = { ...card, title: message, type: id };
  } else if (result.as !== 'good') test.skip = `${result.text}: ${message}`;
  return { row: [[code(id), span('detail', QUESTIONS[id])], [result], lines], card, test };
}

export function makeConditionSection(gate: GateAnswer): Section {
  const conditions = gate.conditions.map((condition) => outlineCondition(condition, gate));
  conditions.sort((a, b) => Number(b.card.tone === 'bad') - Number(a.card.tone === 'bad'));
  const blocks: Block[] = [
    {
      kind: 'table',
      only: 'pages',
      head: ['Condition', 'Status', 'Evidence'],
      items: conditions.map(({ row }) => row),
    },
    { kind: 'cards', only: 'terminal', items: conditions.map(({ card }) => card) },
  ];
  const about = 'What must be true before the old version can go. Missing evidence blocks.';
  return { id: 'gate', title: 'Gate conditions', hideTitleInTerminal: true, about, blocks };
}

/** A card for each blind spot, with the `type` and the `name` of its test case. */
export function listBlindSpots({ blindSpots, strict }: GateAnswer): (Card & { type: string; name: string })[] {
  const label = 'To take it on trust instead, add under gate.accept';
  return blindSpots.map(({ code, about, message, hint }) => {
    const acceptance = `- { code: ${code}, about: ${JSON.stringify(about)}, reason: WHY }`;
    return {
      tone: strict ? 'bad' : 'warn',
      id: makeHashId('blind', code, about, message),
      title: message,
      blocks: [text(makeAdviceSpan(hint)), quote({ label, text: acceptance, language: 'yaml' })],
      footer: [makeExplainSpan(code)],
      type: code,
      name: `gate: blind spot: ${code} ${about}`,
    };
  });
}

export function makeBlindSpotSection(gate: GateAnswer): Section {
  const effect = gate.strict ? 'This gate is strict, so each one blocks.' : 'They block only a strict gate.';
  const about = `What the evidence could not show, because nothing examined it. ${effect}`;
  const blocks: Block[] = [{ kind: 'cards', noun: 'blind spot', items: listBlindSpots(gate) }];
  return { id: 'blind-spots', title: 'Blind spots', about, blocks };
}

export function makeGateSuite(gate: GateAnswer): TestSuite {
  const conditionCases = gate.conditions.map((condition) => outlineCondition(condition, gate).test);
  const blindSpotCases = listBlindSpots(gate).map(({ name, ...card }) =>
    gate.strict ? { name, failure: card } : { name, skip: card.title },
  );
  return { name: 'gate', cases: [...conditionCases, ...blindSpotCases] };
}

export function makeGateVerdict(gate: GateAnswer): VerdictOutline {
  const { ok, to, asOf, conditions, blindSpots, strict } = gate;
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
    sentence: ok
      ? `Ready${caveat}: producers may send only ${to}, with no old spellings.`
      : `Blocked by ${formatList(causes)}${caveat}. It is not shown to be safe to send only ${to}.`,
    blockers: failed.map(({ id, message }) =>
      span('plain', `\`${id}\`: ${message}.`, linkToEvidence(id, gate)?.to ?? 'gate'),
    ),
    skipNote: skippedIds.length > 0 ? `Skipped, and so unproven: ${formatList(skippedIds)}.` : undefined,
  };
}
