import type { BlindSpot, Condition, GateAnswer } from '../../gate/answer.js';
import { counted, list } from '../../problems/words.js';
import type { JunitCase } from '../junit-xml.js';
import { type Card, code, type Section, type Span, span, type Tone, toneOf, type VerdictOutline } from './blocks.js';
import { failure, skipped } from './source.js';

const TONES: Readonly<Record<Condition['status'], Tone>> = {
  passed: 'good',
  failed: 'bad',
  skipped: 'warn',
  'not-needed': 'none',
};

const QUESTIONS: Readonly<Record<Condition['id'], string>> = {
  matrix: 'Do the fixtures hold?',
  drift: 'Do generated payloads hold?',
  replay: 'Do recorded payloads hold?',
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

function conditionRow(condition: Condition): (Span | Span[])[] {
  const { id, status, message } = condition;
  const name = [code(id), span('detail', QUESTIONS[id])];
  return [name, span(TONES[status], status.replace('-', ' ')), [`${message}.`, ...particulars(condition)]];
}

function conditionCard(condition: Condition): Card {
  const { id, status, message } = condition;
  const title = `${status === 'not-needed' ? 'Not needed. ' : ''}${message}.`;
  return { tone: TONES[status], label: id, title, lines: particulars(condition) };
}

export function conditionCase({ id, status, message, evidence, next }: Condition): JunitCase {
  const name = `gate: ${id}`;
  if (status === 'failed') return { name, result: failure(id, message, [...evidence, ...(next ? [next] : [])]) };
  return { name, result: status === 'passed' ? undefined : skipped(`${status.replace('-', ' ')}: ${message}`) };
}

function blindSpotCard({ code, about, message, hint }: BlindSpot, strict: boolean): Card {
  const text = `- { code: ${code}, about: ${JSON.stringify(about)}, reason: WHY }`;
  return {
    tone: strict ? 'bad' : 'warn',
    title: message,
    lines: [span('advice', hint)],
    exhibits: [{ label: 'To take it on trust instead, add under gate.accept', text, language: 'yaml' }],
  };
}

export function blindSpotCases({ blindSpots, strict }: GateAnswer): JunitCase[] {
  return blindSpots.map(({ code, about, message, hint }) => ({
    name: `gate: blind spot: ${code} ${about}`,
    result: strict ? failure(code, message, [hint]) : skipped(message),
  }));
}

export function blindSection({ blindSpots, strict }: GateAnswer): Section {
  const about = 'What the evidence could not show, because nothing examined it.';
  return {
    id: 'blind-spots',
    title: 'Blind spots',
    about,
    blocks: [{ kind: 'cards', noun: 'blind spot', items: blindSpots.map((spot) => blindSpotCard(spot, strict)) }],
  };
}

export function gateSection({ conditions }: GateAnswer): Section {
  return {
    id: 'gate',
    title: 'Gate conditions',
    evident: true,
    about: 'What must be true before the old version can go. Missing evidence blocks.',
    blocks: [{ kind: 'table', head: ['Condition', 'Status', 'Evidence'], items: conditions.map(conditionRow) }],
    brief: [{ kind: 'cards', items: conditions.map(conditionCard) }],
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
    sentence: ok
      ? `Ready${besides}: producers may send only ${to}, with no old spellings.`
      : `Blocked by ${blockers}${besides}.`,
    trusted,
    skips: named('skipped') && `Skipped, and so unproven: ${named('skipped')}.`,
  };
}
