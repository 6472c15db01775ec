// The outline of `soak`: how many answers of a model were missing, and how many were recorded.
import { formatCount, formatNumber } from '../../problems/words.js';
import type { SoakAnswer } from '../../soak/answer.js';
import { makeListBlock, type Outline, text, type VerdictOutline } from './blocks.js';

function makeSoakVerdict({ status, reason, hint, recorded }: SoakAnswer): VerdictOutline {
  if (status === 'recorded') return { tone: 'good', sentence: 'Every text has its answers.' };
  return { tone: 'warn', sentence: `Skipped${recorded > 0 ? ' the rest' : ''}: ${reason}.`, notes: hint ? [hint] : [] };
}

export function outlineSoak(answer: SoakAnswer, dryRun: boolean): Outline {
  const { name, texts, calls, unused, requests, recorded, written } = answer;
  const files = formatCount(written.length, 'recording');
  const answers = formatCount(calls, 'answer');
  const isOnlyPlanned = dryRun && texts > 0;
  const done = `Recorded ${formatNumber(recorded)} of ${answers} in ${formatCount(requests, 'request')}, and wrote ${files}.`;
  const sections = [
    text(texts > 0 && `The checks show models ${formatCount(texts, 'text')}, which lacked ${answers}.`),
    makeListBlock('Recordings that no check uses, and that can be deleted', unused),
    text(isOnlyPlanned && `Would make ${formatCount(calls, 'call')}, and write ${files}.`),
    text(!isOnlyPlanned && recorded > 0 && `${done} "fourcell run" judges them.`),
  ].map((block) => ({ blocks: [block] }));
  if (isOnlyPlanned) return { name, title: name, sections };
  return { name, title: name, sections, verdict: makeSoakVerdict(answer) };
}
