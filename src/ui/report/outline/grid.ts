// What the grid of builds and versions says about each cell. In a gate, that includes the cell's results from fuzz,
// replay and impact.

import { groupBy, sumBy } from '../../../base/collections.js';
import { formatCount, formatList, formatNumber, shorten } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import { blocksCoverage } from '../../../commands/gate/conditions.js';
import type { CellResult, Check, Structure } from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import { type Finding, makeHashId } from '../../../engine/evidence/finding.js';
import type { Outcome } from '../../../runners/result.js';
import {
  type CellGrid,
  code,
  formatCellName,
  formatFixtureName,
  type GridCell,
  type Span,
  type Status,
  span,
  type Table,
  type Tone,
} from './blocks.js';
import { describeCounts } from './source.js';

/** A finding of `impact` blocks no gate by itself if it has no witness, or is about a retired build. */
export function chooseFindingTone(finding: Finding, gate: GateAnswer | undefined): Tone {
  return gate && !blocksCoverage(finding, gate) ? 'warn' : 'bad';
}

/** Adds the gate's results from fuzz, replay and impact to a cell of `run`. It then holds only if it holds in them all. */
export function addOtherResults(cell: CellResult, gate: GateAnswer): GridCell {
  const { fuzz, replay, impact } = gate.evidence;
  const isThisCell = ({ build, version }: Finding['cells'][number]): boolean =>
    build === cell.build && version === cell.version;
  const sources = { 'generated payloads': fuzz, 'recorded payloads': replay, 'changed paths': impact };
  const otherResults = Object.entries(sources).map(([payloadKind, source]) => ({
    payloadKind,
    waived: source?.cells.find(isThisCell)?.waived ?? 0,
    findings: (source?.findings ?? [])
      .filter(({ cells }) => cells.some(isThisCell))
      .map((finding) => ({ ...finding, tone: source === impact ? chooseFindingTone(finding, gate) : 'bad' })),
  }));
  const fails = otherResults.some(({ findings }) => findings.some(({ tone }) => tone === 'bad'));
  return { ...cell, holds: cell.holds && !fails, otherResults };
}

/** With more versions than this, a row for each cell is easier to read than a column for each version. */
export const MAX_COLUMNS = 5;

/** How the line about a cell's bare outcome starts, for the claims under which its build never gets the bare payload. */
const BARE_PREFIXES: Partial<Record<CellResult['claim'], string>> = {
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

const SCHEMA_WORDS: Readonly<Record<Structure['verdict'], string>> = {
  identical: 'identical',
  'no-break-found': 'no break found',
  'breaks-on-undeclared-keys': 'no break on the keys they name',
  breaks: 'incompatible',
};

const isWaived = ({ waived }: Check): boolean => waived;
export const isUnverified = ({ required, outcome }: Check): boolean => required && outcome === 'unverified';

/** Counts the checks that neither fail nor prove anything, as in `['2 waived', '4 unverified']`. */
export function countCaveats(checks: readonly Check[], alsoWaived: number = 0): string[] {
  const waived = checks.filter(isWaived).length + alsoWaived;
  return describeCounts({ waived, unverified: checks.filter(isUnverified).length });
}

export const makeCellAnchor = ({ build, version }: CellResult): string => makeHashId('cell', build, version);

/** A cell that holds only by a waiver, or with no recorded answers, must not look like one that passed. */
export function describeCellResult({ holds, claim, checks, otherResults = [] }: GridCell): Status {
  const waivedElsewhere = sumBy(otherResults, ({ waived }) => waived);
  const caveats = countCaveats(checks, waivedElsewhere);
  if (otherResults.some(({ findings }) => findings.length > 0)) caveats.push('with a doubt');
  const toneIfHolding = caveats.length > 0 ? 'warn' : 'good';
  const as = holds ? toneIfHolding : 'bad';
  if (checks.length === 0) return { as, text: 'untested' };
  if (claim === 'undeclared') return { as, text: 'no claim' };
  if (holds) return { as, text: ['holds', ...caveats].join(', ') };
  const failing = checks.filter(isFailing).length;
  return { as, text: failing > 0 ? formatCount(failing, 'check fails', 'checks fail') : 'fails' };
}

/** In a gate, the first finding from each other kind of payload, or else how many of its failures were waived. */
export function describeOtherResults({ otherResults = [] }: GridCell): Span[] {
  return otherResults.flatMap(({ payloadKind, waived, findings }): Span[] => {
    const first = findings.find(({ tone }) => tone === 'bad') ?? findings[0];
    if (!first) return waived > 0 ? [`Waived on ${payloadKind}: ${formatNumber(waived)}`] : [];
    const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : '';
    return [span(first.tone, `On ${payloadKind}:`, first.id), `${shorten(first.message, 160)}${more}`];
  });
}

/** The claim, in words that need no glossary. */
export function describeClaim({ reads, version, claim, route }: CellResult): string {
  if (reads === version) return 'Its own version';
  const adapters = route.map((name) => `\`${name}\``).join(' then ');
  return {
    direct: 'Gets it as it is',
    adapter: `Through the ${route.length > 1 ? 'adapters' : 'adapter'} ${adapters}`,
    'dual-field': 'With the old fields sent too',
    reject: 'Must refuse it',
    cutover: 'Must never get it (cutover)',
    undeclared: 'Nothing says how it is to cope',
  }[claim];
}

/** What the build does with no adapter and no dual fields. Empty if that only repeats that the cell holds. */
function describeBareOutcome({ claim, bare }: CellResult): Span[] {
  const prefix = BARE_PREFIXES[claim];
  if (!prefix && claim !== 'undeclared' && bare === 'preserved') return [];
  const text = `${prefix ?? 'On an intact payload'}: ${bare === null ? 'untested' : BARE_WORDS[bare]}`;
  return [bare === 'wrong' || bare === 'error' ? span('warn', text) : text];
}

function describeSchemaVerdict({ structure, bare }: CellResult): Span[] {
  if (!structure) return [];
  const text = `Schemas alone: ${SCHEMA_WORDS[structure.verdict]}`;
  const isMisleading = bare === 'wrong' && structure.verdict !== 'breaks';
  return [isMisleading ? span('warn', `${text}, yet the meaning changes`) : span('detail', text)];
}

/** The lines that the grid shows below a cell's result. */
export function describeCell(cell: GridCell, { versions }: CellGrid): Span[] {
  const listFixtures = (label: string, isIncluded: (check: Check) => boolean): Span[] => {
    const names = new Set(cell.checks.filter(isIncluded).map((check) => formatFixtureName(check, cell, versions)));
    return names.size === 0 ? [] : [`${label}: ${formatList([...names], 'and', 3)}`];
  };
  return [
    ...describeOtherResults(cell),
    describeClaim(cell),
    ...listFixtures('Fixtures that fail', isFailing),
    ...listFixtures('Fixtures waived', isWaived),
    ...describeBareOutcome(cell),
    ...describeSchemaVerdict(cell),
  ];
}

/** The rows of the grid: each build, with its cell for each version. */
export function groupCellsByBuild({ versions, items }: CellGrid): [string, (GridCell | undefined)[]][] {
  const byBuild = groupBy(items, ({ build }) => build);
  return [...byBuild].map(([build, cells]) => [
    build,
    versions.map(({ name }) => cells.find((cell) => cell.version === name)),
  ]);
}

/** The grid as a table with a row for each cell. */
export function tabulateCells(grid: CellGrid): Table {
  const items = grid.items.map((cell) => [
    code(formatCellName(cell)),
    describeCellResult(cell),
    describeCell(cell, grid),
  ]);
  return { kind: 'table', head: ['Cell', 'Result', 'How'], items };
}
