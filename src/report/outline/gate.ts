import { type Finding, idOf } from '../../evidence/finding.js';
import type { BlindSpot, Condition, GateAnswer } from '../../gate/answer.js';
import { counted, list } from '../../problems/words.js';
import type { JunitCase } from '../junit-xml.js';
import { cellName } from '../wording.js';
import {
  type Card,
  code,
  explained,
  type Section,
  type Span,
  type Status,
  span,
  type Tone,
  toneOf,
  type VerdictOutline,
} from './blocks.js';
import { findingTone } from './elsewhere.js';
import { failure, findingFooter, firstChecks, skipped } from './source.js';

const TONES: Readonly<Record<Condition['status'], Tone>> = {
  passed: 'good',
  failed: 'bad',
  skipped: 'warn',
  'not-needed': 'none',
};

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

function particulars({ evidence, next }: Condition): Span[] {
  return [...evidence.map((text) => span('detail', text)), ...(next ? [span('next', next)] : [])];
}

/** The findings that a failed condition rests on. */
function findingsOf({ id, status }: Condition, gate: GateAnswer): Finding[] {
  const { run, fuzz, replay, impact } = gate.evidence;
  const blocking = impact?.findings.filter((finding) => findingTone(finding, gate) === 'bad');
  const all: Partial<Record<Condition['id'], Finding[] | undefined>> = {
    matrix: run.findings.filter((finding) => finding.code !== 'producer'),
    producers: run.findings.filter((finding) => finding.code === 'producer'),
    drift: fuzz?.findings,
    replay: replay?.findings,
    coverage: blocking,
  };
  return (status === 'failed' && all[id]) || [];
}

/** The link to a failed condition's evidence. The lock, and evidence that is missing, have only their own row. */
function linkToEvidence(condition: Condition, gate: GateAnswer): { text: string; to: string } | undefined {
  if (condition.status !== 'failed') return undefined;
  const findings = findingsOf(condition, gate);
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
  const cells = list(failingModels.map(cellName), 'and', 4);
  return {
    as: 'bad',
    text: 'see matrix',
    message: `The answers are recorded, but fail in ${cells}, which blocks under matrix`,
  };
}

function conditionRow(condition: Condition, gate: GateAnswer): (Span | Span[])[] {
  const { message, ...status } = describeCondition(condition, gate);
  const name = [code(condition.id), span('detail', QUESTIONS[condition.id])];
  const link = linkToEvidence(condition, gate);
  return [
    name,
    status,
    [`${message}.`, ...particulars(condition), ...(link ? [span('jump', link.text, link.to)] : [])],
  ];
}

/** The terminal shows a gate's findings only here, so this has their commands, once for each code. */
function conditionCard(condition: Condition, gate: GateAnswer): Card {
  const { id, status } = condition;
  const { as: tone, message } = describeCondition(condition, gate);
  const title = `${status === 'not-needed' ? 'Not needed. ' : ''}${message}.`;
  const kinds = new Map(findingsOf(condition, gate).map((finding) => [finding.code, finding]));
  const checks = firstChecks(gate.evidence.run);
  const footer = [...kinds.values()].flatMap((finding) => findingFooter(finding, checks.get(finding.id)));
  return { tone, label: id, title, lines: particulars(condition), footer };
}

export function conditionCase(condition: Condition, gate: GateAnswer): JunitCase {
  const { id, status, evidence, next } = condition;
  const { as: tone, text, message } = describeCondition(condition, gate);
  const name = `gate: ${id}`;
  if (status === 'failed') return { name, result: failure(id, message, [...evidence, ...(next ? [next] : [])]) };
  return { name, result: tone === 'good' ? undefined : skipped(`${text}: ${message}`) };
}

export const blindSpotId = ({ code, about, message }: BlindSpot): string => idOf('blind', code, about, message);

function blindSpotCard(spot: BlindSpot, strict: boolean): Card {
  const { code, about, message, hint } = spot;
  const text = `- { code: ${code}, about: ${JSON.stringify(about)}, reason: WHY }`;
  return {
    tone: strict ? 'bad' : 'warn',
    id: blindSpotId(spot),
    title: message,
    lines: [span('advice', hint)],
    exhibits: [{ label: 'To take it on trust instead, add under gate.accept', text, language: 'yaml' }],
    footer: [explained(code)],
  };
}

export function blindSpotCases({ blindSpots, strict }: GateAnswer): JunitCase[] {
  return blindSpots.map(({ code, about, message, hint }) => ({
    name: `gate: blind spot: ${code} ${about}`,
    result: strict ? failure(code, message, [hint]) : skipped(message),
  }));
}

export function blindSection({ blindSpots, strict }: GateAnswer): Section {
  const about = `What the evidence could not show, because nothing examined it. ${strict ? 'This gate is strict, so each one blocks.' : 'They block only a strict gate.'}`;
  return {
    id: 'blind-spots',
    title: 'Blind spots',
    about,
    blocks: [{ kind: 'cards', noun: 'blind spot', items: blindSpots.map((spot) => blindSpotCard(spot, strict)) }],
  };
}

export function gateSection(gate: GateAnswer): Section {
  const isBad = (condition: Condition): boolean => describeCondition(condition, gate).as === 'bad';
  const conditions = [...gate.conditions.filter(isBad), ...gate.conditions.filter((one) => !isBad(one))];
  return {
    id: 'gate',
    title: 'Gate conditions',
    evident: true,
    about: 'What must be true before the old version can go. Missing evidence blocks.',
    blocks: [
      {
        kind: 'table',
        head: ['Condition', 'Status', 'Evidence'],
        items: conditions.map((one) => conditionRow(one, gate)),
      },
    ],
    brief: [{ kind: 'cards', items: conditions.map((one) => conditionCard(one, gate)) }],
  };
}

export function gateVerdict(gate: GateAnswer): VerdictOutline {
  const { ok, to, asOf, conditions, trusted, blindSpots, strict } = gate;
  const named = (wanted: Condition['status']): string =>
    list(conditions.filter(({ status }) => status === wanted).map(({ id }) => id));
  const blind = blindSpots.length > 0 ? counted(blindSpots.length, 'blind spot') : '';
  const blockers = list([
    ...conditions.filter(({ status }) => status === 'failed').map(({ id }) => id),
    ...(strict && blind ? [blind] : []),
  ]);
  const besides = blind && (ok || !strict) ? `, with ${blind}` : '';
  return {
    tone: ok && blind ? 'warn' : toneOf(ok),
    word: `${ok ? 'Ready' : 'Blocked'} for ${to}${besides}`,
    plainly: ok ? undefined : `It is not shown to be safe to send only ${to}.`,
    sentence: ok
      ? `Ready${besides}: producers may send only ${to}, with no old spellings.`
      : `Blocked by ${blockers}${besides}.`,
    asOf,
    blockers: conditions
      .filter(({ status }) => status === 'failed')
      .map((one) => span('link', `\`${one.id}\`: ${one.message}.`, linkToEvidence(one, gate)?.to ?? 'gate')),
    trusted,
    skips: named('skipped') && `Skipped, and so unproven: ${named('skipped')}.`,
  };
}
