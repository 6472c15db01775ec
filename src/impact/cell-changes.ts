// Turns what the tests found in one cell into the entries of the answer: a change, its verdict and its witness.

import { type Causes, describeFailure } from '../evidence/cause.js';
import { makeFindingId } from '../evidence/finding.js';
import { countVerdict, type Tally } from '../evidence/tally.js';
import { closeEmbeddedJson } from '../fields/embedded.js';
import { type Field, getPlace, listPlacePaths } from '../fields/field.js';
import { DRAFT_VERSIONS } from '../infer/both.js';
import type { PathChange } from '../infer/changes.js';
import { sketchField, toRawField } from '../infer/fields.js';
import { findValues, type Profile } from '../infer/profile.js';
import { toInlineYaml } from '../infer/yaml-text.js';
import { contains, formatPath, indexesToWildcards, overlaps, type Path } from '../json/path.js';
import type { Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import { differences } from '../judge/compare.js';
import { toReportable } from '../judge/reading.js';
import type { Result } from '../judge/result.js';
import { failing, type Judged } from '../judge/rule.js';
import type { Problem } from '../problems/catalogue.js';
import { dropQuotedValues, keepOnlyPaths } from '../traces/quote.js';
import type { Change, ChangeWitness } from './answer.js';
import type { CellExamination } from './examine.js';
import type { Misreading, ProbedBuild } from './trial.js';
import { describeMisreading, describeStaleRead } from './wording.js';

/** What one cell makes of one change. */
export interface ChangeInCell
  extends Pick<Change, 'from' | 'to' | 'path' | 'kind' | 'movedTo' | 'detail' | 'seenIn' | 'field' | 'declaration'> {
  build: string;
  isRead: boolean;
  witness?: Omit<ChangeWitness, 'waived'> | undefined;
}

const readingIn = (result: Result): Json | undefined =>
  result.kind === 'reading' ? toReportable(result.reading) : undefined;

/** The fields that say how a change converts: those that the pairs confirm, or else a sketch from names and sizes. */
export function listFieldsFor(change: PathChange, guessed: readonly Field[]): Field[] {
  const confirmed = guessed.filter(({ at }) => contains(change.node.path, at[DRAFT_VERSIONS[0]]?.path ?? []));
  return confirmed.length > 0 ? confirmed : [sketchField(change) ?? []].flat();
}

/** Where a removed key went. The values of a pair tell that better than names do. */
function findNewPath(change: PathChange, guessed: readonly Field[]): Path | undefined {
  if (change.kind !== 'removed') return undefined;
  const field = guessed.find(
    ({ at }) => formatPath(at[DRAFT_VERSIONS[0]]?.path ?? []) === formatPath(change.node.path),
  );
  return field?.at[DRAFT_VERSIONS[1]]?.path ?? change.movedTo?.path;
}

/** Of recorded traffic, a witness keeps only the changed values, and the parts of the readings that differ. */
function makeWitness(
  cell: RoutedCell,
  paths: Path[],
  misreading: Misreading,
): Omit<ChangeWitness, 'build' | 'problem' | 'finding' | 'waived'> {
  const { before, after, isRecorded } = misreading;
  const expected = misreading.hasNoExpectedReading ? undefined : readingIn(misreading.expected ?? before.result);
  const actual = readingIn(after.result);
  const message = 'message' in after.result ? after.result.message : undefined;
  if (!isRecorded)
    return {
      payload: closeEmbeddedJson(cell.project, after.destination.version, after.payload),
      expected,
      actual,
      message,
    };
  const differing = [...differences(expected, actual)].map(({ location }) => indexesToWildcards(location));
  const parts = differing.filter((path) => path.length > 0 && overlaps(path, misreading.part ?? []));
  const cut = (reading: Json | undefined): Json | undefined =>
    reading === undefined || parts.length === 0 ? undefined : keepOnlyPaths(reading, parts);
  const payload = keepOnlyPaths(after.payload, paths);
  return {
    payload,
    expected: cut(expected),
    actual: cut(actual),
    message: message && dropQuotedValues(message, after.payload),
  };
}

/** Counts a failure in its cell, and returns its witness. */
function recordFailure(
  cell: RoutedCell,
  change: PathChange,
  misreading: Misreading,
  problem: Problem,
  tally: Tally,
  causes: Causes,
): ChangeInCell['witness'] {
  const { before, after } = misreading;
  const { kind } = after.result;
  const outcome = kind === 'reading' || kind === 'model' ? 'wrong' : kind;
  const verdict = failing(outcome, outcome === 'wrong' ? 'wrong-reading' : outcome === 'error' ? 'error' : 'refused');
  const judged: Judged = { rule: { kind: 'preserve', expected: before.result }, run: after.run, verdict };
  const key = `${change.kind} ${formatPath(change.node.path)}`;
  countVerdict(tally, verdict);
  causes.add(
    key,
    () => problem,
    describeFailure('impact', cell, { kind: 'change', field: undefined, changed: change.node.path }, judged, {
      code: problem.code,
    }),
  );
  const paths = [change.node.path, ...(change.movedTo ? [change.movedTo.path] : [])];
  const finding = makeFindingId('impact', { build: cell.build.id, version: cell.version }, key);
  return { build: cell.build.id, finding, ...makeWitness(cell, paths, misreading), problem };
}

function listSources({ node, isInSchema }: PathChange, { upgrade }: ProbedBuild): Change['seenIn'] {
  const holdsIt = (isRecorded: boolean): boolean =>
    [...upgrade.oldSamples, ...upgrade.newSamples].some(
      (sample) => (sample.isRecorded ?? false) === isRecorded && findValues(node, sample.payload).length > 0,
    );
  const isSampled = node.old.values.length + node.next.values.length > 0;
  const seenIn = {
    schema: isInSchema,
    samples: isSampled && (!upgrade.hasRecordedSamples || holdsIt(false)),
    traces: isSampled && upgrade.hasRecordedSamples && holdsIt(true),
  };
  return (['schema', 'samples', 'traces'] as const).filter((source) => seenIn[source]);
}

/** The entry of each change between the two versions of a cell. With no `examined`, the cell was not judged. */
export function recordChanges(
  { probed, cell }: { probed: ProbedBuild; cell: RoutedCell },
  examined: CellExamination | undefined,
  tally: Tally,
  causes: Causes,
): ChangeInCell[] {
  const { upgrade, search } = probed;
  const guessed = examined?.guessedFields ?? [];
  const listed = upgrade.changes.filter((change) => !change.isDoubtful || examined?.trial.misreadings.has(change));
  const newPaths = new Map(listed.map((change) => [change, findNewPath(change, guessed)]));
  const destinations = new Set([...newPaths.values()].map((path) => path && formatPath(path)));
  const findField = ({ path }: Profile, version: string): Field | undefined =>
    cell.project.fields.find((field) =>
      listPlacePaths(getPlace(field, version)).some((declared) => overlaps(declared, path)),
    );

  return listed.flatMap((change): ChangeInCell[] => {
    const { node, kind, detail } = change;
    const path = formatPath(node.path);
    const misreading =
      cell.isBare && examined?.trial.misreadings.get(change)?.hasNoExpectedReading
        ? undefined
        : examined?.trial.misreadings.get(change);
    // A key that another has moved to is a part of that change.
    if (kind === 'added' && destinations.has(path) && !misreading) return [];
    const newPath = newPaths.get(change);
    const movedTo = newPath && formatPath(newPath);
    const field = findField(node, kind === 'added' ? cell.version : cell.build.reads);
    const isRead =
      misreading !== undefined ||
      (kind === 'added' ? examined?.newKeysRead.has(node) === true : search.findReadsInside(node).length > 0);
    const entry = {
      from: upgrade.from,
      to: upgrade.to,
      path,
      kind,
      movedTo,
      detail,
      seenIn: listSources(change, probed),
      field: field?.name ?? null,
      build: cell.build.id,
      isRead,
    };
    if (!misreading) {
      if (isRead && examined) countVerdict(tally, { outcome: 'preserved' });
      return [entry];
    }
    const problem = describeMisreading(cell, change, movedTo, misreading);
    const fields = field ? [] : listFieldsFor(change, guessed);
    const lines = fields.map(
      (one) => `${toInlineYaml(one.name)}: ${toInlineYaml(toRawField(one, [upgrade.from, upgrade.to]) as Json)}`,
    );
    return [
      {
        ...entry,
        witness: recordFailure(cell, change, misreading, problem, tally, causes),
        declaration: lines.join('\n') || undefined,
      },
    ];
  });
}

/** The entry of each key that `from` had, and that the cell's build still reads though its own version has dropped it. */
export function recordStaleReads(
  cell: RoutedCell,
  from: string,
  stale: ReadonlyMap<PathChange, Misreading>,
  tally: Tally,
  causes: Causes,
): ChangeInCell[] {
  return [...stale].map(([change, misreading]) => {
    const path = formatPath(change.node.path);
    const movedTo = change.movedTo && formatPath(change.movedTo.path);
    const witness = recordFailure(
      cell,
      change,
      misreading,
      describeStaleRead(cell.build, path, movedTo),
      tally,
      causes,
    );
    const seenIn: Change['seenIn'] = [change.isInSchema ? 'schema' : 'samples'];
    return {
      from,
      to: cell.version,
      path,
      kind: 'removed',
      movedTo,
      seenIn,
      field: null,
      build: cell.build.id,
      isRead: true,
      witness,
    };
  });
}
