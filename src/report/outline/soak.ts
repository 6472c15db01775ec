import { counted, digits } from '../../problems/words.js';
import type { SoakAnswer } from '../../soak/answer.js';
import { listed, type Outline, text, type VerdictOutline } from './blocks.js';

function verdictOf({ status, reason, hint, recorded }: SoakAnswer): VerdictOutline {
  if (status === 'recorded') return { tone: 'good', sentence: 'Every text has its answers.' };
  return { tone: 'warn', sentence: `Skipped${recorded > 0 ? ' the rest' : ''}: ${reason}.`, notes: hint ? [hint] : [] };
}

export function soakOutline(answer: SoakAnswer, dryRun: boolean): Outline {
  const { name, texts, calls, unused, requests, recorded, written } = answer;
  const [files, answers, planned] = [
    counted(written.length, 'recording'),
    counted(calls, 'answer'),
    dryRun && texts > 0,
  ];
  const made = `Recorded ${digits(recorded)} of ${answers} in ${counted(requests, 'request')}, and wrote ${files}.`;
  const sections = [
    text(texts > 0 && `The checks show models ${counted(texts, 'text')}, which lacked ${answers}.`),
    listed('Recordings that no check uses, and that can be deleted', unused),
    text(planned && `Would make ${counted(calls, 'call')}, and write ${files}.`),
    text(!planned && recorded > 0 && `${made} "fourcell run" judges them.`),
  ].map((block) => ({ blocks: [block] }));
  return { name, title: name, sections, ...(planned ? {} : { verdict: verdictOf(answer) }) };
}
