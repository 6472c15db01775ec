// Turns what the tests found in one cell into the entries and sentences of the answer.

import { equal } from '../../base/json/compare.js';
import { contains, formatPath, indexesToWildcards, overlaps } from '../../base/json/path.js';
import { show, toInlineYaml } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import type { Problem } from '../../base/problems/catalogue.js';
import { Causes, describeFailure } from '../../engine/evidence/cause.js';
import type { CellTally } from '../../engine/evidence/conclude.js';
import { describeDifference, formatReading, toReportedReading } from '../../engine/evidence/explain.js';
import { makeFindingId, type RecordPlace } from '../../engine/evidence/finding.js';
import { countVerdict, emptyTally } from '../../engine/evidence/tally.js';
import type { RoutedCell } from '../../engine/judge/cells.js';
import type { ChangeKind, PathChange } from '../../infer/changes.js';
import { NEW, OLD } from '../../infer/columns.js';
import { getDraftPath, guessFieldFromChange, toRawField } from '../../infer/fields.js';
import { findValues } from '../../infer/profile.js';
import { hasAffectedKind } from '../../infer/reshape.js';
import { closeEmbeddedJson } from '../../project/fields/embedded.js';
import { type Field, getPlace, listPlacePaths } from '../../project/fields/field.js';
import type { Build } from '../../project/project.js';
import { differences } from '../../runners/compare.js';
import { failing, isRefusal, type Judged, type Result } from '../../runners/result.js';
import { dropQuotedValues, keepOnlyPaths } from '../../traces/redact.js';
import type { Change, ChangeWitness } from './answer.js';
import type { CellExamination } from './examine.js';
import type { Observation } from './prober.js';
import type { Misreading, ProbedBuild, SamplePayload, Upgrade } from './trial.js';

const HINTS: Readonly<Record<ChangeKind, string>> = {
  removed: 'Make the code read the value from its new place, or do without it.',
  added: 'Make the code ignore keys that it does not know.',
  retyped: 'Make the code accept both forms.',
  values: 'Make the code handle the member, or refuse those that it does not know.',
  optional: 'Make the code refuse a payload that lacks the value, or read it as its default.',
  scaled: 'Make the code tell the two units apart.',
  differs: 'Make the code read the new value as it read the old one.',
};

/** What a build did with a payload, in a few words. */
export function describeResult(result: Result): string {
  if (result.kind === 'reading') return `it read ${formatReading(result.reading)}`;
  return `it ${isRefusal(result) ? 'refused' : 'failed'} ("${'message' in result ? result.message : ''}")`;
}

/** Says what changed, as in "`price` is gone in the new version". */
function describeChange(
  { node, kind, detail }: PathChange,
  movedTo: string | undefined,
  version: string,
  { before, after }: Misreading,
): string {
  const path = node.path.length === 0 ? 'the payload' : `\`${formatPath(node.path)}\``;
  const where = version === 'new' ? 'in the new version' : `in ${version}`;
  if (kind === 'removed')
    return `${path} is gone ${detail ?? where}${movedTo ? `, and seems to have moved to \`${movedTo}\`` : ''}`;
  if (kind === 'added') return `${path} is new ${where}`;
  if (kind === 'retyped') return `${path} changes from ${detail} ${where}`;
  if (kind === 'scaled') return `${path} is ${detail} ${where}`;
  if (kind !== 'differs') return `${path} ${detail} ${where}`;
  const [change] = differences(findValues(node, before.payload), findValues(node, after.payload));
  const isOneValue = change && change.location.length === 1 && node.path.length > 0;
  return isOneValue
    ? `${path} was ${show(change.expected)} and is ${show(change.actual)} ${where}`
    : `${path} differs ${where}`;
}

/** Says what the build did wrong, as in "read due as 2598, not 25.98". */
export function describeEffect(misreading: Misreading, isRecorded: boolean = false): string {
  const { after, part = [] } = misreading;
  const expected = misreading.expected ?? misreading.before.result;
  const { result } = after;
  const quote = (message: string): string => `"${isRecorded ? dropQuotedValues(message, after.payload) : message}"`;
  if (result.kind === 'error') return `failed (${quote(result.message)})`;
  if (isRefusal(result))
    return `refused (${quote(result.message)})${isRefusal(expected) ? ', but only after making other calls' : ''}`;
  if (result.kind !== 'reading' || expected.kind !== 'reading') {
    const earlier = isRefusal(expected) ? 'refused' : 'failed on';
    return `accepted a payload that it ${earlier} before (${quote('message' in expected ? expected.message : '')})`;
  }
  const all = [...differences(expected.reading, result.reading)];
  const difference = all.find(({ location }) => overlaps(location, part)) ?? all[0];
  return difference
    ? `read ${describeDifference(difference, expected.reading, result.reading)}`
    : 'no longer finds a value';
}

function describeMisreading(
  cell: RoutedCell,
  change: PathChange,
  movedTo: string | undefined,
  misreading: Misreading,
  isRecorded: boolean,
): Problem {
  const { run, result } = misreading.after;
  const cause = describeChange(change, movedTo, cell.version, misreading);
  let otherHint = 'To test an adapter instead, give the same arguments to "fourcell init".';
  if (cell.project.file !== '') otherHint = 'Or bridge it with an adapter.';
  else if (cell.consumer.builds.length > 1) otherHint = 'Or keep sending the old form.';
  const hint = `${HINTS[change.kind]} ${otherHint}`;
  if (misreading.hasNoExpectedReading) {
    return {
      code: 'unknown-member',
      message: `${cause}, and ${cell.build.id} treats that as it treats any unknown value`,
      hint,
    };
  }
  const who = run.delivered === undefined ? `adapter ${run.receipts.at(-1)?.name}` : cell.build.id;
  return {
    code: result.kind === 'error' ? 'error' : 'change-misread',
    message: `${who} ${describeEffect(misreading, isRecorded)}: ${cause}`,
    hint,
  };
}

/** The problem of a build that reads the new payload correctly, but not the old one. */
export function describeNeedOfNewPayload(cell: RoutedCell, change: PathChange, misreading: Misreading): Problem {
  const effect = describeEffect({ ...misreading, before: misreading.after, after: misreading.before });
  const message = `On the old payload, ${cell.build.id} ${effect}: ${describeChange(change, undefined, cell.version, misreading)}`;
  return { code: 'change-misread', message, hint: HINTS.retyped };
}

function describeStaleRead(build: Build, path: string, movedTo: string | undefined): Problem {
  return {
    code: 'reads-removed-key',
    message: `${build.id} still reads \`${path}\`, which ${build.reads} no longer has${movedTo ? `, and never reads \`${movedTo}\`` : ''}`,
    hint: movedTo ? `Make it read ${movedTo}.` : 'Make it do without that key, or put the key back in the version.',
  };
}

/** What one cell makes of one change. */
export interface ChangeInCell
  extends Pick<Change, 'from' | 'to' | 'path' | 'kind' | 'movedTo' | 'detail' | 'seenIn' | 'field' | 'declaration'> {
  build: string;
  isRead: boolean;
  witness?: Omit<ChangeWitness, 'waived'> | undefined;
}

/** The fields that say how a change converts: those that the pairs confirm, or else a guess from names and sizes. */
export function listFieldsFor(change: PathChange, guessed: readonly Field[]): Field[] {
  const confirmed = guessed.filter((field) => contains(change.node.path, getDraftPath(field, OLD)));
  return confirmed.length > 0 ? confirmed : [guessFieldFromChange(change) ?? []].flat();
}

/** Where a removed key went. The values of a pair tell that better than names do. */
function findNewPath(change: PathChange, guessed: readonly Field[]): string | undefined {
  if (change.kind !== 'removed') return undefined;
  const field = guessed.find((one) => formatPath(getDraftPath(one, OLD)) === formatPath(change.node.path));
  const path = field ? getDraftPath(field, NEW) : change.movedTo?.path;
  return path && formatPath(path);
}

function mayHoldTraffic(upgrade: Upgrade, { isFromRealPair }: Misreading): boolean {
  return upgrade.hasRecordedSamples && !isFromRealPair;
}

/** The first of some recorded payloads that has what a call's payload has at the changed path, or at least its shape. */
function findRecordLike(call: Observation, change: PathChange, samples: SamplePayload[]): RecordPlace | undefined {
  const [shown] = findValues(change.node, call.payload);
  const records = samples
    .filter(({ payload, location }) => location && hasAffectedKind(change, payload))
    .map(({ payload, location }) => ({ location, values: findValues(change.node, payload) }));
  const withSameValue = records.find(({ values }) => values.some((value) => equal(value, shown)));
  return (withSameValue ?? records.find(({ values }) => (values.length === 0) === (shown === undefined)))?.location;
}

/** Where a record of each version is that shows a change. */
function locateRecords(upgrade: Upgrade, change: PathChange, { before, after }: Misreading): RecordPlace[] {
  // For a stale read, it is `before` that has the other version's key.
  const isStaleRead = after.destination.version === upgrade.from;
  const own = isStaleRead ? after : before;
  const other = isStaleRead ? before : after;
  return [
    own.location ?? findRecordLike(own, change, upgrade.oldSamples),
    findRecordLike(other, change, upgrade.newSamples),
  ].filter((location) => location !== undefined);
}

/** Of recorded traffic, a witness keeps only the changed values, and the parts of the readings that differ. */
function makeWitness(
  cell: RoutedCell,
  upgrade: Upgrade,
  change: PathChange,
  misreading: Misreading,
): Omit<ChangeWitness, 'build' | 'problem' | 'finding' | 'waived'> {
  const { before, after } = misreading;
  const expected = misreading.hasNoExpectedReading
    ? undefined
    : toReportedReading(misreading.expected ?? before.result);
  const actual = toReportedReading(after.result);
  const message = 'message' in after.result ? after.result.message : undefined;
  if (!mayHoldTraffic(upgrade, misreading)) {
    return {
      payload: closeEmbeddedJson(cell.project, after.destination.version, after.payload),
      expected,
      actual,
      message,
    };
  }
  const differing = [...differences(expected, actual)].map(({ location }) => indexesToWildcards(location));
  const parts = differing.filter((path) => path.length > 0 && overlaps(path, misreading.part ?? []));
  const cut = (reading: Json | undefined): Json | undefined =>
    reading === undefined || parts.length === 0 ? undefined : keepOnlyPaths(reading, parts);
  const locations = locateRecords(upgrade, change, misreading);
  return {
    payload: keepOnlyPaths(after.payload, [change.node.path, ...(change.movedTo ? [change.movedTo.path] : [])]),
    locations: locations.length > 0 ? locations : undefined,
    expected: cut(expected),
    actual: cut(actual),
    message: message && dropQuotedValues(message, after.payload),
  };
}

function listSources({ node, isInSchema }: PathChange, upgrade: Upgrade): Change['seenIn'] {
  const isInSamples = (isRecorded: boolean): boolean =>
    [...upgrade.oldSamples, ...upgrade.newSamples].some(
      (sample) => (sample.location !== undefined) === isRecorded && findValues(node, sample.payload).length > 0,
    );
  const isSampled = node.old.values.length + node.next.values.length > 0;
  const seenIn = {
    schema: isInSchema,
    samples: isSampled && (!upgrade.hasRecordedSamples || isInSamples(false)),
    traces: isSampled && upgrade.hasRecordedSamples && isInSamples(true),
  };
  return (['schema', 'samples', 'traces'] as const).filter((source) => seenIn[source]);
}

/** The lines that would declare a change under `fields`. Undefined if no field could. */
function writeDeclaration(change: PathChange, guessed: readonly Field[], { from, to }: Upgrade): string | undefined {
  const lines = listFieldsFor(change, guessed).map(
    (field) => `${toInlineYaml(field.name)}: ${toInlineYaml(toRawField(field, [from, to]) as Json)}`,
  );
  return lines.join('\n') || undefined;
}

const PROBLEM_BY_OUTCOME = {
  wrong: 'wrong-reading',
  error: 'error',
  rejected: 'refused',
  unresolved: 'refused',
} as const;

/** Gathers the entries of one cell, and counts its outcomes. */
export class CellRecorder {
  readonly changes: ChangeInCell[] = [];
  private readonly tally = emptyTally();
  private readonly causes = new Causes();

  constructor(private readonly cell: RoutedCell) {}

  /** Adds an entry for each change between the cell's two versions. With no `examined`, the cell was not judged. */
  addChanges({ upgrade, search }: ProbedBuild, examined: CellExamination | undefined): void {
    const { cell } = this;
    const guessed = examined?.guessedFields ?? [];
    const listed = upgrade.changes.filter((change) => !change.isDoubtful || examined?.trial.misreadings.has(change));
    const newPaths = new Map(listed.map((change) => [change, findNewPath(change, guessed)]));
    const destinations = new Set(newPaths.values());

    for (const [change, movedTo] of newPaths) {
      const { node, kind, detail } = change;
      const path = formatPath(node.path);
      const found = examined?.trial.misreadings.get(change);
      const misreading = cell.isBare && found?.hasNoExpectedReading ? undefined : found;
      // If a removed key moved to this added key, the entry of the removal covers both.
      if (kind === 'added' && destinations.has(path) && !misreading) continue;
      const version = kind === 'added' ? cell.version : cell.build.reads;
      const field = cell.project.fields.find((one) =>
        listPlacePaths(getPlace(one, version)).some((declared) => overlaps(declared, node.path)),
      );
      const isRead =
        kind === 'added' ? examined?.newKeysRead.has(node) === true : search.findReadsInside(node).length > 0;
      const { from, to } = upgrade;
      const seenIn = listSources(change, upgrade);
      const entry = { from, to, path, kind, movedTo, detail, seenIn, field: field?.name ?? null };
      if (misreading) {
        const problem = describeMisreading(cell, change, movedTo, misreading, mayHoldTraffic(upgrade, misreading));
        const declaration = field ? undefined : writeDeclaration(change, guessed, upgrade);
        this.addFailure({ ...entry, declaration }, upgrade, change, misreading, problem);
      } else {
        if (isRead && examined) countVerdict(this.tally, { outcome: 'preserved' });
        this.changes.push({ ...entry, build: cell.build.id, isRead });
      }
    }
  }

  /** Adds a key that an earlier version had, and that the build still reads though its own version has dropped it. */
  addStaleRead(upgrade: Upgrade, change: PathChange, misreading: Misreading): void {
    const path = formatPath(change.node.path);
    const movedTo = change.movedTo && formatPath(change.movedTo.path);
    const seenIn: Change['seenIn'] = [change.isInSchema ? 'schema' : 'samples'];
    const entry = { from: upgrade.to, to: upgrade.from, path, kind: change.kind, movedTo, seenIn, field: null };
    this.addFailure(entry, upgrade, change, misreading, describeStaleRead(this.cell.build, path, movedTo));
  }

  toTally(): CellTally {
    const { build, version, line, claim } = this.cell;
    const counts = { ...this.tally, causes: this.causes.all() };
    return {
      ...counts,
      build: build.id,
      version,
      line,
      claim: claim === 'undeclared' ? 'direct' : claim,
      mustPreserve: false,
    };
  }

  private addFailure(
    entry: Omit<ChangeInCell, 'build' | 'isRead'>,
    upgrade: Upgrade,
    change: PathChange,
    misreading: Misreading,
    problem: Problem,
  ): void {
    const { cell } = this;
    const { before, after } = misreading;
    const { kind } = after.result;
    const outcome = kind === 'reading' || kind === 'model' ? 'wrong' : kind;
    const verdict = failing(outcome, PROBLEM_BY_OUTCOME[outcome]);
    const judged: Judged = { rule: { kind: 'preserve', expected: before.result }, run: after.run, verdict };
    const fixture = { kind: 'change', field: undefined, changed: change.node.path } as const;
    const failure = describeFailure('impact', cell, fixture, judged, { code: problem.code });
    const witness = makeWitness(cell, upgrade, change, misreading);
    const key = `${entry.kind} ${entry.path}`;
    countVerdict(this.tally, verdict);
    this.causes.add(key, () => problem, failure, witness.locations);
    const build = cell.build.id;
    const finding = makeFindingId('impact', { build, version: cell.version }, key);
    this.changes.push({ ...entry, build, isRead: true, witness: { build, finding, ...witness, problem } });
  }
}
