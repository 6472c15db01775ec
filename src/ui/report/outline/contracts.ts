// The outlines of `diff` and `verify`, which check schemas and payloads and run no build. In `diff`, a witness is a
// payload that proves a break, and a part is one request, response or tool schema of a document.

import { groupBy, sumBy } from '../../../base/collections.js';
import { stringify } from '../../../base/json/text.js';
import { formatCount, formatList, formatNumber, shorten } from '../../../base/problems/words.js';
import type { ContractProblem, VerifiedCase, VerifyAnswer } from '../../../commands/verify/tally.js';
import { type DiffAnswer, type DiffPart, sidePasses, type Witness } from '../../../schema/diff/answer.js';
import type { Block, Card, Entry, Outline, Section, Status, TestCase, TestSuite } from './blocks.js';
import { code, list, span, text, toneForResult } from './blocks.js';
import { makeFailure } from './cards.js';
import { makeProducerSection } from './run.js';

const MOST_PAYLOAD_CHARACTERS = 400;
/** How many parts are shown with their witnesses. */
const MOST_PARTS = 30;
/** How many breaks the terminal shows for one comparison, and a test case quotes. */
const MOST_BREAKS = 30;

const VERDICTS: Readonly<Record<DiffPart['verdict'], Status>> = {
  identical: { text: 'identical', as: 'good' },
  'no-break-found': { text: 'no break found', as: 'good' },
  'breaks-on-undeclared-keys': { text: 'breaks only on undeclared keys', as: 'warn' },
  breaks: { text: 'breaks', as: 'bad' },
  removed: { text: 'removed', as: 'bad' },
  added: { text: 'added', as: 'good' },
};

/** An undecided path fails the command, so it is named before any verdict that would pass. */
const isUndecided = ({ verdict, undecided }: DiffPart): boolean => undecided !== undefined && verdict !== 'breaks';

/** The part's name and its verdict. */
function describePart(part: DiffPart): Status {
  const { text, as } = isUndecided(part) ? ({ text: 'undecided', as: 'bad' } as const) : VERDICTS[part.verdict];
  return { text: `${part.name}: ${text}`, as };
}

const describeBreak = ({ reason, reversed }: Witness): string =>
  reversed ? `${reason} (for new callers of the old service)` : reason;

function quoteProof({ payload }: Witness): string {
  const whole = stringify(payload);
  return `as in ${shorten(whole, MOST_PAYLOAD_CHARACTERS)}${whole.length > MOST_PAYLOAD_CHARACTERS ? ' (--json has all of it)' : ''}`;
}

function listBreaks(witnesses: Witness[]): Block {
  const payloads = witnesses.map(({ payload }) => stringify(payload));
  const items = witnesses.map((witness, at) => {
    // If the next break has the same payload, it is quoted only there, unless the terminal will not show that break.
    if (payloads[at] === payloads[at + 1] && at + 1 !== MOST_BREAKS) return describeBreak(witness);
    return [describeBreak(witness), code(quoteProof(witness))];
  });
  return list(items, { noun: 'break', most: MOST_BREAKS });
}

/** A part of two documents, or one direction of two schemas, with its breaks. */
function makePartCard(part: DiffPart): Card {
  const { witnesses, undecided } = part;
  const undeclared = witnesses.filter((witness) => witness.undeclared);
  const undecidedNote =
    undecided && `A break could be neither shown nor ruled out at ${formatList(undecided)}. Compare by eye there.`;
  const blocks = [
    listBreaks(witnesses.filter((witness) => !witness.undeclared)),
    text(undeclared.length > 0 && "With a key that the writer's schema allows but never names:"),
    listBreaks(undeclared),
    text(undecidedNote && span('warn', undecidedNote)),
  ];
  const { text: title, as: tone } = describePart(part);
  return { tone, title, blocks };
}

/** What fails comes first, and then what a reviewer should know of though it fails nothing. */
function makePartSections(parts: DiffPart[]): Section[] {
  const makeSection = (title: string, items: Entry[]): Section => ({ title, blocks: [list(items, { noun: 'part' })] });
  const listNames = (verdict: DiffPart['verdict']): Entry[] =>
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
    makeSection('Removed', listNames('removed')),
    { blocks: [{ kind: 'cards', noun: 'part', items: withEvidence.slice(0, MOST_PARTS).map(makePartCard) }] },
    makeSection('More parts, whose witnesses are in the JSON answer', withEvidence.slice(MOST_PARTS).map(describePart)),
    makeSection('XML bodies that changed and were not compared', xml),
    makeSection('Keys that old callers may send, and that are no longer named', dropped),
    makeSection('Changed descriptions, which a model reads', described),
    makeSection('Added', listNames('added')),
  ];
}

function summariseParts(parts: DiffPart[]): string {
  const all = formatCount(parts.length, 'part');
  const failing = parts.filter(({ ok }) => !ok);
  if (failing.length === 0) return `No break found in ${all}.`;
  const undecided = failing.filter(isUndecided).length;
  const broken = failing.length - undecided;
  const areUndecided = `${undecided === 1 ? 'is' : 'are'} undecided`;
  if (broken === 0) return `${formatNumber(undecided)} of ${all} ${areUndecided}.`;
  const more = undecided > 0 ? `, and ${formatNumber(undecided)} ${areUndecided}` : '';
  return `${formatNumber(broken)} of ${all} ${broken === 1 ? 'breaks' : 'break'}${more}.`;
}

function makePartCase(part: DiffPart): TestCase {
  const { name, ok, verdict, witnesses } = part;
  if (ok) return { name };
  const card = makePartCard(part);
  return { name, failure: { ...card, title: witnesses[0] ? describeBreak(witnesses[0]) : card.title, type: verdict } };
}

/** The two directions in which two schemas are compared, as parts. */
function listDirections({ ok, oldReadsNew, newReadsOld }: DiffAnswer): DiffPart[] {
  const sides = Object.entries({ 'old reader, new payload': oldReadsNew, 'new reader, old payload': newReadsOld });
  // If the command failed with nothing broken outright or undecided, then --strict failed it on undeclared keys.
  const strict = !ok && sides.every(([, side]) => sidePasses(side, {}));
  return sides.map(([name, side]) => ({ name, ...side, ok: sidePasses(side, { strict }) }));
}

/** Each break with a payload that proves it, for two schemas or for each part of two documents. */
export function outlineDiff(answer: DiffAnswer): Outline {
  const { ok, oldReadsNew, newReadsOld, written } = answer;
  const parts = answer.parts ?? listDirections(answer);
  const suites = (): TestSuite[] => [{ name: 'diff', cases: parts.map(makePartCase) }];
  const hasIgnoredBreaks = ok && oldReadsNew.witnesses.length + newReadsOld.witnesses.length > 0;
  const notes = [
    ...(hasIgnoredBreaks ? ['Breaks on undeclared keys fail only with --strict.'] : []),
    ...(ok ? ['This compares structure only. "fourcell run" tests what consumers read.'] : []),
  ];
  if (answer.parts) {
    const verdict = { tone: toneForResult(ok), sentence: summariseParts(parts), notes };
    const failures = parts.filter((part) => !part.ok).map((part) => describePart(part).text);
    return { name: 'Two documents compared', failures, sections: makePartSections(parts), suites, written, verdict };
  }
  const findings = parts.flatMap(({ witnesses, undecided = [] }) => [
    ...witnesses.map(describeBreak),
    ...undecided.map((path) => `${path}: undecided`),
  ]);
  const blocks: Block[] = [{ kind: 'cards', items: parts.map(makePartCard) }, text(...notes)];
  return { name: 'Two schemas compared', failures: ok ? [] : findings, sections: [{ blocks }], suites, written };
}

const MOST_PROBLEMS_SHOWN = 20;
const MOST_LINES_IN_A_CASE = 100;

const describePlace = ({ source, line }: Pick<ContractProblem, 'source' | 'line'>): string =>
  line === undefined ? `${source}` : `${source}:${line}`;

function makePayloadCase(verified: VerifiedCase): TestCase {
  const { tool, problems } = verified;
  const name = tool === undefined ? describePlace(verified) : `${describePlace(verified)} ${tool}`;
  const lines = problems.flatMap(({ message, hint }) => (hint === undefined ? [message] : [message, hint]));
  const [first] = problems;
  return { name, failure: first && makeFailure(first.code, first.message, lines.slice(1, MOST_LINES_IN_A_CASE)) };
}

/** A suite for each input, with a case for each payload or call. The answer of `verify` keeps only the problems. */
export function makeVerifySuites(verified: readonly VerifiedCase[]): TestSuite[] {
  const casesBySource = groupBy(verified, ({ source }) => source);
  return [...casesBySource].map(([name, cases]) => ({ name, cases: cases.map(makePayloadCase) }));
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
  const { ok, against, problems, omitted, producers = [], written } = answer;
  const problemsByTitle = groupBy(problems, ({ tool, code, message }) =>
    tool === undefined || code === 'unknown-tool' ? message : `${tool}: ${message}`,
  );
  const shown = [...problemsByTitle].slice(0, MOST_PROBLEMS_SHOWN);
  const items = shown.map(([title, group]): Card => {
    const places = formatList([...new Set(group.map(describePlace))], 'and', 3);
    return { tone: 'bad', title, blocks: [text(span('detail', places), group.find(({ hint }) => hint)?.hint)] };
  });
  const rest = problems.length + omitted - sumBy(shown, ([, group]) => group.length);
  const more = text(rest > 0 && `${formatCount(rest, 'more problem')}: see --out.`);
  return {
    name: against,
    failures: items.map(({ title }) => title),
    sections: [{ blocks: [{ kind: 'cards', items }, more] }, makeProducerSection(producers)],
    written,
    verdict: { tone: toneForResult(ok), sentence: summariseVerification(answer) },
  };
}
