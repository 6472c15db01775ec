import { routedCells, whyLeftOut } from '../judge/claims.js';
import type { Problem } from '../problems/catalogue.js';
import { counted } from '../problems/words.js';
import type { Cell, Claim, Project, SourceName, Waiver } from '../project/project.js';
import type { Bounded } from './bounded.js';
import type { Cause } from './cause.js';
import type { Finding, NewFinding, RecordPlace, Risk } from './finding.js';
import { findingId, idOf, NOUNS, staleFindings, waiverRisks } from './finding.js';
import type { Outcomes } from './outcomes.js';
import { totalOf } from './outcomes.js';
import type { Tally } from './tally.js';
import type { Scope, Subject, WaiverUse } from './waivers.js';
import { covers, scopeOf, selecting, usesOf, waiverFor, widen } from './waivers.js';

/** A cell of generated or recorded payloads, as an answer shows it. */
export interface SampledCell {
  build: string;
  version: string;
  claim: Claim;
  holds: boolean;
  /** Of the valid payloads. */
  outcomes: Outcomes;
  /** Those that there was nothing to compare with. */
  unjudged: number;
  /** How many payloads failed, and are covered by a waiver. */
  waived: number;
}

export interface CellTally extends Tally, Pick<Cell, 'build' | 'version' | 'claim'> {
  line: number;
  /** It must preserve some payload. Fixtures, of which many are meant to be refused, need not. */
  mustPreserve: boolean;
  /** For a cell with no claim: what its build does as things stand. */
  unaided?: { preserved: boolean; reason: string | undefined };
}

/** All that one command counted, with the findings and risks that only it can know of. */
export interface Counted {
  command: SourceName;
  waivers: readonly Waiver[];
  cells: readonly CellTally[];
  findings: readonly NewFinding[];
  risks: readonly Risk[];
  /** The builds that record their calls and never made one. */
  silentBuilds?: readonly string[] | undefined;
  /** It has seen too little to tell that a waiver is stale. */
  partial?: boolean;
}

export interface Conclusion {
  ok: boolean;
  /** In the order of the tallies. */
  cells: SampledCell[];
  findings: (Finding & { locations?: RecordPlace[] })[];
  risks: Risk[];
  waivers: WaiverUse[];
}

/** The causes in their order. Those past the limit are one more, which cannot speak for any one record. */
export function causesOf({ entries, rest }: Bounded<Cause>, lead: string = ''): [string, Cause][] {
  const others = {
    code: 'other-causes',
    message: `${lead}other causes than those above`,
    hint: 'Write receipts with --out to see each.',
  };
  return rest ? [...entries, ['', { ...others, count: rest.count, locations: [] }]] : entries;
}

/** What keeps a cell from holding, apart from its failures. If there are any, they are account enough of the rest. */
function problemOf(cell: CellTally, command: SourceName, explained: boolean): Problem | undefined {
  const { build, version, claim, outcomes, unjudged, unaided } = cell;
  const total = totalOf(outcomes) + unjudged;
  if (total === 0) return undefined;
  if (claim === 'undeclared') {
    const now = unaided ? `. As things stand, ${unaided.reason ?? 'it reads that version rightly'}` : '';
    const claims = unaided?.preserved ? 'direct' : `${unaided ? '' : 'direct, '}adapter, dual-field, reject or cutover`;
    return {
      code: 'undeclared',
      message: `${build} has no claim for ${version}${now}`,
      hint: `Under the build's handles, claim ${version} as ${claims}.`,
    };
  }
  if (!cell.mustPreserve || outcomes.preserved > 0 || explained) return undefined;
  const got = `${build} got ${counted(total, NOUNS[command])} of ${version}`;
  return unjudged > 0
    ? {
        code: 'nothing-to-compare',
        message: `${got}, with nothing to compare its readings with`,
        hint: `Add a build that reads ${version}, or declare fields that describe the whole migration.`,
      }
    : {
        code: 'none-preserved',
        message: `${got} and preserved none`,
        hint: 'Refusing everything shows nothing. Check the context that it is given, and that the schema says what real payloads are like.',
      };
}

function silentBuildFindings(builds: readonly string[], cells: readonly CellTally[]): NewFinding[] {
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

/** The one way from tallies to a verdict. Causes of fixtures that share a key are one finding, in whatever cells. */
export function conclude({ command, waivers, cells, partial, ...own }: Counted, now: number): Conclusion {
  const matched = waivers.map(() => 0);
  const causes = new Map<string, Conclusion['findings'][number] & { scope: Scope }>();
  const [others, risks]: [NewFinding[], Risk[]] = [[], []];

  const waived = cells.map((cell) => {
    const { build, version, claim, line } = cell;
    let [covered, explained] = [0, false];
    for (const [key, cause] of causesOf(cell.causes, `${build} also fails for `)) {
      const { code, message, hint, count, locations } = cause;
      const subject: Subject = {
        build,
        version,
        fixture: 'valid',
        field: null,
        scenario: null,
        outcome: 'wrong',
        paths: [],
      };
      const selected = cause.waivers ?? selecting(waivers, command, subject);
      for (const place of selected) matched[place] = (matched[place] as number) + count;
      if (covers(waivers, selected, now)) {
        covered += count;
        // Readings that differ only where a waiver allows were compared on all the rest.
        explained ||=
          selected.every((place) => waivers[place]?.path?.every(({ length }) => length > 0)) &&
          cause.scope?.outcome.join() === 'wrong';
      } else if (cause.unrequired) {
        const excuse = claim === 'direct' || claim === 'adapter' ? 'with no conflict policy' : `under ${claim}`;
        if (
          claim !== 'undeclared' &&
          cause.scope?.outcome.some((outcome) => outcome === 'wrong' || outcome === 'error')
        )
          risks.push({ code: 'wrong-not-required', message: `Not required ${excuse}: ${message}` });
      } else {
        explained = true;
        const [id, scope] = [findingId(command, cell, key), cause.scope ?? { ...scopeOf(subject), outcome: [] }];
        const finding = causes.get(id) ?? {
          id,
          code,
          message,
          hint,
          cells: [],
          count: 0,
          line,
          scope: structuredClone(scope),
          ...(command === 'replay' && { locations }),
        };
        finding.cells.push({ build, version });
        finding.count += count;
        widen(finding.scope, scope);
        causes.set(id, finding);
      }
    }
    const problem = problemOf(cell, command, explained);
    if (problem) others.push({ ...problem, cells: [{ build, version }], count: 0, line });
    return covered;
  });

  others.push(...silentBuildFindings(own.silentBuilds ?? [], cells));
  const uses = usesOf(waivers, matched, command, now).filter(({ status }) => !partial || status !== 'stale');
  const failures = [...causes.values()].map(({ scope, ...finding }) => ({
    ...finding,
    waiver: waiverFor(scope, command),
  }));
  const seen = new Map<string, number>();
  const rest = [...others, ...own.findings, ...staleFindings(uses)].map((finding) => {
    const kind = JSON.stringify([finding.code, finding.cells]);
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return { id: idOf(command, kind, seen.get(kind)), ...finding };
  });
  const findings = [...failures, ...rest];
  const failing = new Set(
    findings.flatMap((finding) => finding.cells.map(({ build, version }) => `${build}\n${version}`)),
  );
  return {
    ok: findings.length === 0,
    cells: cells.map(({ build, version, claim, outcomes, unjudged }, i) => ({
      build,
      version,
      claim,
      holds: !failing.has(`${build}\n${version}`),
      outcomes,
      unjudged,
      waived: waived[i] as number,
    })),
    findings,
    risks: [...waiverRisks([{ command, waivers: uses }]), ...risks, ...own.risks],
    waivers: uses,
  };
}

/** The cells that take no generated or recorded payloads, and why. */
export function cellsLeftOut(project: Project): { build: string; version: string; reason: string }[] {
  return routedCells(project, {}).flatMap((cell) => {
    const reason = whyLeftOut(cell);
    return reason ? [{ build: cell.build.id, version: cell.version, reason }] : [];
  });
}

/** What the answer of every source of evidence has. */
export interface SourceAnswer extends Pick<Conclusion, 'ok' | 'findings' | 'risks' | 'waivers'> {
  command: SourceName;
  cells: Pick<SampledCell, 'build' | 'version' | 'holds'>[];
  misreadBare?: MisreadBare[] | undefined;
}

/** A build that reads the scenarios of a version with no bridge, but not all of its payloads. */
export interface MisreadBare {
  build: string;
  version: string;
  count: number;
  /** About one of them. */
  message: string;
}

/** What the tallies of `bareCells` show. They fail no claim; the gate counts those builds as exposed. */
export function misreadBareIn(
  tallies: readonly Pick<CellTally, 'build' | 'version' | 'causes'>[],
  waivers: readonly Waiver[],
  now: number,
): MisreadBare[] {
  return tallies.flatMap(({ build, version, causes }) => {
    const failing = causesOf(causes).flatMap(([, cause]) => (covers(waivers, cause.waivers ?? [], now) ? [] : cause));
    return failing[0]
      ? { build, version, count: failing.reduce((sum, { count }) => sum + count, 0), message: failing[0].message }
      : [];
  });
}
