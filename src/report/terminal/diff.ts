import type { DiffAnswer, DiffSide, DiffVerdict, Witness } from '../../diff/answer.js';
import { stringify } from '../../json/stringify.js';
import { counted, list, shorten } from '../../problems/words.js';
import { type Style, safe } from './style.js';

const MOST_WITNESSES = 30;
const LONGEST_PAYLOAD = 400;

const VERDICTS: Readonly<Record<DiffVerdict, [words: string, colour: 'green' | 'yellow' | 'red']>> = {
  identical: ['identical', 'green'],
  'no-break-found': ['no break found', 'green'],
  'breaks-on-undeclared-keys': ['breaks only on undeclared keys', 'yellow'],
  breaks: ['breaks', 'red'],
};

function witnessLines(witnesses: Witness[], style: Style): string[] {
  const lines = witnesses.slice(0, MOST_WITNESSES).flatMap(({ reason, payload }, at, shown) => {
    const text = stringify(payload);
    const next = shown[at + 1];
    // Neighbours that one payload proves share it.
    if (next && stringify(next.payload) === text) return [style.wrap(reason, '    ', '  - ')];
    const cut = text.length > LONGEST_PAYLOAD ? ' (--json has all of it)' : '';
    return [
      style.wrap(reason, '    ', '  - '),
      `    ${style.dim(`as in ${safe(shorten(text, LONGEST_PAYLOAD))}${cut}`)}`,
    ];
  });
  const rest = witnesses.length - MOST_WITNESSES;
  return rest > 0 ? [...lines, `  and ${counted(rest, 'more break')}, which --json lists`] : lines;
}

function sideLines(title: string, writer: string, side: DiffSide, style: Style): string[] {
  const [words, colour] = VERDICTS[side.verdict];
  const [outright, undeclared] = [false, true].map((flag) => side.witnesses.filter((w) => w.undeclared === flag));
  const lines = [
    style.fold(`${style.bold(`${title}:`)} ${style[colour](words)}`, '  ', ''),
    ...witnessLines(outright ?? [], style),
  ];
  if (undeclared?.length) {
    lines.push(style.wrap(`With a key that the ${writer} schema allows but never names:`, '  '));
    lines.push(...witnessLines(undeclared, style));
  }
  if (side.undecided) {
    const doubt = `A break could be neither shown nor ruled out at ${list(side.undecided)}. Compare by eye there.`;
    lines.push(style.yellow(style.wrap(doubt, '  ')));
  }
  return lines;
}

export function diffText({ ok, oldReadsNew, newReadsOld }: DiffAnswer, style: Style): string {
  const blocks = [
    sideLines('Old reader, new payload', 'new', oldReadsNew, style).join('\n'),
    sideLines('New reader, old payload', 'old', newReadsOld, style).join('\n'),
  ];
  if (ok && oldReadsNew.witnesses.length + newReadsOld.witnesses.length > 0) {
    blocks.push(style.wrap('Breaks on undeclared keys fail only with --strict.'));
  }
  if (ok) blocks.push(style.wrap('This compares structure only. "fourcell run" tests what consumers read.'));
  return `${blocks.join('\n\n')}\n`;
}
