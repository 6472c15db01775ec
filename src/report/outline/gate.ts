import type { Condition, GateAnswer } from '../../gate/answer.js';
import { list } from '../../problems/words.js';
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

export function gateVerdict({ ok, to, conditions, trusted }: GateAnswer): VerdictOutline {
  const named = (wanted: Condition['status']): string =>
    list(conditions.filter(({ status }) => status === wanted).map(({ id }) => id));
  return {
    tone: toneOf(ok),
    word: `${ok ? 'Ready' : 'Blocked'} for ${to}`,
    sentence: ok ? `Ready: producers may send only ${to}, with no old spellings.` : `Blocked by ${named('failed')}.`,
    trusted,
    skips: named('skipped') && `Skipped, and so unproven: ${named('skipped')}.`,
  };
}
