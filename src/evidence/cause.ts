// Describes each failing check, and groups the checks that fail for one reason into a cause. A cause becomes a finding.

import type { Path } from '../json/path.js';
import { formatPath } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import { pickAnswer } from '../judge/model.js';
import type { Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import type { SourceName } from '../project/project.js';
import type { Bounded } from './bounded.js';
import { addBounded } from './bounded.js';
import { listFaults } from './faults.js';
import type { RecordPlace } from './finding.js';
import { generalisePath, makeScope, mergeScopes, type Scope } from './print-waiver.js';
import { type CodeWords, Vocabulary } from './vocabulary.js';
import { type CheckNames, type Fault, matchWaivers, type WaiverMatch } from './waivers.js';

/** A failing check, with all that is needed to group it and to waive it. */
export interface FailedCheck extends CheckNames, WaiverMatch {
  code: string;
  /** The adapter that stopped the payload, or that wrote an invalid one. */
  adapter: string | null;
  /** Every path at which the readings differ. A refusal or an error has none. */
  paths: readonly Path[];
  /** The first of those paths, with wildcards for indexes and map keys. */
  generalPath: string;
  scope: Scope;
  /** The call ran out of time or ended its process. */
  lost: boolean;
}

/** The checks that failed for one reason. Its message is about the first of them. */
export interface Cause extends Problem {
  count: number;
  /** For recorded payloads: where the first few are. */
  locations: RecordPlace[];
  /** The next three are absent for records that could not be replayed. */
  scope?: Scope | undefined;
  waivers?: number[] | undefined;
  waiverGroups?: number[][] | undefined;
  lost?: boolean | undefined;
  /** No claim or policy requires these checks. */
  unrequired?: boolean | undefined;
  /** In `fuzz`: how many of them are extra tries, and not among the payloads that `outcomes` counts. */
  outsideSample?: number | undefined;
  /** How many of those extra tries were in a second time zone. */
  inSecondZone?: number | undefined;
  /** In `fuzz`: the largest share of the payloads that would fail this way with another `--runs`. */
  peakShare?: number | undefined;
}

export interface FailureOptions {
  scenario?: string;
  /** The finding's code, if it is not the verdict's. */
  code?: string;
  codeWords?: CodeWords;
  /** The context of a recorded payload, whose values must stay out of a printed waiver too. */
  context?: Json;
  /** The record holds a redacted value, which the build's messages may show in any form. */
  isRedacted?: boolean;
}

const MAX_CAUSES = 10;
const MAX_LOCATIONS = 3;
const WAIVED_KEY_PREFIX = '~';

/** Whether a payload was never sent to the build, because the build had hung too often. */
export function wasAbandoned({ run }: Judged): boolean {
  return run.result.kind === 'error' && run.result.cost === 'abandoned';
}

export function findBlamedAdapter({ run, verdict }: Judged): string | null {
  if (verdict.problem === 'invalid-output') return run.invalid?.receipt.name ?? null;
  return run.delivered === undefined ? (run.receipts.at(-1)?.name ?? null) : null;
}

/** Describes a failing check, and finds the waivers that match it. */
export function describeFailure(
  command: SourceName,
  cell: RoutedCell,
  fixture: Pick<Fixture, 'kind' | 'field' | 'changed'> & { payload?: Json },
  found: Judged,
  options: FailureOptions = {},
): FailedCheck {
  const { rule, run, verdict } = found;
  const code = options.code ?? (verdict.problem as string);
  const names: CheckNames = {
    build: cell.build.id,
    version: cell.version,
    fixture: fixture.kind,
    field: fixture.field?.name ?? null,
    scenario: options.scenario ?? null,
    outcome: verdict.outcome,
  };
  let faults = listFaults(cell.project, found);
  let readings = [pickAnswer(rule.expected), verdict.sample ?? run.result].flatMap((result) =>
    result?.kind === 'reading' ? [result.reading] : [],
  );
  if (fixture.changed) {
    // A change is one fault, at its path in the payload, wherever the readings differ.
    const [first] = faults as [Fault];
    faults = [{ ...(first.code === undefined ? first : { code, message: '' }), path: fixture.changed }];
    readings = [run.delivered ?? null];
  }
  const inputs = [fixture.payload ?? null, run.delivered ?? null, options.context ?? null];
  const origin = command !== 'replay' ? 'made' : options.isRedacted ? 'redacted' : 'recorded';
  const vocabulary = new Vocabulary(cell, options.codeWords ?? [], inputs, origin);
  const paths = faults.flatMap(({ path }) => (path ? [path] : []));
  return Object.assign(matchWaivers(cell.project.waivers, command, names, faults), names, {
    code,
    adapter: findBlamedAdapter(found),
    paths,
    generalPath: paths[0] ? formatPath(generalisePath(paths[0], vocabulary)) : '',
    scope: makeScope(names, faults, readings, vocabulary),
    lost: run.result.kind === 'error' && run.result.cost !== undefined,
  });
}

/** A key that two failures of one cell share if they have one cause. */
export function makeCauseKey({ fixture, field, code, adapter, waiverGroups, generalPath }: FailedCheck): string {
  const kind = `${fixture}\n${field ?? ''}\n${code}`;
  if (waiverGroups.length > 0) return `${WAIVED_KEY_PREFIX}${waiverGroups.join(' ')}\n${kind}`;
  return `\n${kind} ${adapter ?? ''} ${generalPath}`;
}

function addCause(into: Cause, more: Cause): void {
  into.count += more.count;
  if (into.locations.length < MAX_LOCATIONS) {
    into.locations = [...into.locations, ...more.locations].slice(0, MAX_LOCATIONS);
  }
  if (into.scope && more.scope) into.scope = mergeScopes(into.scope, more.scope);
  into.lost ||= more.lost;
}

/** Adds causes up, and keeps only so many. Waived ones are few and are all kept, since each waiver needs its count. */
export function addCauses(into: Bounded<Cause>, more: Bounded<Cause>): void {
  const isWaived = ([key]: [string, Cause]): boolean => key.startsWith(WAIVED_KEY_PREFIX);
  const waived = { entries: into.entries.filter(isWaived), rest: null };
  addBounded(waived, { entries: more.entries.filter(isWaived), rest: null }, Infinity, addCause);
  into.entries = into.entries.filter((entry) => !isWaived(entry));
  addBounded(into, { ...more, entries: more.entries.filter((entry) => !isWaived(entry)) }, MAX_CAUSES, addCause);
  into.entries.push(...waived.entries);
}

/** Groups failures by a key. Only the first failure of each cause is put into words. */
export class Causes {
  private readonly found = new Map<string, Cause>();

  add(key: string, describe: () => Problem, failure?: FailedCheck, place?: RecordPlace): Cause {
    const { scope, waivers, waiverGroups, lost } = failure ?? {};
    const more = { count: 1, locations: place ? [place] : [], scope, waivers, waiverGroups, lost };
    const known = this.found.get(key);
    if (known) addCause(known, more as Cause);
    else this.found.set(key, { ...describe(), ...more });
    return this.found.get(key) as Cause;
  }

  all(): Bounded<Cause> {
    return { entries: [...this.found], rest: null };
  }
}
