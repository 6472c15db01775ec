// The outline of `impact`'s answer: which changes the code reads, the findings, and what could not be judged.

import { createTwoFilesPatch } from 'diff';
import { parsePath } from '../../../base/json/path.js';
import { formatCodeList, formatCount, formatNumber } from '../../../base/problems/words.js';
import { type CheckAnswer, describeHowToAccept } from '../../../commands/check/answer.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { Change, ChangeWitness, ImpactAnswer } from '../../../commands/impact/answer.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import {
  type Block,
  type Card,
  code,
  type Exhibit,
  type Span,
  type Status,
  span,
  type TestSuite,
  text,
} from './blocks.js';
import { pairDifferingCalls } from './call-pairs.js';
import { chooseFindingTone, MAX_COLUMNS } from './grid.js';
import type { SourceOutline } from './source.js';
import { makeFindingCard, makeFindingCase, makeSkip } from './source.js';

const KIND_WORDS: Readonly<Record<Change['kind'], string>> = {
  removed: 'removed',
  added: 'added',
  retyped: 'another type',
  values: 'other members',
  optional: 'now optional',
  scaled: 'another unit',
  differs: 'another value',
};

/** What `check` shares with `impact`. */
type ImpactFindings = ImpactAnswer | CheckAnswer;

function describeChange({ kind, movedTo, detail }: Change): string {
  if (movedTo) return `moved to \`${movedTo}\``;
  if (kind === 'differs' && detail) return detail;
  return detail ? `${KIND_WORDS[kind]}: ${detail}` : KIND_WORDS[kind];
}

function listPaths(items: readonly { path: string }[]): string {
  const paths = items.map(({ path }) => path);
  return formatCodeList(paths, 12);
}

/** The two readings of a witness. Texts of several lines are shown as the lines that differ. */
function showReadings({ expected, actual }: ChangeWitness): Exhibit[] {
  if (typeof expected === 'string' && typeof actual === 'string' && `${expected}${actual}`.includes('\n')) {
    const options = { context: 2, maxEditLength: 2000 };
    const patch = createTwoFilesPatch('before', 'after', `${expected}\n`, `${actual}\n`, '', '', options);
    const hunks = patch?.slice(patch.indexOf('@@')).trimEnd();
    if (hunks !== undefined) return [{ label: 'Read before (-) and after (+)', text: hunks, language: 'diff' }];
  }
  return [
    ...(expected === undefined ? [] : [{ label: 'Read before', json: expected, other: actual }]),
    ...(actual === undefined ? [] : [{ label: 'Read after', json: actual, other: expected }]),
  ];
}

function findWitness(
  { changes }: ImpactFindings,
  { id }: Finding,
): { change: Change; witness: ChangeWitness } | undefined {
  for (const change of changes) {
    const witness = change.witnesses?.find(({ finding }) => finding === id);
    if (witness) return { change, witness };
  }
  return undefined;
}

const ACCEPT_LABEL = 'If this is deliberate, pass its path to --accept, or add to a commit message';
const BLOCKS_NOTHING = 'By itself it fails no condition: its build is retired, or it counts as a blind spot.';

/** A finding with its witness, both readings, and the lines that would declare the change. */
function makeCard(finding: Finding, impact: ImpactFindings, gate: GateAnswer | undefined): Card {
  const { trailer } = finding;
  const hint = trailer ? finding.hint.replace(describeHowToAccept(trailer), '') : finding.hint;
  const cells = finding.line === null ? [] : finding.cells;
  const card = makeFindingCard({ ...finding, hint, count: 0, cells }, 'change');
  card.tone = chooseFindingTone(finding, gate);
  if (trailer) card.exhibits = [{ label: ACCEPT_LABEL, text: trailer, language: 'text' }];
  if (card.tone === 'warn') card.lines?.push(span('detail', BLOCKS_NOTHING));
  const found = findWitness(impact, finding);
  if (!found) return card;
  const { payload, expected, actual, message } = found.witness;
  const { declaration, path, movedTo } = found.change;
  const paths = [path, movedTo ?? path].map((written) => parsePath(written)).filter((parsed) => parsed !== undefined);
  const readings = { outcome: actual === undefined ? 'rejected' : 'wrong', expected, actual, message } as const;
  const exhibits = showReadings(found.witness);
  const isLineDiff = exhibits.some((exhibit) => 'text' in exhibit);
  return {
    ...card,
    payloads: [{ label: 'A payload that shows it', json: payload, paths }],
    readings: isLineDiff ? undefined : readings,
    terminalPayloads: pairDifferingCalls(readings).length > 0 || isLineDiff ? [] : exhibits,
    exhibits: [
      ...(isLineDiff ? exhibits : []),
      ...(declaration
        ? [{ label: 'To declare it, add under fields', text: declaration, language: 'yaml' } as const]
        : []),
      ...(card.exhibits ?? []),
    ],
  };
}

/** What one build makes of one change. */
function describeChangeStatus(
  change: Change,
  build: string,
  { command, cells, undecided }: ImpactFindings,
): Status & { to?: string | undefined } {
  if (!change.readBy.includes(build)) return { as: 'none', text: 'not read' };
  const witness = change.witnesses?.find((one) => one.build === build);
  if (witness) {
    return witness.waived
      ? { as: 'warn', text: command === 'check' ? 'misread, allowed' : 'waived' }
      : { as: 'bad', text: 'misread', to: witness.finding };
  }
  const claim = cells.find((cell) => cell.build === build && cell.version === change.to)?.claim;
  if (claim === 'cutover' || claim === 'reject') return { as: 'none', text: 'not judged' };
  const isUncompared = undecided.some((one) => one.build === build && one.path.startsWith(change.path));
  return { as: 'good', text: change.field !== null ? 'declared' : isUncompared ? 'copes with the shape' : 'copes' };
}

/** The builds against the changes that any of them reads, the misread first. Too many builds share one column. */
function makeChangeTable(impact: ImpactFindings, read: readonly Change[]): Block {
  const builds = [...new Set([...impact.reads.map(({ build }) => build), ...read.flatMap(({ readBy }) => readBy)])];
  const isOneWay = read.every(({ from, to }) => from === read[0]?.from && to === read[0]?.to);
  const isWide = builds.length > MAX_COLUMNS;
  const listReaders = (change: Change): Span[] =>
    change.readBy.map((build) => {
      const status = describeChangeStatus(change, build, impact);
      return { ...status, text: `${build}: ${status.text}` };
    });
  const items = read
    .toSorted((a, b) => Number(a.ok) - Number(b.ok) || Number(!a.waived) - Number(!b.waived))
    .map((change) => [
      code(change.path),
      `${isOneWay ? '' : `${change.from} to ${change.to}: `}${describeChange(change)}`,
      ...(isWide ? [listReaders(change)] : builds.map((build) => describeChangeStatus(change, build, impact))),
    ]);
  const head = ['Path', 'Change', ...(isWide ? ['Read by'] : builds)];
  return { kind: 'table', title: 'Changes that the code reads', noun: 'change', max: 30, head, items };
}

function describeVerdict({ verdict, pairs, changes, findings, undecided, cells }: ImpactFindings): string {
  const failing = changes.filter(({ ok }) => !ok).length;
  const waived = changes.filter((change) => change.waived).length;
  const withWaived = waived > 0 ? `, with ${formatCount(waived, 'change')} waived` : '';
  if (verdict === 'breaks') return `${formatCount(failing, 'change breaks', 'changes break')} the code${withWaived}.`;
  if (verdict === 'undecided')
    return `Undecided: ${formatCount(findings.length, 'finding stands', 'findings stand')} in the way of a pass.`;
  const crossCells = cells.filter(({ build, version }) => !build.endsWith(`@${version}`));
  if (crossCells.every(({ claim }) => claim === 'cutover' || claim === 'reject'))
    return 'No build claims to read another version, so no change was judged.';
  if (pairs > 0) return `No change breaks the code in ${formatCount(pairs, 'pair')} of payloads${withWaived}.`;
  const uncompared = undecided.length > 0 ? ` The values at ${listPaths(undecided)} were not compared.` : '';
  return `Only the shape was judged, and no change of it breaks the code${withWaived}.${uncompared}`;
}

/** A test case for each finding, and one for each change that is `read` without harm. */
function makeImpactSuite(impact: ImpactFindings, read: readonly Change[]): TestSuite {
  const cases = impact.findings.map((finding) => {
    const subject = findWitness(impact, finding)?.change.path ?? impact.name;
    return makeFindingCase(`impact: ${subject}`, finding, 'change');
  });
  for (const { from, to, kind, path, waived, witness } of read.filter((change) => change.ok)) {
    const result = waived ? makeSkip(`waived: ${witness?.problem.message}`) : undefined;
    cases.push({ name: `impact: ${from} to ${to}: ${path} ${kind}`, result });
  }
  if (impact.ok) cases.push({ name: 'impact: no change is misread' });
  return { name: 'impact', cases };
}

/** `Your code reads 3 of the 5 paths that changed`. */
function countReadChanges(changes: readonly Change[], read: readonly Change[]): string {
  if (changes.length === 0) return 'No change was found';
  const countPaths = (some: readonly Change[]): number => new Set(some.map(({ path }) => path)).size;
  const share = read.length === 0 ? 'none' : formatNumber(countPaths(read));
  return `Your code reads ${share} of the ${formatCount(countPaths(changes), 'path')} that changed`;
}

export function outlineImpact(impact: ImpactFindings, gate: GateAnswer | undefined): SourceOutline {
  const { changes, reads, findings, risks } = impact;
  const read = changes.filter(({ readBy }) => readBy.length > 0);
  const unread = changes.filter(({ readBy }) => readBy.length === 0);
  const lead = countReadChanges(changes, read);
  const cards: Block = {
    kind: 'cards',
    title: 'Findings',
    hideTitleInTerminal: true,
    titleInGate: 'From the changes between the versions',
    noun: 'finding',
    items: findings.map((finding) => makeCard(finding, impact, gate)),
  };
  const isSearchWhole = !risks.some((risk) => risk.code === 'not-judged' || risk.code === 'search-cut-short');
  const blocks: Block[] = [
    makeChangeTable(impact, read),
    text(reads.length > 0 && span('detail', `It reads ${listPaths(reads)}.`)),
    {
      kind: 'table',
      head: ['Path', 'Change'],
      items: unread.map((change) => [code(change.path), describeChange(change)]),
      foldLabel: `${formatCount(unread.length, 'change')} ${isSearchWhole ? 'that nothing reads' : 'more'}`,
    },
  ];
  const about =
    'Every difference between the versions, declared or not, against the paths that each build was seen to read. A build copes if its reading stays right. A declared change is one that the project describes, and that the fixtures test.';
  return {
    title: lead,
    sentence: describeVerdict(impact),
    heading: impact.verdict === 'undecided' ? { as: 'bad', text: 'Undecided' } : undefined,
    noun: 'change',
    sections: [
      {
        id: 'impact',
        title: 'What changed, and who reads it',
        hideTitleInTerminal: true,
        about,
        blocks: [text(`${lead}.`), ...blocks, cards],
        terminalBlocks: [...blocks, cards],
      },
    ],
    suites: () => [makeImpactSuite(impact, read)],
  };
}
