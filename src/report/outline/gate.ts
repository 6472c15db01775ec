import { type Finding, idOf } from '../../evidence/finding.js';
import type { BlindSpot, Condition, GateAnswer } from '../../gate/answer.js';
import { counted, list } from '../../problems/words.js';
import type { JunitCase } from '../junit-xml.js';
import {
  type Card,
  code,
  explained,
  type Section,
  type Span,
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
  coverage: 'Is any undeclared change misread?',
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

/** The way to a failed condition's evidence. The lock, and evidence that is missing, have none but their own row. */
function evidenceLink(condition: Condition, gate: GateAnswer): Span[] {
  const findings = findingsOf(condition, gate);
  if (findings[0]) return [span('jump', `See the ${findings.length > 1 ? 'findings' : 'finding'}`, findings[0].id)];
  const matrix = span('jump', 'See the matrix', 'grid');
  const sections: Partial<Record<Condition['id'], Span>> = {
    matrix,
    traffic: gate.evidence.replay?.traffic.length ? span('jump', 'See the traffic', 'traffic') : matrix,
    aliases: span('jump', 'See the rollout plan', 'plan'),
    behaviour: span('jump', 'See what models answer', 'behaviour'),
  };
  return condition.status === 'failed' ? [sections[condition.id] ?? []].flat() : [];
}

function conditionRow(condition: Condition, gate: GateAnswer): (Span | Span[])[] {
  const { id, status, message } = condition;
  const name = [code(id), span('detail', QUESTIONS[id])];
  const evidence = [`${message}.`, ...particulars(condition), ...evidenceLink(condition, gate)];
  return [name, span(TONES[status], status.replace('-', ' ')), evidence];
}

/** The terminal shows a gate's findings only here, so this has their commands, once for each code. */
function conditionCard(condition: Condition, gate: GateAnswer): Card {
  const { id, status, message } = condition;
  const title = `${status === 'not-needed' ? 'Not needed. ' : ''}${message}.`;
  const kinds = new Map(findingsOf(condition, gate).map((finding) => [finding.code, finding]));
  const checks = firstChecks(gate.evidence.run);
  const footer = [...kinds.values()].flatMap((finding) => findingFooter(finding, checks.get(finding.id)));
  return { tone: TONES[status], label: id, title, lines: particulars(condition), footer };
}

export function conditionCase({ id, status, message, evidence, next }: Condition): JunitCase {
  const name = `gate: ${id}`;
  if (status === 'failed') return { name, result: failure(id, message, [...evidence, ...(next ? [next] : [])]) };
  return { name, result: status === 'passed' ? undefined : skipped(`${status.replace('-', ' ')}: ${message}`) };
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
  const { conditions } = gate;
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

export function gateVerdict({ ok, to, conditions, trusted, blindSpots, strict }: GateAnswer): VerdictOutline {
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
    trusted,
    skips: named('skipped') && `Skipped, and so unproven: ${named('skipped')}.`,
  };
}
