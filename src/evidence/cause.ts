import type { Location } from '../json/path.js';
import { formatPath, generalise } from '../json/path.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import type { SourceName } from '../project/project.js';
import type { Bounded } from './bounded.js';
import { addBounded } from './bounded.js';
import type { RecordPlace } from './finding.js';
import type { Scope, Subject } from './waivers.js';
import { scopeOf, selecting, widen } from './waivers.js';

/** A failing check, as causes group it. */
export interface FailedCheck extends Subject {
  code: string;
  /** The adapter that stopped the payload, or that wrote one which its target refuses. */
  adapter: string | null;
  /** The waivers that select it, by their place in the matrix file. */
  waivers: number[];

  /** It cost a time limit or a process. */
  lost: boolean;
}

/** The checks that failed for one reason. Its words are about the first of them. */
export interface Cause extends Problem {
  count: number;
  /** For recorded payloads: where the first few are. */
  locations: RecordPlace[];
  // A stored replay may lack what follows.
  scope?: Scope | undefined;
  waivers?: number[] | undefined;
  lost?: boolean | undefined;
  /** No claim or policy requires these checks. */
  unrequired?: boolean | undefined;
}

const MOST_CAUSES = 10;
const MOST_LOCATIONS = 3;

/** Whether a payload was never put to the build, because it had hung too often before. */
export function wasAbandoned({ run }: Judged): boolean {
  return run.result.kind === 'error' && run.result.cost === 'abandoned';
}

export function blamedAdapter({ run, verdict }: Judged): string | null {
  if (verdict.problem === 'invalid-output') return run.invalid?.receipt.name ?? null;
  return run.delivered === undefined ? (run.receipts.at(-1)?.name ?? null) : null;
}

export function failureOf(
  command: SourceName,
  cell: RoutedCell,
  fixture: Pick<Fixture, 'kind' | 'field' | 'changed'>,
  found: Judged,
  scenario: string | null = null,
): FailedCheck {
  const { outcome, problem, differences } = found.verdict;
  const { result } = found.run;
  // A reading that is at fault with nothing to compare it with is at fault as a whole.
  const paths = fixture.changed
    ? [fixture.changed]
    : (differences?.map(({ location }) => location) ?? (result.kind === 'reading' ? [[]] : []));
  const subject: Subject = {
    build: cell.build.id,
    version: cell.version,
    fixture: fixture.kind,
    field: fixture.field?.name ?? null,
    scenario,
    outcome,
    paths,
  };
  const waivers = selecting(cell.project.waivers, command, subject);
  const lost = result.kind === 'error' && result.cost !== undefined;
  return Object.assign(subject, {
    code: problem as string,
    adapter: blamedAdapter(found),
    waivers,
    lost,
  });
}

/** What failures of one cell share when one thing causes them: the problem, who stopped the payload, where the readings part. */
export function causeKey({ fixture, field, code, adapter, waivers, paths: [first] }: FailedCheck): string {
  const at = first ? formatPath(generalise(first as Location)) : '';
  const kind = `${fixture}\n${field ?? ''}\n`;
  // Waived causes sort last and are few, so that they never crowd out another.
  return waivers.length > 0 ? `~${waivers}\n${kind}${code}` : `\n${kind}${code} ${adapter ?? ''} ${at}`;
}

function addCause(into: Cause, more: Cause): void {
  into.count += more.count;
  if (into.locations.length < MOST_LOCATIONS)
    into.locations = [...into.locations, ...more.locations].slice(0, MOST_LOCATIONS);
  if (into.scope && more.scope) widen(into.scope, more.scope);
  into.lost ||= more.lost;
}

export function addCauses(into: Bounded<Cause>, more: Bounded<Cause>): void {
  addBounded(into, more, MOST_CAUSES, addCause);
}

/** Gathers failures by their key. Only a cause's first is put into words. */
export class Causes {
  private readonly found = new Map<string, Cause>();

  add(key: string, word: () => Problem, failure?: FailedCheck, place?: RecordPlace): Cause {
    const scope = failure && scopeOf(failure);
    const more = { count: 1, locations: place ? [place] : [], scope, waivers: failure?.waivers, lost: failure?.lost };
    const known = this.found.get(key);
    if (known) addCause(known, more as Cause);
    else this.found.set(key, { ...word(), ...more });
    return this.found.get(key) as Cause;
  }

  all(): Bounded<Cause> {
    return { entries: [...this.found], rest: null };
  }
}
