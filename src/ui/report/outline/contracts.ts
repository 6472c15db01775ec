// The outlines of `diff` and `verify`, which check schemas and payloads and run no build. In `diff`, a witness is a
// payload that proves a break, and a part is one request, response or tool schema of a document.

import { groupBy, sumBy } from '../../../base/collections.js';
import { stringify } from '../../../base/json/text.js';
import { formatCount, formatList, formatNumber, shorten } from '../../../base/problems/words.js';
import type { ContractProblem, VerifyAnswer } from '../../../commands/verify/tally.js';
import { type DiffAnswer, type DiffPart, sidePasses, type Witness } from '../../../schema/diff/answer.js';
import {
  type Block,
  type Card,
  code,
  type Outline,
  type Section,
  span,
  type TestCase,
  type TestSuite,
  type Tone,
  text,
  toneForResult,
} from './blocks.js';
import { makeProducerSection } from './run.js';
import { makeFailure } from './source.js';

const MAX_PAYLOAD_CHARACTERS = 400;
/** How many parts are shown with their witnesses. */
const MAX_PARTS = 30;
/** How many breaks the terminal shows for one comparison, and a test case quotes. */
const MAX_BREAKS = 30;

const VERDICTS: Readonly<Record<DiffPart['verdict'], [words: string, tone: Tone]>> = {
  identical: ['identical', 'good'],
  'no-break-found': ['no break found', 'good'],
  'breaks-on-undeclared-keys': ['breaks only on undeclared keys', 'warn'],
  breaks: ['breaks', 'bad'],
  removed: ['removed', 'bad'],
  added: ['added', 'good'],
};

/** An undecided path fails the command, so it is named before any verdict that would pass. */
function describeVerdict({ verdict, undecided }: Pick<DiffPart, 'verdict' | 'undecided'>): [words: string, tone: Tone] {
  return undecided && verdict !== 'breaks' ? ['undecided', 'bad'] : VERDICTS[verdict];
}

const describePart = (part: DiffPart): string => `${part.name}: ${describeVerdict(part)[0]}`;

const describeBreak = ({ reason, reversed }: Witness): string =>
  reversed ? `${reason} (for new callers of the old service)` : reason;

function quoteProof({ payload }: Witness): string {
  const whole = stringify(payload);
  return `as in ${shorten(whole, MAX_PAYLOAD_CHARACTERS)}${whole.length > MAX_PAYLOAD_CHARACTERS ? ' (--json has all of it)' : ''}`;
}

function listBreaks(witnesses: Witness[], lead: string): Block {
  const payloads = witnesses.map(({ payload }) => stringify(payload));
  const items = witnesses.map((witness, at) => {
    // If the next break has the same payload, it is quoted only there, unless the terminal will not show that break.
    if (payloads[at] === payloads[at + 1] && at + 1 !== MAX_BREAKS) return describeBreak(witness);
    return [describeBreak(witness), code(quoteProof(witness))];
  });
  return { kind: 'list', lead, noun: 'break', max: MAX_BREAKS, items };
}

function makeComparisonSection(
  title: string,
  writer: string,
  { verdict, witnesses, undecided }: Omit<DiffPart, 'name' | 'ok'>,
): Section {
  const [words, tone] = describeVerdict({ verdict, undecided });
  const outright = witnesses.filter((witness) => !witness.undeclared);
  const undeclared = witnesses.filter((witness) => witness.undeclared);
  const undecidedNote =
    undecided && `A break could be neither shown nor ruled out at ${formatList(undecided)}. Compare by eye there.`;
  const lead = `With a key that the ${writer} schema allows but never names:`;
  const blocks = [
    listBreaks(outright, ''),
    listBreaks(undeclared, lead),
    text(undecidedNote && span('warn', undecidedNote)),
  ];
  return { title: `${title}: ${words}`, tone, blocks };
}

/** A section's title is not escaped, so the part's name, which is the user's text, goes into a line instead. */
function makePartSection(part: DiffPart): Section {
  const { title = '', tone = 'none', blocks } = makeComparisonSection(part.name, "writer's", part);
  return { blocks: [text(span(tone, title)), ...blocks] };
}

function makeListSection(title: string, items: Extract<Block, { kind: 'list' }>['items']): Section {
  return { title, blocks: [{ kind: 'list', noun: 'part', items }] };
}

/** What fails comes first, and then what a reviewer should know of though it fails nothing. */
function makePartSections(parts: DiffPart[]): Section[] {
  const listNames = (verdict: DiffPart['verdict']) =>
    parts.filter((part) => part.verdict === verdict).map(({ name }) => code(name));
  const withEvidence = parts
    .filter(({ witnesses, undecided }) => witnesses.length > 0 || undecided)
    .sort((a, b) => Number(a.ok) - Number(b.ok));
  const dropped = parts.flatMap(({ name, dropped }) => (dropped ? [[code(name), formatList(dropped, 'and', 10)]] : []));
  const xml = parts.flatMap(({ name, notCompared }) => (notCompared ? [[code(name), formatList(notCompared)]] : []));
  const described = parts.flatMap(({ name, description }) =>
    description ? [[code(name), `was: ${description.old ?? '(none)'}`, `now: ${description.new ?? '(none)'}`]] : [],
  );
  return [
    makeListSection('Removed', listNames('removed')),
    ...withEvidence.slice(0, MAX_PARTS).map(makePartSection),
    makeListSection(
      'More parts, whose witnesses are in the JSON answer',
      withEvidence.slice(MAX_PARTS).map((part) => span(describeVerdict(part)[1], describePart(part))),
    ),
    makeListSection('XML bodies that changed and were not compared', xml),
    makeListSection('Keys that old callers may send, and that are no longer named', dropped),
    makeListSection('Changed descriptions, which a model reads', described),
    makeListSection('Added', listNames('added')),
  ];
}

function summariseParts(parts: DiffPart[]): string {
  const all = formatCount(parts.length, 'part');
  const failing = parts.filter(({ ok }) => !ok);
  if (failing.length === 0) return `No break found in ${all}.`;
  const undecided = failing.filter((part) => describeVerdict(part)[0] === 'undecided').length;
  const broken = failing.length - undecided;
  const areUndecided = `${undecided === 1 ? 'is' : 'are'} undecided`;
  if (broken === 0) return `${formatNumber(undecided)} of ${all} ${areUndecided}.`;
  const more = undecided > 0 ? `, and ${formatNumber(undecided)} ${areUndecided}` : '';
  return `${formatNumber(broken)} of ${all} ${broken === 1 ? 'breaks' : 'break'}${more}.`;
}

function makePartCase({ name, verdict, ok, witnesses, undecided }: DiffPart): TestCase {
  if (ok) return { name };
  const lines = witnesses.slice(0, MAX_BREAKS).flatMap((witness) => [describeBreak(witness), quoteProof(witness)]);
  return { name, result: makeFailure(verdict, lines[0] ?? describeVerdict({ verdict, undecided })[0], lines.slice(1)) };
}

/** A test case for each part of two documents, or for each direction of two schemas. */
function makeDiffSuite({ ok, oldReadsNew, newReadsOld, parts }: DiffAnswer): TestSuite {
  if (parts) return { name: 'diff', cases: parts.map(makePartCase) };
  const sides = Object.entries({ 'old reader, new payload': oldReadsNew, 'new reader, old payload': newReadsOld });
  // If the command failed with nothing broken outright or undecided, then --strict failed it on undeclared keys.
  const strict = !ok && sides.every(([, side]) => sidePasses(side, {}));
  const cases = sides.map(([name, side]) => makePartCase({ name, ...side, ok: sidePasses(side, { strict }) }));
  return { name: 'diff', cases };
}

/** The outline of `diff`, for two schemas or each part of two documents: each break, with a payload as proof. */
export function outlineDiff(answer: DiffAnswer): Outline {
  const { ok, oldReadsNew, newReadsOld, parts, written } = answer;
  const suites = (): TestSuite[] => [makeDiffSuite(answer)];
  const hasIgnoredBreaks = ok && oldReadsNew.witnesses.length + newReadsOld.witnesses.length > 0;
  const notes = [
    ...(hasIgnoredBreaks ? ['Breaks on undeclared keys fail only with --strict.'] : []),
    ...(ok ? ['This compares structure only. "fourcell run" tests what consumers read.'] : []),
  ];
  if (parts) {
    const verdict = { tone: toneForResult(ok), sentence: summariseParts(parts), notes };
    const failures = parts.filter((part) => !part.ok).map(describePart);
    return { name: 'Two documents compared', failures, sections: makePartSections(parts), suites, written, verdict };
  }
  const sections = [
    makeComparisonSection('Old reader, new payload', 'new', oldReadsNew),
    makeComparisonSection('New reader, old payload', 'old', newReadsOld),
  ];
  const findings = [oldReadsNew, newReadsOld].flatMap(({ witnesses, undecided = [] }) => [
    ...witnesses.map(describeBreak),
    ...undecided.map((path) => `${path}: undecided`),
  ]);
  return {
    name: 'Two schemas compared',
    failures: ok ? [] : findings,
    sections: [...sections, { blocks: [text(...notes)] }],
    suites,
    written,
  };
}

const MAX_PROBLEMS_SHOWN = 20;

const describePlace = ({ source, line }: ContractProblem): string =>
  line === undefined ? `${source}` : `${source}:${line}`;

/** Each message once, with the places where it applies. */
function makeProblemSections({ problems, omitted }: VerifyAnswer): Section[] {
  const groups = groupBy(problems, ({ tool, code, message }) =>
    tool === undefined || code === 'unknown-tool' ? message : `${tool}: ${message}`,
  );
  const shown = [...groups].slice(0, MAX_PROBLEMS_SHOWN);
  const items = shown.map(([title, group]): Card => {
    const hint = group.find((problem) => problem.hint)?.hint;
    const places = span('detail', formatList([...new Set(group.map(describePlace))], 'and', 3));
    return { tone: 'bad', title, lines: hint ? [places, hint] : [places] };
  });
  const rest = problems.length + omitted - sumBy(shown, ([, group]) => group.length);
  const more = text(rest > 0 && `${formatCount(rest, 'more problem')}: see --out.`);
  return [{ blocks: [{ kind: 'cards', items }] }, { blocks: [more] }];
}

function summariseVerification({ ok, mode, against, checked, failed }: VerifyAnswer): string {
  const all = formatCount(checked, mode === 'tools' ? 'call' : 'payload');
  const contract = mode === 'producers' ? `what ${against} declares` : against;
  if (ok) return `${all} ${checked === 1 ? 'fits' : 'fit'} ${contract}.`;
  if (failed > 0) return `${formatNumber(failed)} of ${all} ${failed === 1 ? 'does' : 'do'} not fit ${contract}.`;
  return checked === 0 ? 'Nothing was checked.' : `Not all of the input could be checked against ${contract}.`;
}

/** The outline of `verify`: each kind of problem with the places where it was found, and the producers. */
export function outlineVerify(answer: VerifyAnswer): Outline {
  const { ok, against, producers = [], written } = answer;
  const sections = [...makeProblemSections(answer), makeProducerSection(producers)];
  return {
    name: against,
    sections,
    written,
    verdict: { tone: toneForResult(ok), sentence: summariseVerification(answer) },
  };
}
