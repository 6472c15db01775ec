import { idOf } from '../../evidence/finding.js';
import type { Outcome } from '../../judge/result.js';
import { counted, digits, list, shorten } from '../../problems/words.js';
import type { CellResult, Check, Structure } from '../../run/answer.js';
import { isFailing } from '../../run/findings.js';
import { cellName, fixtureName } from '../wording.js';
import { type CellGrid, code, type GridCell, type Span, type Status, span, type Table } from './blocks.js';

/** Past this many versions, a row for each cell reads better than a column for each version. */
export const MOST_COLUMNS = 5;

const isWaived = ({ waived }: Check): boolean => waived;
export const isUnverified = ({ required, outcome }: Check): boolean => required && outcome === 'unverified';

/** The checks that neither fail nor are evidence: `2 waived` and `4 unverified`, if there are any. */
export function caveatsOf(checks: readonly Check[], alsoWaived: number = 0): string[] {
  const counts = {
    waived: checks.filter(isWaived).length + alsoWaived,
    unverified: checks.filter(isUnverified).length,
  };
  return Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${digits(count)} ${word}` : []));
}

export const cellId = ({ build, version }: CellResult): string => idOf('cell', build, version);

/** A cell that holds only by a waiver, or with no recorded answers, must not look like one that passed. */
export function resultSpan({ holds, claim, checks, elsewhere = [] }: GridCell): Status {
  const waived = elsewhere.reduce((sum, source) => sum + source.waived, 0);
  const doubted = elsewhere.some(({ findings }) => findings.length > 0);
  const caveats = [...caveatsOf(checks, waived), ...(doubted ? ['with a doubt'] : [])];
  const as = !holds ? 'bad' : caveats.length > 0 ? 'warn' : 'good';
  if (checks.length === 0 || claim === 'undeclared') return { as, text: checks.length === 0 ? 'untested' : 'no claim' };
  if (holds) return { as, text: ['holds', ...caveats].join(', ') };
  const failing = checks.filter(isFailing).length;
  return { as, text: failing > 0 ? counted(failing, 'check fails', 'checks fail') : 'fails' };
}

/** Why a cell fails beyond its fixtures: the first cause from each source. */
export function elsewhereFacts({ elsewhere = [] }: GridCell): Span[] {
  return elsewhere.flatMap(({ on, waived, findings }): Span | Span[] => {
    const first = findings.find(({ tone }) => tone === 'bad') ?? findings[0];
    if (!first) return waived > 0 ? `Waived on ${on}: ${digits(waived)}` : [];
    const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : '';
    return [span(first.tone, `On ${on}:`, first.id), `${shorten(first.message, 160)}${more}`];
  });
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
  return [bare === 'wrong' || bare === 'error' ? span('warn', text) : text];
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
  return [misleads ? span('warn', `${text}, yet the meaning changes`) : span('detail', text)];
}

function fixtureFact(lead: string, checks: readonly Check[], cell: CellResult, { versions }: CellGrid): Span[] {
  const names = new Set(checks.map((check) => fixtureName(check, cell, versions)));
  return names.size === 0 ? [] : [`${lead}: ${list([...names], 'and', 3)}`];
}

/** What the grid says of a cell below its result. */
export const cellFacts = (cell: GridCell, grid: CellGrid): Span[] => [
  ...elsewhereFacts(cell),
  claimText(cell),
  ...fixtureFact('Fixtures that fail', cell.checks.filter(isFailing), cell, grid),
  ...fixtureFact('Fixtures waived', cell.checks.filter(isWaived), cell, grid),
  ...bareFact(cell),
  ...schemaFact(cell),
];

/** The cells of each build, by version. */
export function rowsOf({ versions, items }: CellGrid): [string, (GridCell | undefined)[]][] {
  const rows = new Map<string, (GridCell | undefined)[]>();
  for (const cell of items) {
    const row = rows.get(cell.build) ?? versions.map(() => undefined);
    row[versions.findIndex(({ name }) => name === cell.version)] = cell;
    rows.set(cell.build, row);
  }
  return [...rows];
}

/** The grid with a row for each cell. */
export function cellTable(grid: CellGrid): Table {
  const items = grid.items.map((cell) => [code(cellName(cell)), resultSpan(cell), cellFacts(cell, grid)]);
  return { kind: 'table', head: ['Cell', 'Result', 'How'], items };
}
