import type { InitAnswer } from '../../init/answer.js';
import { counted, list } from '../../problems/words.js';
import { bullets, page } from './sections.js';
import { type Style, safe } from './style.js';

const MOST_ITEMS = 20;

function cut(items: readonly string[], file: string): readonly string[] {
  const rest = items.length - MOST_ITEMS;
  return rest > 0 ? [...items.slice(0, MOST_ITEMS), `and ${counted(rest, 'more', 'more')}, in ${file}`] : items;
}

function nextSteps({ file, samples, fields, questions, builds, next }: InitAnswer, style: Style): string {
  const marks = [...(fields.length > 0 ? ['REVIEW'] : []), ...(questions.length > 0 ? ['SETTLE'] : [])];
  const steps = samples
    ? [
        `Check each ${list(marks)} comment in ${file}, then delete it.`,
        `Call your real code from ${list(builds)}. Until then, the verdict is only about these starters.`,
      ]
    : ['For a migration of your own, give init two samples of one situation: the old payload and the new.'];
  const lines = steps.map((step, i) => style.wrap(step, '     ', `  ${i + 2}. `));
  return [style.bold('Next'), `  1. npx ${safe(next)}`, ...lines].join('\n');
}

export function initText(answer: InitAnswer, style: Style, dryRun: boolean = false): string {
  const { file, samples, fields, questions, written, replaced } = answer;
  const drafted = fields.map((field) => {
    return `${field.old}${field.old === field.new ? '' : ` → ${field.new}`}: ${field.change}`;
  });
  const open = questions.map(({ message }) => message);
  const backups = dryRun ? 'That needs --yes, and keeps a .bak of' : 'Kept a .bak of';
  return page(
    bullets(style, samples ? 'Drafted from the values, for you to review' : 'An example migration', cut(drafted, file)),
    bullets(style, 'Left for you to settle, and untested until then', cut(open, file)),
    bullets(style, dryRun ? 'Would write' : 'Wrote', written) ?? 'Every file is already as it would be written.',
    replaced.length > 0 && style.wrap(`${backups} ${list(replaced)}.`),
    !dryRun && nextSteps(answer, style),
  );
}
