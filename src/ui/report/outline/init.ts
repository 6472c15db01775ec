// The outline of `init`: the drafted fields, the open questions, the files that were written, and the next steps.

import { formatList } from '../../../base/problems/words.js';
import type { InitAnswer } from '../../../commands/init/answer.js';
import { type Block, code, makeListBlock, type Outline, text } from './blocks.js';

const TITLES: Readonly<Record<InitAnswer['mode'], string>> = {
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

export function initOutline(answer: InitAnswer, dryRun: boolean): Outline {
  const { file, mode, breaks, fields, questions, written, replaced } = answer;
  const drafted = fields.map(({ old, new: now, change }) => `${old}${old === now ? '' : ` → ${now}`}: ${change}`);
  const open = questions.map(({ message }) => message);
  const backups = dryRun ? 'That needs --yes, and keeps a .bak of' : 'Kept a .bak of';
  const blocks = [
    text(breaks?.length === 0 && 'No change in these samples breaks the code as it reads the old version.'),
    { ...makeListBlock('The upgrade breaks your code, so the first run fails, at', breaks ?? []), most: 20 },
    { ...makeListBlock(TITLES[mode], drafted), most: 20 },
    { ...makeListBlock(`Left for you to settle${breaks ? '' : ', and untested until then'}`, open), most: 20 },
    makeListBlock(dryRun ? 'Would write' : 'Wrote', written),
    text(written.length === 0 && 'Every file is already as it would be written.'),
    text(replaced.length > 0 && `${backups} ${formatList(replaced)}.`),
    dryRun ? text() : makeNextStepsBlock(answer),
  ];
  return { name: file, sections: blocks.map((block) => ({ blocks: [block] })) };
}
