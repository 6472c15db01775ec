// The part of `init` that runs the user's code. It examines the code as `impact` does, and returns what a project needs:
// a first scenario, and for each change that the code reads, the fields that would declare it and payloads that show it.

import { withValue } from '../../base/json/access.js';
import { equal } from '../../base/json/compare.js';
import { formatPath, type Path, parsePath } from '../../base/json/path.js';
import { isObject, type Json } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { UNKNOWN_KEY } from '../../engine/checks/mutations.js';
import { listRoutedCells, type RoutedCell } from '../../engine/judge/cells.js';
import type { PathChange } from '../../infer/changes.js';
import { DRAFT_VERSIONS } from '../../infer/columns.js';
import { toRawField } from '../../infer/fields.js';
import { createNamer } from '../../infer/names.js';
import { reshape } from '../../infer/reshape.js';
import type { Field } from '../../project/fields/field.js';
import { sameReading } from '../../runners/compare.js';
import { removeIgnored } from '../../runners/reading.js';
import type { Runners } from '../../runners/runners.js';
import { listFieldsFor } from '../impact/cell-changes.js';
import { examineCell, startProbing } from '../impact/examine.js';
import { splitInHalf } from '../impact/halving.js';
import type { Observation } from '../impact/prober.js';
import { type ImpactTask, listSourceWords, makeEmptyOutput, recordReads } from '../impact/task.js';
import { type Misreading, type ProbedBuild, Upgrade } from '../impact/trial.js';
import { type DeclaredField, describeConversion } from './answer.js';

/** What a scenario is made from. */
export interface ScenarioSource {
  old: Json;
  /** The code's reading of `old`, without the parts that vary from run to run. */
  reading: Json | undefined;
  /** `old` with only the changes that the code does not read. Converting it by the fields makes the others. */
  partlyNew: Json;
  /** A new payload of the same situation, if there is one. */
  next: Json | undefined;
}

/** A change that the code reads. */
export interface ReadChange {
  /** The name of the scenario that shows it, such as `price-removed`. */
  name: string;
  path: string;
  /** `price → price_cents: renamed`. */
  summary: string;
  fields: DeclaredField[];
  /** If it breaks the code: payloads that show how. */
  failure: ScenarioSource | undefined;
  /** It lets the new version hold something that the old one cannot, and the code misreads that. */
  isNewSituation: boolean;
}

export interface CodeFindings {
  sample: ScenarioSource;
  changes: ReadChange[];
  /** The parts of the reading that hold a random id or the time. */
  varyingParts: string[];
  refusesUnknownKeys: boolean;
  /** The samples are different records, so their values were not compared. */
  areUnrelated: boolean;
}

function describeChange({ kind, detail, movedTo }: PathChange, field: Field | undefined): string {
  const { v1, v2 } = field?.at ?? {};
  const description = (v1 && v2 && describeConversion([v1, v2])) || detail;
  if (description) return description;
  if (kind === 'removed') return movedTo ? 'moved' : 'removed';
  return kind === 'added' ? 'new' : 'holds another value';
}

/**
 * The changes that can be made to a sample with no effect on its result. A new key comes with another record's value,
 * so code that already reads the key would see a different situation.
 */
async function keepHarmless(probed: ProbedBuild, sample: Observation, changes: PathChange[]): Promise<PathChange[]> {
  const { prober } = probed;
  const kept: PathChange[] = [];
  const tryToKeep = async (group: PathChange[]): Promise<void> => {
    const changed = await prober.readLike(sample, reshape(sample.payload, [...kept, ...group]));
    if (await prober.areSame(sample, changed)) kept.push(...group);
    else if (group.length > 1) for (const half of splitInHalf(group)) await tryToKeep(half);
  };
  await tryToKeep(changes);
  return kept;
}

export async function examineForDraft(runners: Runners, task: ImpactTask): Promise<CodeFindings> {
  const { project } = runners;
  const [homeCell, cell] = listRoutedCells(project, {}) as [RoutedCell, RoutedCell];
  const words = await listSourceWords(runners);
  const upgrade = new Upgrade(project, ...DRAFT_VERSIONS, task.samples, words, task.pairsAreSure);
  const probed = await startProbing(runners, cell.build, upgrade, { isForGate: false });
  const { trial, guessedFields } = await examineCell(probed, cell, { isForGate: false });
  const { prober, search, samples } = probed;
  const output = makeEmptyOutput();
  recordReads(output, homeCell, [probed]);
  const [nothingTested] = output.findings;
  if (nothingTested || !samples[0])
    throw new FourcellError('usage', nothingTested?.message ?? '', nothingTested?.hint ?? '');
  const { observation: sample, pair } = samples[0];

  const read = upgrade.changes.filter((change) => {
    const isShapeChange = !change.isDoubtful && change.kind !== 'differs' && change.kind !== 'added';
    return trial.misreadings.has(change) || (isShapeChange && search.findReadsInside(change.node).length > 0);
  });
  // Where a key that the code reads has moved, only a field may write its new place.
  const others = upgrade.changes.filter(
    (change) => !read.includes(change) && !read.some(({ movedTo }) => movedTo === change.node),
  );
  const unread = await keepHarmless(probed, sample, others);

  const varyingParts = [...prober.varyingParts.keys()];
  const varyingPaths = varyingParts.map((part) => parsePath(part) as Path);
  const getStableReading = ({ result }: Observation): Json | undefined =>
    result.kind === 'reading' ? removeIgnored(result.reading, varyingPaths) : undefined;
  const toScenarioSource = (old: Observation, next: Json | undefined): ScenarioSource => ({
    old: old.payload,
    reading: getStableReading(old),
    partlyNew: reshape(old.payload, unread),
    next,
  });

  // `run` must ignore the parts that vary, so it would pass a misreading that shows only there.
  for (const [{ node }, { before, after, isNewSituation }] of trial.misreadings) {
    const reading = getStableReading(before);
    if (varyingParts.length === 0 || isNewSituation || reading === undefined) continue;
    if (!sameReading(reading, getStableReading(after))) continue;
    throw new FourcellError(
      'usage',
      `the change at ${formatPath(node.path)} breaks the code only at ${varyingParts.join(', ')}, which also varies from run to run, so a project cannot test it`,
      'Have the code take the time or the id from its second argument, and pass that with --context.',
    );
  }

  if (equal(getStableReading(sample), {})) {
    const hint = 'Give a sample in which it finds something, or make it return all that it understood.';
    throw new FourcellError('usage', 'the code reads the old sample as {}, which leaves nothing to expect', hint);
  }

  const showMisreading = ({ before, after, isNewSituation }: Misreading): ScenarioSource => {
    const source = toScenarioSource(before, after.payload);
    // No old payload and no right reading go with a new situation.
    return isNewSituation ? { ...source, old: after.payload, reading: undefined } : source;
  };
  const nameChange = createNamer();
  const nameField = createNamer();
  const changes = read.map((change): ReadChange => {
    const { node, kind, movedTo } = change;
    const path = formatPath(node.path);
    const misreading = trial.misreadings.get(change);
    const fields = listFieldsFor(change, guessedFields);
    const description = describeChange(change, fields.length === 1 ? fields[0] : undefined);
    return {
      name: `${nameChange(node.path)}-${kind}`,
      path,
      summary: `${path}${movedTo ? ` → ${formatPath(movedTo.path)}` : ''}: ${description}`,
      fields: fields.map((field) => ({
        name: nameField(field.at.v1?.path ?? []),
        old: formatPath(field.at.v1?.path ?? node.path),
        new: formatPath(field.at.v2?.path ?? node.path),
        change: describeChange(change, field),
        declaration: toRawField(field),
      })),
      failure: misreading && showMisreading(misreading),
      isNewSituation: misreading?.isNewSituation === true,
    };
  });

  const withUnknownKey = isObject(sample.payload)
    ? await prober.readLike(sample, withValue(sample.payload, [UNKNOWN_KEY], true))
    : undefined;
  return {
    sample: toScenarioSource(sample, pair?.next),
    changes,
    varyingParts,
    refusesUnknownKeys: withUnknownKey?.result.kind === 'rejected' && trial.misreadings.size === 0,
    areUnrelated: !upgrade.hasSurePairs,
  };
}
