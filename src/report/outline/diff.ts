import type { DiffAnswer, DiffPart, Witness } from '../../diff/answer.js';
import { stringify } from '../../json/stringify.js';
import { counted, digits, list, shorten } from '../../problems/words.js';
import { type Block, code, type Outline, type Section, span, type Tone, text, toneOf } from './blocks.js';

const LONGEST_PAYLOAD = 400;
/** How many parts are shown with their witnesses. */
const MOST_PARTS = 30;

const VERDICTS: Readonly<Record<DiffPart['verdict'], [words: string, tone: Tone]>> = {
  identical: ['identical', 'good'],
  'no-break-found': ['no break found', 'good'],
  'breaks-on-undeclared-keys': ['breaks only on undeclared keys', 'warn'],
  breaks: ['breaks', 'bad'],
  removed: ['removed', 'bad'],
  added: ['added', 'good'],
};

type PartVerdict = Pick<DiffPart, 'verdict' | 'undecided'>;

/** An undecided path fails the command, so it is named before any verdict that would pass. */
export function describeVerdict({ verdict, undecided }: PartVerdict): [words: string, tone: Tone] {
  return undecided && verdict !== 'breaks' ? ['undecided', 'bad'] : VERDICTS[verdict];
}

export const objectionOf = ({ reason, reversed }: Witness): string =>
  reversed ? `${reason} (for new callers of the old service)` : reason;

export function proofOf({ payload }: Witness): string {
  const whole = stringify(payload);
  return `as in ${shorten(whole, LONGEST_PAYLOAD)}${whole.length > LONGEST_PAYLOAD ? ' (--json has all of it)' : ''}`;
}

function witnessList(witnesses: Witness[], lead: string): Block {
  const [most, payloads] = [30, witnesses.map(({ payload }) => stringify(payload))];
  const items = witnesses.map((witness, at) => {
    // Neighbours that one payload proves share it, unless the terminal stops between them.
    if (payloads[at] === payloads[at + 1] && at + 1 !== most) return objectionOf(witness);
    return [objectionOf(witness), code(proofOf(witness))];
  });
  return { kind: 'list', lead, noun: 'break', most, items };
}

function sideSection(title: string, writer: string, side: Omit<DiffPart, 'name' | 'ok'>): Section {
  const { witnesses, undecided } = side;
  const [words, tone] = describeVerdict(side);
  const [outright = [], undeclared = []] = [false, true].map((flag) => witnesses.filter((w) => w.undeclared === flag));
  const doubt =
    undecided && `A break could be neither shown nor ruled out at ${list(undecided)}. Compare by eye there.`;
  const lead = `With a key that the ${writer} schema allows but never names:`;
  const blocks = [witnessList(outright, ''), witnessList(undeclared, lead), text(doubt && span('warn', doubt))];
  return { title: `${title}: ${words}`, tone, blocks };
}

/** A section's title is Fourcell's own text, so a part's name goes into a line. */
function partSection(part: DiffPart): Section {
  const { title = '', tone = 'none', blocks } = sideSection(part.name, "writer's", part);
  return { blocks: [text(span(tone, title)), ...blocks] };
}

function listSection(title: string, items: Extract<Block, { kind: 'list' }>['items']): Section {
  return { title, blocks: [{ kind: 'list', noun: 'part', items }] };
}

/** What fails comes first, and then what a reviewer should know of though it fails nothing. */
function partSections(parts: DiffPart[]): Section[] {
  const named = (verdict: DiffPart['verdict']) =>
    parts.filter((part) => part.verdict === verdict).map(({ name }) => code(name));
  const argued = parts
    .filter(({ witnesses, undecided }) => witnesses.length > 0 || undecided)
    .sort((a, b) => Number(a.ok) - Number(b.ok));
  const dropped = parts.flatMap(({ name, dropped }) => (dropped ? [[code(name), list(dropped, 'and', 10)]] : []));
  const xml = parts.flatMap(({ name, notCompared }) => (notCompared ? [[code(name), list(notCompared)]] : []));
  const described = parts.flatMap(({ name, description }) =>
    description ? [[code(name), `was: ${description.old ?? '(none)'}`, `now: ${description.new ?? '(none)'}`]] : [],
  );
  return [
    listSection('Removed', named('removed')),
    ...argued.slice(0, MOST_PARTS).map(partSection),
    listSection(
      'More parts, whose witnesses are in the JSON answer',
      argued
        .slice(MOST_PARTS)
        .map((part) => span(describeVerdict(part)[1], `${part.name}: ${describeVerdict(part)[0]}`)),
    ),
    listSection('XML bodies that changed and were not compared', xml),
    listSection('Keys that old callers may send, and that are no longer named', dropped),
    listSection('Changed descriptions, which a model reads', described),
    listSection('Added', named('added')),
  ];
}

function sentenceOf(parts: DiffPart[]): string {
  const all = counted(parts.length, 'part');
  const failing = parts.filter(({ ok }) => !ok);
  if (failing.length === 0) return `No break found in ${all}.`;
  const undecided = failing.filter((part) => describeVerdict(part)[0] === 'undecided').length;
  const broken = failing.length - undecided;
  const areUndecided = `${undecided === 1 ? 'is' : 'are'} undecided`;
  if (broken === 0) return `${digits(undecided)} of ${all} ${areUndecided}.`;
  const more = undecided > 0 ? `, and ${digits(undecided)} ${areUndecided}` : '';
  return `${digits(broken)} of ${all} ${broken === 1 ? 'breaks' : 'break'}${more}.`;
}

export function diffOutline({ ok, oldReadsNew, newReadsOld, parts, written }: DiffAnswer): Outline {
  const lenient = ok && oldReadsNew.witnesses.length + newReadsOld.witnesses.length > 0;
  const notes = [
    ...(lenient ? ['Breaks on undeclared keys fail only with --strict.'] : []),
    ...(ok ? ['This compares structure only. "fourcell run" tests what consumers read.'] : []),
  ];
  if (parts) {
    const verdict = { tone: toneOf(ok), sentence: sentenceOf(parts), notes };
    return { name: 'Two documents compared', sections: partSections(parts), written, verdict };
  }
  const sections = [
    sideSection('Old reader, new payload', 'new', oldReadsNew),
    sideSection('New reader, old payload', 'old', newReadsOld),
  ];
  return { name: 'Two schemas compared', sections: [...sections, { blocks: [text(...notes)] }], written };
}
