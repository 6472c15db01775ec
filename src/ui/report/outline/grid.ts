// The grid of builds against versions, and the rollout plan that follows from it.

import { groupBy } from '../../../base/collections.js';
import { formatCount, formatList, formatNumber, shorten } from '../../../base/problems/words.js';
import type { GateAnswer } from '../../../commands/gate/answer.js';
import { blocksCoverage } from '../../../commands/gate/conditions.js';
import type {
  CellResult,
  Check,
  RolloutPlan,
  RolloutStep,
  RunAnswer,
  Structure,
} from '../../../commands/run/answer.js';
import { isFailing } from '../../../commands/run/findings.js';
import { type Finding, makeHashId } from '../../../engine/evidence/finding.js';
import type { Outcome } from '../../../runners/result.js';
import type { Block, DescribedCell, Entry, Section, Span, Status, Tone } from './blocks.js';
import { code, list, span } from './blocks.js';
import { describeCounts, formatCellName, formatFixtureName } from './cards.js';

/** With more versions than this, a row for each cell is easier to read than a column for each version. */
export const MOST_COLUMNS = 5;

/** How the line about a cell's bare outcome starts, for the claims under which its build never gets the bare payload. */
const BARE_PREFIXES: Partial<Record<CellResult['claim'], string>> = {
  adapter: 'With no adapter',
  'dual-field': 'Without them',
  cutover: 'If it does',
};

const BARE_WORDS: Readonly<Record<Outcome, string>> = {
  preserved: 'reads it right',
  unresolved: 'refuses (unresolved)',
  rejected: 'refuses (rejected)',
  wrong: 'silently wrong',
  lossy: 'silently wrong (lossy)',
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

/** A finding of `impact` blocks no gate by itself if it has no witness, or is about a retired build. */
export function chooseFindingTone(finding: Finding, gate: GateAnswer | undefined): Tone {
  return gate && !blocksCoverage(finding, gate) ? 'warn' : 'bad';
}

/** What a gate's other sources say of a cell: the first finding of each, or else how many failures it waived. */
function gatherOtherResults(cell: CellResult, gate?: GateAnswer): { lines: Span[]; tones: Tone[]; waived: number } {
  const result = { lines: [] as Span[], tones: [] as Tone[], waived: 0 };
  const { fuzz, replay, impact } = gate?.evidence ?? {};
  const sources = { 'generated payloads': fuzz, 'recorded payloads': replay, 'changed paths': impact };
  const isThisCell = ({ build, version }: Finding['cells'][number]): boolean =>
    build === cell.build && version === cell.version;
  for (const [payloadKind, source] of Object.entries(sources)) {
    const waived = source?.cells.find(isThisCell)?.waived ?? 0;
    const findings = source?.findings.filter(({ cells }) => cells.some(isThisCell)) ?? [];
    const blocking = findings.find((finding) => source !== impact || chooseFindingTone(finding, gate) === 'bad');
    const first = blocking ?? findings[0];
    result.waived += waived;
    if (first) {
      const tone = blocking ? 'bad' : 'warn';
      const more = findings.length > 1 ? ` (and ${findings.length - 1} more)` : '';
      result.tones.push(tone);
      result.lines.push(span(tone, `On ${payloadKind}:`, first.id), `${shorten(first.message, 160)}${more}`);
    } else if (waived > 0) result.lines.push(`Waived on ${payloadKind}: ${formatNumber(waived)}`);
  }
  return result;
}

/**
 * A cell's result and claim. One that holds only by a waiver, or with no recorded answers, must not look like one that
 * passed. In a gate, it holds only if it does in every source.
 */
export function describeCell(cell: CellResult, gate: GateAnswer | undefined): DescribedCell {
  const { claim, checks } = cell;
  const other = gatherOtherResults(cell, gate);
  const holds = cell.holds && !other.tones.includes('bad');
  const caveats = countCaveats(checks, other.waived);
  if (other.tones.length > 0) caveats.push('with a doubt');
  const failing = checks.filter(isFailing).length;
  let result: Status = { as: caveats.length > 0 ? 'warn' : 'good', text: ['holds', ...caveats].join(', ') };
  if (!holds) result = { as: 'bad', text: failing > 0 ? formatCount(failing, 'check fails', 'checks fail') : 'fails' };
  if (claim === 'undeclared') result.text = 'no claim';
  if (checks.length === 0) result.text = 'untested';
  return { ...result, cell, facts: [...other.lines, describeClaim(cell)] };
}

/** The claim in words that need no glossary, with its name in the matrix file. */
function describeClaim({ reads, version, claim, route }: CellResult): string {
  if (reads === version) return 'Its own version';
  const adapters = route.map((name) => `\`${name}\``).join(' then ');
  return {
    direct: 'Gets it as it is (direct)',
    adapter: `Through the ${route.length > 1 ? 'adapters' : 'adapter'} ${adapters}`,
    'dual-field': 'With the old fields sent too (dual-field)',
    reject: 'Must refuse it (reject)',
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

/** What the grid shows for a cell: its result, linked to its checks, and below that how it came about. */
function listCellLines({ as, text, cell, facts }: DescribedCell, versions: RunAnswer['versions']): Span[] {
  const listFixtures = (label: string, isIncluded: (check: Check) => boolean): Span[] => {
    const names = new Set(cell.checks.filter(isIncluded).map((check) => formatFixtureName(check, cell, versions)));
    return names.size === 0 ? [] : [`${label}: ${formatList([...names], 'and', 3)}`];
  };
  return [
    { as, text, to: makeCellAnchor(cell), spoken: `${formatCellName(cell)}: ${text}` },
    ...facts,
    ...listFixtures('Fixtures that fail', isFailing),
    ...listFixtures('Fixtures waived', isWaived),
    ...describeBareOutcome(cell),
    ...describeSchemaVerdict(cell),
  ];
}

/** Builds down and versions across. With too many versions, a row for each cell. */
export function tabulateCells(cells: DescribedCell[], versions: RunAnswer['versions']): Block {
  if (versions.length > MOST_COLUMNS) {
    const items = cells.map((one) => [code(formatCellName(one.cell)), listCellLines(one, versions)]);
    return { kind: 'table', head: ['Cell', 'Result'], items };
  }
  const items = [...groupBy(cells, ({ cell }) => cell.build)].map(([build, row]) => {
    const entries = versions.map(({ name }) =>
      row.filter(({ cell }) => cell.version === name).flatMap((one) => listCellLines(one, versions)),
    );
    return [[code(build), span('htmlOnly', `written for ${row[0].cell.reads}`)], ...entries];
  });
  const head = ['Build', ...versions.map(({ name }) => `${name} payload`)];
  return { kind: 'table', isGrid: true, noun: 'build', head, items };
}

/** Who may ship first, in each step of the migration. */
export function describeOrder({ steps }: RolloutPlan): string {
  return steps.map(({ from, to, summary }) => (steps.length > 1 ? `${from} to ${to}. ${summary}` : summary)).join(' ');
}

function listStep({ from, to, order, summary, rollback, bridges }: RolloutStep): Block {
  const items: Entry[] = [
    span(order === 'together' || order === 'unknown' ? 'warn' : 'plain', summary),
    ...rollback.map(({ who, safe, reason }) =>
      span(safe ? 'plain' : 'warn', `The ${who} ${safe ? 'can' : 'cannot'} roll back alone: ${reason}.`),
    ),
    ...bridges.map(({ kind, name, fails, retire }) => [
      `Bridge (${kind}): ${name}. ${fails}`,
      `To retire it: ${retire}`,
    ]),
  ];
  return list(items, { title: `From ${from} to ${to}`, most: Infinity });
}

/** Who ships first, who can roll back, and when each bridge and old name can go. */
export function makePlanSection({ steps, aliases }: RolloutPlan): Section {
  const aliasLines = aliases.map(({ field, version, old: oldName, new: newName, removeIn }) => {
    const change = `${field} in ${version}: \`${oldName}\` ${newName === null ? 'has no new name' : `is now \`${newName}\``}`;
    if (removeIn === null) return span('warn', `${change}; no release is set to drop the old name.`);
    return `${change}; ${removeIn} drops the old name.`;
  });
  return {
    id: 'plan',
    title: 'Rollout plan',
    about: 'Worked out from the cells. A bridge is what lets old and new run side by side for a time.',
    blocks: [...steps.map(listStep), list(aliasLines, { title: 'Aliases', most: Infinity })],
  };
}
