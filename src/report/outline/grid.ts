import type { Outcome } from '../../judge/result.js';
import { list } from '../../problems/words.js';
import type { CellResult, Structure } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { cellName, fixtureName, isUnverified, resultOf } from '../wording.js';
import { code, type Grid, type Span, type Table, type Tone } from './blocks.js';

/** Past this many versions, a row for each cell reads better than a column for each version. */
export const MOST_COLUMNS = 5;

/** A cell that holds only by a waiver, or with no recorded answers, must not look like one that passed. */
export function resultSpan(cell: CellResult): { text: string; as: Tone } {
  const caveat = cell.checks.some((check) => check.waived || isUnverified(check));
  return { text: resultOf(cell), as: !cell.holds ? 'bad' : caveat ? 'warn' : 'good' };
}

/** The claim, in words that need no glossary. */
export function claimText({ reads, version, claim, route }: CellResult): string {
  if (reads === version) return 'Its own version';
  return {
    direct: 'Gets it as it is',
    adapter: `Through the ${route.length > 1 ? 'adapters' : 'adapter'} ${route.map((name) => `\`${name}\``).join(' then ')}`,
    'dual-field': 'With the old fields sent too',
    reject: 'Must refuse it',
    cutover: 'Must never get it (cutover)',
    undeclared: 'Nothing says how it is to cope',
  }[claim];
}

const BARE_LEADS: Partial<Record<CellResult['claim'], string>> = {
  adapter: 'With no adapter',
  'dual-field': 'Without them',
  cutover: 'If it does',
};

const BARE_WORDS: Readonly<Record<Outcome, string>> = {
  preserved: 'reads it right',
  unresolved: 'refuses',
  rejected: 'refuses',
  wrong: 'silently wrong',
  lossy: 'silently wrong',
  error: 'hangs or crashes',
  unverified: 'unverified',
};

/** The bare outcome, unless it only repeats that the cell holds. */
function bareFact({ claim, bare }: CellResult): Span[] {
  const lead = BARE_LEADS[claim];
  if (!lead && claim !== 'undeclared' && bare === 'preserved') return [];
  const text = `${lead ?? 'On an intact payload'}: ${bare === null ? 'untested' : BARE_WORDS[bare]}`;
  return [bare === 'wrong' || bare === 'error' ? { text, as: 'warn' } : text];
}

const SCHEMA_WORDS: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'no break on the keys they name',
  breaks: 'incompatible',
};

function schemaFact({ structure, bare }: CellResult): Span[] {
  if (!structure) return [];
  const text = `Schemas alone: ${SCHEMA_WORDS[structure.verdict]}`;
  const misleads = bare === 'wrong' && structure.verdict !== 'breaks';
  return [misleads ? { text: `${text}, yet the meaning changes`, as: 'warn' } : { text, as: 'detail' }];
}

function fixtureFacts(cell: CellResult, { versions }: Grid): Span[] {
  const { checks } = cell;
  const groups = {
    'Fixtures that fail': checks.filter(isFailing),
    'Fixtures waived': checks.filter(({ waived }) => waived),
  };
  return Object.entries(groups).flatMap(([lead, group]) =>
    group.length === 0
      ? []
      : `${lead}: ${list([...new Set(group.map((check) => fixtureName(check, cell, versions)))], 'and', 3)}`,
  );
}

/** What the grid says of a cell below its result. */
export const cellFacts = (cell: CellResult, grid: Grid): Span[] => [
  claimText(cell),
  ...fixtureFacts(cell, grid),
  ...bareFact(cell),
  ...schemaFact(cell),
];

/** The cells of each build, by version. */
export function rowsOf({ versions, cells }: Grid): [string, (CellResult | undefined)[]][] {
  const rows = new Map<string, (CellResult | undefined)[]>();
  for (const cell of cells) {
    const row = rows.get(cell.build) ?? versions.map(() => undefined);
    row[versions.indexOf(cell.version)] = cell;
    rows.set(cell.build, row);
  }
  return [...rows];
}

/** The grid with a row for each cell. */
export function cellTable(grid: Grid): Table {
  return {
    kind: 'table',
    head: ['Cell', 'Result', 'How'],
    rows: grid.cells.map((cell) => [code(cellName(cell)), resultSpan(cell), cellFacts(cell, grid)]),
  };
}
