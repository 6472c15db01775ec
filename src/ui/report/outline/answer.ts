// Makes the outline of any command's answer. The short outlines of `init`, `explain`, `lock`, `soak` and `spike` are
// here, and the others have files of their own.

import type { ExplainAnswer } from '../../../base/problems/catalogue.js';
import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import type { InitAnswer } from '../../../commands/init/answer.js';
import type { LockAnswer, PinChange } from '../../../commands/lock/pins.js';
import type { SoakAnswer } from '../../../commands/soak/soak.js';
import type { SpikeAnswer } from '../../../commands/spike/spike.js';
import { type Answer, toReport } from '../answers.js';
import { escapeControls } from '../escape.js';
import {
  type Block,
  code,
  makeListBlock,
  type Outline,
  span,
  text,
  toneForResult,
  type VerdictOutline,
} from './blocks.js';
import { outlineDiff, outlineVerify } from './contracts.js';
import { outlineReport } from './report.js';
import { makeFindingBlocks, makeFindingCard } from './source.js';

const INIT_TITLES: Readonly<Record<InitAnswer['mode'], string>> = {
  example: 'An example migration',
  pin: '',
  samples: 'Drafted from the values, for you to review',
  code: 'Changes that your code reads, drafted as fields for you to review',
};

function makeNextStepsBlock({ file, mode, fields, questions, breaks = [], builds, next }: InitAnswer): Block {
  const isGuessed = fields.length > 0 || mode !== 'samples';
  const marks = [...(isGuessed ? ['REVIEW'] : []), ...(questions.length > 0 ? ['SETTLE'] : [])];
  const review = `Check each ${formatList(marks)} comment in ${file}, then delete it.`;
  const steps = {
    example: ['For a migration of your own, give init the old payload, the new one and --module FILE.'],
    pin: [review],
    samples: [
      review,
      `Call your real code from ${formatList(builds)}. Until then, the verdict is only about these starters.`,
    ],
    code: [review, ...(breaks.length > 0 ? ['Mend the code, or claim an adapter that you will deploy.'] : [])],
  }[mode];
  return { kind: 'list', title: 'Next', numbered: true, items: [code(`npx ${next}`), ...steps] };
}

/** The outline of `init`: the drafted fields, the open questions, the files that were written, and the next steps. */
function outlineInit(answer: InitAnswer, dryRun: boolean): Outline {
  const { file, mode, breaks, fields, questions, written, replaced } = answer;
  const drafted = fields.map(({ old, new: now, change }) => `${old}${old === now ? '' : ` → ${now}`}: ${change}`);
  const open = questions.map(({ message }) => message);
  const backups = dryRun ? 'That needs --yes, and keeps a .bak of' : 'Kept a .bak of';
  const blocks = [
    text(breaks?.length === 0 && 'No change in these samples breaks the code as it reads the old version.'),
    { ...makeListBlock('The upgrade breaks your code, so the first run fails, at', breaks ?? []), max: 20 },
    { ...makeListBlock(INIT_TITLES[mode], drafted), max: 20 },
    { ...makeListBlock(`Left for you to settle${breaks ? '' : ', and untested until then'}`, open), max: 20 },
    makeListBlock(dryRun ? 'Would write' : 'Wrote', written),
    text(written.length === 0 && 'Every file is already as it would be written.'),
    text(replaced.length > 0 && `${backups} ${formatList(replaced)}.`),
    dryRun ? text() : makeNextStepsBlock(answer),
  ];
  return { name: file, sections: blocks.map((block) => ({ blocks: [block] })) };
}

/** Markdown as one line of plain text. A link becomes its text, and then the command or the file that it leads to. */
function toPlainLine(markdown: string): string {
  return markdown
    .replace(/\[([^\]]+)\]\(#([^)]+)\)/g, '$1 (fourcell explain $2)')
    .replace(/\[([^\]]+)\]\((?!https?:)([^)]+)\)/g, '$1 (docs/$2)')
    .replace(/\*\*(\w[^*]*)\*\*/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

function parseParagraph(paragraph: string): Block {
  const [lead = '', ...items] = paragraph.split(/^- /m).map(toPlainLine);
  return items.length > 0 ? { kind: 'list', ...(lead && { lead }), items } : text(lead);
}

/** The outline of `explain`: an entry of docs/findings.md, turned from Markdown into blocks. */
function outlineExplanation({ code, text: page }: ExplainAnswer): Outline {
  // The split gives prose at even indexes, and the content of code fences at odd ones.
  const parts = page.split(/^```[^\n]*\n(.*?)^```$/ms);
  const blocks = parts.flatMap((part, i): Block[] => {
    if (i % 2 === 0) return part.split(/\n\s*\n/).map(parseParagraph);
    return [{ kind: 'exhibits', items: [{ label: 'For example', text: part.trimEnd(), language: 'text' }] }];
  });
  return { name: code, title: code, sections: blocks.map((block) => ({ blocks: [block] })) };
}

function makeLockVerdict(answer: LockAnswer, dryRun: boolean): VerdictOutline {
  const { ok, mode, exists, file, pinned, changes, since, written } = answer;
  const files = formatCount(pinned, 'file');
  if (written?.length) return { tone: 'good', sentence: `${dryRun ? 'Would pin' : 'Pinned'} ${files}.` };
  if (mode === 'check' && !exists) {
    return { tone: 'bad', sentence: `${file} has no pins.`, notes: ['Run "fourcell lock", and commit fourcell.lock.'] };
  }
  const repinned = changes.filter(({ change }) => change === 'repinned').length;
  const notes = [
    !ok && changes.length > repinned && 'Undo the change, or have it reviewed and run "fourcell lock --yes".',
    repinned > 0 && 'Undo the change to the schema, or add a fixture that shows what it is for.',
    since?.hadPins === false && `${since.ref} has no pins, so its files were compared instead.`,
  ].filter((note) => note !== false);
  if (ok) return { tone: 'good', sentence: `Every pin holds: ${files}.`, notes };
  return { tone: 'bad', sentence: `${formatCount(changes.length, 'file')} changed.`, notes };
}

/** The outline of `lock`: which files were pinned, or which differ from their pins. */
function outlineLock(answer: LockAnswer, dryRun: boolean): Outline {
  const { file, exists, changes, since, unloadable, written } = answer;
  const words: Record<PinChange['change'], string> = {
    differs: 'differs from its pin',
    new: 'is new',
    gone: 'is gone',
    repinned: `has changed since ${since?.ref}, and no fixture changed with it`,
  };
  const items = exists ? changes.map(({ path, change }) => `${path} ${words[change]}`) : [];
  const blocks: Block[] = [{ kind: 'list', title: 'Changed', noun: 'file', max: 50, items }];
  if (unloadable) {
    blocks.push({
      kind: 'exhibits',
      items: [{ label: 'The project no longer loads', text: unloadable, language: 'text' }],
    });
  }
  return { name: file, sections: [{ blocks }], written, verdict: makeLockVerdict(answer, dryRun) };
}

function makeSoakVerdict({ status, reason, hint, recorded }: SoakAnswer): VerdictOutline {
  if (status === 'recorded') return { tone: 'good', sentence: 'Every text has its answers.' };
  return { tone: 'warn', sentence: `Skipped${recorded > 0 ? ' the rest' : ''}: ${reason}.`, notes: hint ? [hint] : [] };
}

/** The outline of `soak`: how many answers of a model were missing, and how many were recorded. */
function outlineSoak(answer: SoakAnswer, dryRun: boolean): Outline {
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

function explainVerdict({ reason, minutes, changed }: SpikeAnswer): string {
  if (reason === 'holds') return 'the matrix holds, and no pinned file changed';
  if (reason === 'deadline') return `the matrix did not hold within ${formatCount(minutes, 'minute')}`;
  return `${formatList(changed, 'and', 8)} changed, and a spike may change only code`;
}

/** The first line is the verdict alone, for scripts. */
export function formatVerdictFile(answer: SpikeAnswer): string {
  const { verdict, hypothesis, findings, error, warnings } = answer;
  const lines = [
    verdict,
    ...(hypothesis === null ? [] : [`Hypothesis: ${hypothesis}`]),
    `Reason: ${explainVerdict(answer)}`,
    ...(error === undefined ? findings.map(({ message }) => `Finding: ${message}`) : [`Error: ${error}`]),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return `${lines.map(escapeControls).join('\n')}\n`;
}

function outlineSpike(answer: SpikeAnswer): Outline {
  const { name, ok, verdict, hypothesis, findings, error, written } = answer;
  const failures =
    error === undefined
      ? makeFindingBlocks(findings, (finding) => makeFindingCard(finding, 'check'))
      : [text(span('bad', error))];
  const sections = [{ blocks: [text(hypothesis !== null && `Hypothesis: ${hypothesis}`)] }, { blocks: failures }];
  return {
    name,
    sections,
    written,
    verdict: { tone: toneForResult(ok), sentence: `${verdict}: ${explainVerdict(answer)}.` },
  };
}

export function outlineAnswer(answer: Answer, dryRun: boolean = false): Outline {
  switch (answer.command) {
    case 'diff':
      return outlineDiff(answer);
    case 'verify':
      return outlineVerify(answer);
    case 'lock':
      return outlineLock(answer, dryRun);
    case 'spike':
      return outlineSpike(answer);
    case 'soak':
      return outlineSoak(answer, dryRun);
    case 'init':
      return outlineInit(answer, dryRun);
    case 'explain':
      return outlineExplanation(answer);
    default:
      return outlineReport(toReport(answer));
  }
}
