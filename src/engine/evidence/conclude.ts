// Turns the counts of any command, and the waivers, into its verdict: cells that hold or not, findings and risks.

import { getOrCreate, sumBy } from '../../base/collections.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { formatCount } from '../../base/problems/words.js';
import type { Cell, Claim, Project, SourceName, Waiver } from '../../project/project.js';
import { explainLeftOut, listRoutedCells } from '../judge/cells.js';
import type { Bounded, Cause } from './cause.js';
import type { Finding, NewFinding, Risk } from './finding.js';
import { COUNTED_NOUNS, listStaleFindings, listWaiverRisks, makeFindingId, makeHashId } from './finding.js';
import { mergeScopes, printWaiver, type Scope } from './print-waiver.js';
import { chooseLimit, countPayloads, findExceededWaivers, type Outcomes, type Tally } from './tally.js';
import { isWaived, listWaiverUses, type WaiverUse } from './waivers.js';

/** A cell of generated or recorded payloads, as an answer shows it. */
export interface SampledCell {
  build: string;
  version: string;
  claim: Claim;
  holds: boolean;
  /** The outcomes of the valid payloads. */
  outcomes: Outcomes;
  /** How many payloads had no reading to compare with. */
  unjudged: number;
  /** How many payloads failed, and are covered by a waiver. */
  waived: number;
}

export interface CellTally extends Tally, Pick<Cell, 'build' | 'version' | 'claim'> {
  line: number;
  /** The cell fails unless some payload is preserved. That is not asked of fixtures, since many must be refused. */
  mustPreserve: boolean;
  /** The version that the build is written for. Only commands with `missing`, `null` and `extra` checks need it. */
  reads?: string;
  /** For a cell with no claim: what its build does with no adapter. */
  withoutBridge?: { preserved: boolean; reason: string | undefined };
}

/** All that one command counted, with the findings and risks that it found by itself. */
export interface CommandCounts {
  command: SourceName;
  waivers: readonly Waiver[];
  cells: readonly CellTally[];
  findings: readonly NewFinding[];
  risks: readonly Risk[];
  /** The builds that record their calls and never made one. */
  silentBuilds?: readonly string[] | undefined;
  /** The command ran only some of its checks, so it cannot tell that a waiver is stale. */
  partial?: boolean;
}

export interface Conclusion {
  ok: boolean;
  /** In the order of the tallies. */
  cells: SampledCell[];
  findings: Finding[];
  risks: Risk[];
  waivers: WaiverUse[];
}

/** What the answers of `run`, `fuzz`, `replay` and `impact` all have. */
export interface SourceAnswer extends Pick<Conclusion, 'ok' | 'findings' | 'risks' | 'waivers'> {
  command: SourceName;
  cells: Pick<SampledCell, 'build' | 'version' | 'holds'>[];
  misreadBare?: MisreadBare[] | undefined;
}

/** A build that reads a version's scenarios with no bridge, but misreads some other payloads of that version. */
export interface MisreadBare {
  build: string;
  version: string;
  count: number;
  /** About one of those payloads. */
  message: string;
}

/** A finding about failing checks, before its waiver is printed. */
interface FindingDraft {
  finding: Finding;
  scope: Scope | undefined;
  /** The first cell that it was found in. Findings of `fuzz` and `replay` have no other. */
  cell: CellTally;
}

const ROBUSTNESS_KINDS: readonly (string | null)[] = ['missing', 'null', 'extra'];

/** Lists causes with their keys. Those that did not fit the limit come last, as one more cause. */
export function listCausesWithKeys({ entries, rest }: Bounded<Cause>, lead: string = ''): [string, Cause][] {
  if (!rest) return entries;
  const message = `${lead}other causes than those above`;
  const hint = 'Write receipts with --out to see each.';
  return [...entries, ['', { ...rest, code: 'other-causes', message, hint, locations: [] }]];
}

function describeUndeclared({ build, version, withoutBridge }: CellTally): Problem {
  const today = withoutBridge ? `. As things stand, ${withoutBridge.reason ?? 'it reads that version rightly'}` : '';
  const claims = withoutBridge?.preserved
    ? 'direct'
    : `${withoutBridge ? '' : 'direct, '}adapter, dual-field, reject or cutover`;
  return {
    code: 'undeclared',
    message: `${build} has no claim for ${version}${today}`,
    hint: `Under the build's handles, claim ${version} as ${claims}.`,
  };
}

/** Finds what keeps a cell from holding, apart from failing checks. `isExplained`: those say why none was preserved. */
function findCellProblem(cell: CellTally, command: SourceName, isExplained: boolean): Problem | undefined {
  const { build, version, claim, outcomes, unjudged } = cell;
  const total = countPayloads(cell);
  if (total === 0) return undefined;
  if (claim === 'undeclared') return describeUndeclared(cell);
  if (!cell.mustPreserve || outcomes.preserved > 0 || isExplained) return undefined;
  const got = `${build} got ${formatCount(total, COUNTED_NOUNS[command])} of ${version}`;
  if (unjudged > 0) {
    return {
      code: 'nothing-to-compare',
      message: `${got}, with nothing to compare its readings with`,
      hint: `Add a build that reads ${version}, or declare fields that describe the whole migration.`,
    };
  }
  return {
    code: 'none-preserved',
    message: `${got} and preserved none`,
    hint: 'Refusing everything shows nothing. Check the context that it is given, and that the schema says what real payloads are like.',
  };
}

/** Whether waived readings were still compared: their waivers name paths, and all the rest of each reading agreed. */
function wasComparedElsewhere(waivers: readonly Waiver[], cause: Cause): boolean {
  const namesPaths = (index: number): boolean => waivers[index]?.path?.every(({ length }) => length > 0) === true;
  return cause.scope?.outcome.join() === 'wrong' && (cause.waivers ?? []).every(namesPaths);
}

function listSilentBuildFindings(builds: readonly string[], cells: readonly CellTally[]): NewFinding[] {
  return builds.flatMap((id) => {
    const own = cells.filter(({ build }) => build === id);
    if (own[0] === undefined) return [];
    return {
      code: 'untested',
      message: `${id} records its calls but made none in any scenario, so nothing was tested`,
      hint: 'Send its calls to {url}, and have it send a batch at once or set effects.waitMs. If it makes no calls, remove effects.calls.',
      cells: own.map(({ build, version }) => ({ build, version })),
      count: 0,
      line: own[0].line,
    };
  });
}

function listUnrequiredRisks({ claim }: CellTally, { scope, message }: Cause): Risk[] {
  const isHarmful = scope?.outcome.some((outcome) => outcome === 'wrong' || outcome === 'error');
  if (claim === 'undeclared' || !isHarmful) return [];
  const why = claim === 'direct' || claim === 'adapter' ? 'with no conflict policy' : `under ${claim}`;
  return [{ code: 'wrong-not-required', message: `Not required ${why}: ${message}` }];
}

/** Adds a cause to its finding. In `run`, one finding may gather the same cause from several cells. */
function addToDraft(
  drafts: Map<string, FindingDraft>,
  command: SourceName,
  cell: CellTally,
  key: string,
  cause: Cause,
): void {
  const { build, version, line } = cell;
  const { code, message, hint, count, locations, scope } = cause;
  const id = makeFindingId(command, cell, key);
  const finding: Finding = { id, code, message, hint, cells: [], count: 0, line };
  if (command === 'replay' || locations.length > 0) finding.locations = locations;
  const draft = getOrCreate(drafts, id, () => ({ finding, scope, cell }));
  draft.finding.cells.push({ build, version });
  draft.finding.count += count;
  if (draft.scope && scope) draft.scope = mergeScopes(draft.scope, scope);
  if (version === cell.reads && scope?.fixture.every((kind) => ROBUSTNESS_KINDS.includes(kind))) {
    draft.finding.ownVersion = true;
  }
}

/** Gives each finding its waiver. All that one build does on its own version shares a single waiver. */
function attachWaivers(drafts: readonly FindingDraft[], command: SourceName): void {
  for (const draft of drafts) {
    const { finding, cell } = draft;
    const sharing = finding.ownVersion
      ? drafts.filter((other) => other.finding.ownVersion && other.cell.build === cell.build)
      : [draft];
    const scopes = sharing.flatMap(({ scope }) => scope ?? []);
    if (scopes.length === 0) continue;
    const scope = scopes.reduce(mergeScopes);
    finding.waiver = printWaiver(scope, command, chooseLimit(scope, cell, command));
  }
}

/** Numbers the findings that share a code and cells, so that each has an id of its own. */
function assignIds(findings: readonly NewFinding[], command: SourceName): Finding[] {
  const seen = new Map<string, number>();
  return findings.map((finding) => {
    const kind = JSON.stringify([finding.code, finding.cells]);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return { id: makeHashId(command, kind, seen.get(kind)), ...finding };
  });
}

/** The migration comes first: valid payloads, then malformed ones. What a build does on its own version comes last. */
function orderFindings(drafts: readonly FindingDraft[], others: readonly Finding[]): Finding[] {
  const isAboutValidPayloads = ({ scope }: FindingDraft): number =>
    Number(scope?.fixture.some((kind) => kind === 'base' || kind === 'valid') ?? true);
  const failures = drafts
    .toSorted((a, b) => isAboutValidPayloads(b) - isAboutValidPayloads(a))
    .map(({ finding }) => finding);
  return [...failures.filter((one) => !one.ownVersion), ...others, ...failures.filter((one) => one.ownVersion)];
}

/** The one way from counts to a verdict. */
export function conclude(counts: CommandCounts, now: number): Conclusion {
  const { command, waivers, cells } = counts;
  const exceeded = findExceededWaivers(waivers, cells, command);
  const matchCounts = waivers.map(() => 0);
  const drafts = new Map<string, FindingDraft>();
  const cellFindings: NewFinding[] = [];
  const risks: Risk[] = [];

  const waivedCounts = cells.map((cell) => {
    const { build, version, line } = cell;
    let waived = 0;
    let isExplained = false;
    for (const [key, cause] of listCausesWithKeys(cell.causes, `${build} also fails for `)) {
      const matching = cause.waivers ?? [];
      for (const index of matching) matchCounts[index] = (matchCounts[index] as number) + cause.count;
      if (isWaived(waivers, cause, now, exceeded)) {
        waived += cause.count;
        isExplained ||= wasComparedElsewhere(waivers, cause);
      } else if (cause.unrequired) {
        risks.push(...listUnrequiredRisks(cell, cause));
      } else {
        isExplained = true;
        const message = [cause.message, ...matching.flatMap((index) => exceeded.get(index) ?? [])].join('. ');
        addToDraft(drafts, command, cell, key, { ...cause, message });
      }
    }
    const problem = findCellProblem(cell, command, isExplained);
    if (problem) cellFindings.push({ ...problem, cells: [{ build, version }], count: 0, line });
    return waived;
  });

  cellFindings.push(...listSilentBuildFindings(counts.silentBuilds ?? [], cells));
  const allUses = listWaiverUses(waivers, matchCounts, exceeded, command, now);
  const uses = allUses.filter(({ status }) => !counts.partial || status !== 'stale');
  attachWaivers([...drafts.values()], command);
  const others = assignIds([...cellFindings, ...counts.findings, ...listStaleFindings(uses)], command);
  const findings = orderFindings([...drafts.values()], others);
  const failingCells = findings.flatMap((finding) => finding.cells);
  return {
    ok: findings.length === 0,
    cells: cells.map(({ build, version, claim, outcomes, unjudged }, i) => ({
      build,
      version,
      claim,
      holds: !failingCells.some((cell) => cell.build === build && cell.version === version),
      outcomes,
      unjudged,
      waived: waivedCounts[i] as number,
    })),
    findings,
    risks: [...listWaiverRisks([{ command, waivers: uses }]), ...risks, ...counts.risks],
    waivers: uses,
  };
}

/** Lists the cells that take no generated or recorded payloads, and why. */
export function listCellsLeftOut(project: Project): { build: string; version: string; reason: string }[] {
  return listRoutedCells(project, {}).flatMap((cell) => {
    const reason = explainLeftOut(cell);
    return reason ? [{ build: cell.build.id, version: cell.version, reason }] : [];
  });
}

/** Lists what failed in the tallies of `listBareCells`. That fails no claim, but the gate takes those builds as exposed. */
export function collectMisreadBare(
  tallies: readonly (Tally & Pick<CellTally, 'build' | 'version'>)[],
  waivers: readonly Waiver[],
  now: number,
  command: SourceName = 'impact',
): MisreadBare[] {
  const exceeded = findExceededWaivers(waivers, tallies, command);
  return tallies.flatMap(({ build, version, causes }) => {
    const failing = listCausesWithKeys(causes).flatMap(([, cause]) =>
      isWaived(waivers, cause, now, exceeded) ? [] : cause,
    );
    const count = sumBy(failing, (cause) => cause.count);
    return failing[0] ? { build, version, count, message: failing[0].message } : [];
  });
}
