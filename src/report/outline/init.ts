import type { InitAnswer } from '../../init/answer.js';
import { list } from '../../problems/words.js';
import { type Block, code, listed, type Outline, text } from './blocks.js';

function nextSteps({ file, samples, fields, questions, builds, next }: InitAnswer): Block {
  const marks = [...(fields.length > 0 ? ['REVIEW'] : []), ...(questions.length > 0 ? ['SETTLE'] : [])];
  const steps = samples
    ? [
        `Check each ${list(marks)} comment in ${file}, then delete it.`,
        `Call your real code from ${list(builds)}. Until then, the verdict is only about these starters.`,
      ]
    : ['For a migration of your own, give init two samples of one situation: the old payload and the new.'];
  return { kind: 'list', title: 'Next', numbered: true, items: [code(`npx ${next}`), ...steps] };
}

export function initOutline(answer: InitAnswer, dryRun: boolean): Outline {
  const { file, samples, fields, questions, written, replaced } = answer;
  const drafted = fields.map(({ old, new: now, change }) => `${old}${old === now ? '' : ` → ${now}`}: ${change}`);
  const open = questions.map(({ message }) => message);
  const backups = dryRun ? 'That needs --yes, and keeps a .bak of' : 'Kept a .bak of';
  const blocks = [
    { ...listed(samples ? 'Drafted from the values, for you to review' : 'An example migration', drafted), most: 20 },
    { ...listed('Left for you to settle, and untested until then', open), most: 20 },
    listed(dryRun ? 'Would write' : 'Wrote', written),
    text(written.length === 0 && 'Every file is already as it would be written.'),
    text(replaced.length > 0 && `${backups} ${list(replaced)}.`),
    dryRun ? text() : nextSteps(answer),
  ];
  return { name: file, sections: blocks.map((block) => ({ blocks: [block] })) };
}
