import type { DiffAnswer, DiffSide, DiffVerdict, Witness } from '../../diff/answer.js';
import { stringify } from '../../json/stringify.js';
import { list, shorten } from '../../problems/words.js';
import { type Block, code, type Outline, type Section, span, type Tone, text } from './blocks.js';

const LONGEST_PAYLOAD = 400;

const VERDICTS: Readonly<Record<DiffVerdict, [words: string, tone: Tone]>> = {
  identical: ['identical', 'good'],
  'no-break-found': ['no break found', 'good'],
  'breaks-on-undeclared-keys': ['breaks only on undeclared keys', 'warn'],
  breaks: ['breaks', 'bad'],
};

function witnessList(witnesses: Witness[], lead: string): Block {
  const [most, payloads] = [30, witnesses.map(({ payload }) => stringify(payload))];
  const items = witnesses.map(({ reason }, at) => {
    const payload = payloads[at] as string;
    const cut = payload.length > LONGEST_PAYLOAD ? ' (--json has all of it)' : '';
    // Neighbours that one payload proves share it, unless the terminal stops between them.
    if (payload === payloads[at + 1] && at + 1 !== most) return reason;
    return [reason, code(`as in ${shorten(payload, LONGEST_PAYLOAD)}${cut}`)];
  });
  return { kind: 'list', lead, noun: 'break', most, items };
}

function sideSection(title: string, writer: string, { verdict, witnesses, undecided }: DiffSide): Section {
  const [words, tone] = VERDICTS[verdict];
  const [outright = [], undeclared = []] = [false, true].map((flag) => witnesses.filter((w) => w.undeclared === flag));
  const doubt =
    undecided && `A break could be neither shown nor ruled out at ${list(undecided)}. Compare by eye there.`;
  const lead = `With a key that the ${writer} schema allows but never names:`;
  const blocks = [witnessList(outright, ''), witnessList(undeclared, lead), text(doubt && span('warn', doubt))];
  return { title: `${title}: ${words}`, tone, blocks };
}

export function diffOutline({ ok, oldReadsNew, newReadsOld }: DiffAnswer): Outline {
  const lenient = ok && oldReadsNew.witnesses.length + newReadsOld.witnesses.length > 0;
  const notes = text(
    lenient && 'Breaks on undeclared keys fail only with --strict.',
    ok && 'This compares structure only. "fourcell run" tests what consumers read.',
  );
  const sections = [
    sideSection('Old reader, new payload', 'new', oldReadsNew),
    sideSection('New reader, old payload', 'old', newReadsOld),
  ];
  return { name: 'Two schemas compared', sections: [...sections, { blocks: [notes] }] };
}
