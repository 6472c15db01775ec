// The outlines of `impact` and `check`: which changes the code reads, the findings, and what could not be judged.

import { createTwoFilesPatch } from 'diff';
import { groupBy } from '../../../base/collections.js';
import { parsePath } from '../../../base/json/path.js';
import { formatCount, formatList, formatNumber } from '../../../base/problems/words.js';
import { type CheckAnswer, describeHowToAccept, type ProducerSummary } from '../../../commands/check/answer.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import type { Change, ChangeWitness, ImpactAnswer } from '../../../commands/impact/answer.js';
import type { SampledCell } from '../../../engine/evidence/conclude.js';
import type { Finding } from '../../../engine/evidence/finding.js';
import { type Block, type Card, code, quote, type Span, type Status, span, type TestCase, text } from './blocks.js';
import { formatCellName, makeFindingCard, makeFindingCase, makeFindingSection, type SourceOutline } from './cards.js';
import { chooseFindingTone, MOST_COLUMNS } from './grid.js';
import { compareReadings } from './readings.js';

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

function formatPaths(paths: readonly string[]): string {
  const quoted = [...new Set(paths)].map((path) => `\`${path}\``);
  return formatList(quoted, 'and', 12);
}

/** The two readings of a witness. Texts of several lines are shown as the lines that differ. */
function quoteWitnessReadings({ expected, actual, message }: ChangeWitness): Block[] {
  if (typeof expected === 'string' && typeof actual === 'string' && `${expected}${actual}`.includes('\n')) {
    const options = { context: 2, maxEditLength: 2000 };
    const patch = createTwoFilesPatch('before', 'after', `${expected}\n`, `${actual}\n`, '', '', options);
    const hunks = patch?.slice(patch.indexOf('@@')).trimEnd();
    if (hunks) return [quote({ label: 'Read before (-) and after (+)', text: hunks, language: 'diff' })];
  }
  return compareReadings({ outcome: actual === undefined ? 'rejected' : 'wrong', expected, actual, message });
}

function findWitness({ changes }: ImpactFindings, { id }: Finding): { change?: Change; witness?: ChangeWitness } {
  for (const change of changes) {
    const witness = change.witnesses?.find(({ finding }) => finding === id);
    if (witness) return { change, witness };
  }
  return {};
}

function quoteWitness(witness: ChangeWitness, { path, movedTo = path }: Change): Block[] {
  const paths = [path, movedTo].map((written) => parsePath(written)).filter((parsed) => parsed !== undefined);
  const payload = quote({ label: 'A payload that shows it', json: witness.payload, paths });
  return [{ ...payload, only: 'pages' }, ...quoteWitnessReadings(witness)];
}

/** A finding with its witness, both readings, and the lines that would declare or accept the change. */
function makeCard(finding: Finding, impact: ImpactFindings, gate: GateAnswer | undefined): Card {
  const { trailer } = finding;
  const { change, witness } = findWitness(impact, finding);
  const hint = trailer ? finding.hint.replace(describeHowToAccept(trailer), '') : finding.hint;
  const shown = { ...finding, hint, count: 0, cells: finding.line === null ? [] : finding.cells };
  const card = makeFindingCard(shown, 'change', change && witness && quoteWitness(witness, change));
  card.tone = chooseFindingTone(finding, gate);
  if (card.tone === 'warn') {
    const note = 'By itself it fails no condition: its build is retired, or it counts as a blind spot.';
    card.blocks.push(text(span('detail', note)));
  }
  if (change?.declaration) {
    card.blocks.push(quote({ label: 'To declare it, add under fields', text: change.declaration, language: 'yaml' }));
  }
  const label = 'If this is deliberate, pass its path to --accept, or add to a commit message';
  if (trailer) card.blocks.push(quote({ label, text: trailer }));
  return card;
}

/** What one build makes of one change. */
function describeStanding(change: Change, build: string, { command, cells, undecided }: ImpactFindings): Status {
  if (!change.readBy.includes(build)) return { as: 'none', text: 'not read' };
  const witness = change.witnesses?.find((one) => one.build === build);
  if (witness?.waived) return { as: 'warn', text: command === 'check' ? 'misread, allowed' : 'waived' };
  if (witness) return { as: 'bad', text: 'misread', to: witness.finding };
  const claim = cells.find((cell) => cell.build === build && cell.version === change.to)?.claim;
  if (claim === 'cutover' || claim === 'reject') return { as: 'none', text: 'not judged' };
  const isUncompared = undecided.some((one) => one.build === build && one.path.startsWith(change.path));
  return { as: 'good', text: change.field !== null ? 'declared' : isUncompared ? 'copes with the shape' : 'copes' };
}

/** The builds against the changes that any of them reads, the misread first. Too many builds share one column. */
function makeChangeTable(impact: ImpactFindings, read: readonly Change[]): Block {
  const builds = [...new Set([...impact.reads.map(({ build }) => build), ...read.flatMap(({ readBy }) => readBy)])];
  const isOneWay = read.every(({ from, to }) => from === read[0]?.from && to === read[0]?.to);
  const isWide = builds.length > MOST_COLUMNS;
  const listReaders = (change: Change): Span[] =>
    change.readBy.map((build) => {
      const standing = describeStanding(change, build, impact);
      return { ...standing, text: `${build}: ${standing.text}` };
    });
  const items = read
    .toSorted((a, b) => Number(a.ok) - Number(b.ok) || Number(!a.waived) - Number(!b.waived))
    .map((change) => [
      code(change.path),
      `${isOneWay ? '' : `${change.from} to ${change.to}: `}${describeChange(change)}`,
      ...(isWide ? [listReaders(change)] : builds.map((build) => describeStanding(change, build, impact))),
    ]);
  const head = ['Path', 'Change', ...(isWide ? ['Read by'] : builds)];
  return { kind: 'table', title: 'Changes that the code reads', noun: 'change', most: 30, head, items };
}

const describeUndecided = (findings: readonly Finding[]): string =>
  `Undecided: ${formatCount(findings.length, 'finding stands', 'findings stand')} in the way of a pass.`;

function describeVerdict({ verdict, pairs, changes, findings, undecided, cells }: ImpactFindings): string {
  const failing = changes.filter(({ ok }) => !ok).length;
  const waived = changes.filter((change) => change.waived).length;
  const withWaived = waived > 0 ? `, with ${formatCount(waived, 'change')} waived` : '';
  if (verdict === 'breaks') return `${formatCount(failing, 'change breaks', 'changes break')} the code${withWaived}.`;
  if (verdict === 'undecided') return describeUndecided(findings);
  const crossCells = cells.filter(({ build, version }) => !build.endsWith(`@${version}`));
  if (crossCells.every(({ claim }) => claim === 'cutover' || claim === 'reject'))
    return 'No build claims to read another version, so no change was judged.';
  if (pairs > 0) return `No change breaks the code in ${formatCount(pairs, 'pair')} of payloads${withWaived}.`;
  const uncompared =
    undecided.length > 0 ? ` The values at ${formatPaths(undecided.map(({ path }) => path))} were not compared.` : '';
  return `Only the shape was judged, and no change of it breaks the code${withWaived}.${uncompared}`;
}

function listTestCases(impact: ImpactFindings, read: readonly Change[]): TestCase[] {
  const findingCases = impact.findings.map((finding) =>
    makeFindingCase(`impact: ${findWitness(impact, finding).change?.path ?? impact.name}`, finding, 'change'),
  );
  const changeCases = read
    .filter((change) => change.ok)
    .map(({ from, to, kind, path, waived, witness }) => ({
      name: `impact: ${from} to ${to}: ${path} ${kind}`,
      skip: waived ? `waived: ${witness?.problem.message}` : undefined,
    }));
  return [...findingCases, ...changeCases, ...(impact.ok ? [{ name: 'impact: no change is misread' }] : [])];
}

export function outlineImpact(impact: ImpactFindings, gate: GateAnswer | undefined): SourceOutline {
  const { changes, reads, findings, risks } = impact;
  const read = changes.filter(({ readBy }) => readBy.length > 0);
  const unread = changes.filter(({ readBy }) => readBy.length === 0);
  const countPaths = (some: readonly Change[]): number => new Set(some.map(({ path }) => path)).size;
  const lead =
    changes.length === 0
      ? 'No change was found'
      : `Your code reads ${read.length === 0 ? 'none' : formatNumber(countPaths(read))} of the ${formatCount(countPaths(changes), 'path')} that changed`;
  const cards = findings.map((finding) => makeCard(finding, impact, gate));
  const isSearchWhole = !risks.some((risk) => risk.code === 'not-judged' || risk.code === 'search-cut-short');
  const blocks: Block[] = [
    { ...text(`${lead}.`), only: 'pages' },
    makeChangeTable(impact, read),
    text(reads.length > 0 && span('detail', `It reads ${formatPaths(reads.map(({ path }) => path))}.`)),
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
    sections: [
      { id: 'impact', title: 'What changed, and who reads it', hideTitleInTerminal: true, about, blocks },
      makeFindingSection([{ kind: 'cards', noun: 'finding', items: cards }]),
    ],
    suites: () => [{ name: 'impact', cases: listTestCases(impact, read) }],
  };
}

const ORDER_SENTENCES: Readonly<Record<CheckAnswer['order'], string>> = {
  either: 'The producer and the consumers can ship in any order.',
  'consumers-first': 'The consumers must ship before the producer.',
  'producer-first': 'The producer must ship before the consumers.',
  together: 'The producer and the consumers must ship at the same time.',
  none: 'No order of shipping is safe.',
};

function describeCheckedCell(cell: SampledCell, { ok, findings }: CheckAnswer): Status {
  if (cell.holds) return cell.waived > 0 ? { as: 'warn', text: 'accepted' } : { as: 'good', text: 'holds' };
  if (cell.outcomes.wrong === 0) return { as: 'none', text: 'untested' };
  const finding = findings.find(({ cells }) => cells.map(formatCellName).includes(formatCellName(cell)));
  return ok || !finding ? { as: 'warn', text: 'must not meet' } : { as: 'bad', text: 'fails', to: finding.id };
}

function describeProducer({ name, pairs, moving }: ProducerSummary): Span {
  const verb = moving.length === 1 ? 'changes on every run, so only its' : 'change on every run, so only their';
  const note = moving.length > 0 ? ` ${formatPaths(moving)} ${verb} spelling was compared.` : '';
  return span('detail', `${name} gave ${formatCount(pairs, 'pair')} of payloads.${note}`);
}

function describeCheckVerdict({ ok, verdict, order, deploys, pairs, findings, cells }: CheckAnswer): string {
  const tested = `${formatCount(pairs, 'pair')} of payloads`;
  if (verdict === 'undecided') return describeUndecided(findings);
  if (!ok) return `${formatCount(findings.length, 'finding')}. ${ORDER_SENTENCES[order]}`;
  if (cells.length === 0) return `No key is gone or retyped in ${tested}. Only the producer's own changes were judged.`;
  if (order === 'either') return `Nothing breaks in ${tested}. ${ORDER_SENTENCES.either}`;
  return `Safe if deployed as stated (${deploys}). ${ORDER_SENTENCES[order]}`;
}

/** The safe order, the four cells of each consumer, and then what `impact` would show. */
export function outlineCheck(check: CheckAnswer): SourceOutline {
  const { name, base, accepted, producers, cells } = check;
  const impact = outlineImpact(check, undefined);
  const commit = base.commit.slice(0, 7);
  const against = base.commit.startsWith(base.ref) ? commit : `${base.ref} (${commit})`;
  const used = accepted.filter((one) => one.used).map(({ path }) => path);
  const unused = accepted.filter((one) => !one.used).map(({ path }) => path);
  const rows = [...groupBy(cells, ({ build }) => build)].map(([build, row]) => [
    code(build),
    ...row.map((cell) => describeCheckedCell(cell, check)),
  ]);
  const blocks: Block[] = [
    { kind: 'table', noun: 'build', head: ['Build', 'Old payload', 'New payload'], items: rows },
    text(
      base.isHead && span('detail', 'The base is the current commit, so only uncommitted changes were tested.'),
      ...producers.map(describeProducer),
      used.length > 0 && span('warn', `Accepted as deliberate: ${formatPaths(used)}.`),
      unused.length > 0 && span('detail', `Accepted, though nothing failed there: ${formatPaths(unused)}.`),
    ),
  ];
  const about =
    'The base build is the code that is deployed, and the new build is the working tree. Each was run on what the producer gives at both commits.';
  return {
    ...impact,
    title: `${name}, against ${against}`,
    sentence: `${describeCheckVerdict(check)}${used.length > 0 ? ` ${formatCount(used.length, 'change was', 'changes were')} accepted.` : ''}`,
    about: `The working tree against ${against}. `,
    sections: [{ id: 'grid', title: 'The four cells', about, blocks }, ...impact.sections],
  };
}
