// The part of `init` that runs the user's code. It examines the code as `impact` does, and returns what a project needs:
// a first scenario, and for each change that the code reads, the fields that would declare it and payloads that show it.

import { EXTRA_KEY } from '../checks/changes.js';
import { listFieldsFor } from '../impact/cell-changes.js';
import { examineCell, startProbing } from '../impact/examine.js';
import type { Observation } from '../impact/prober.js';
import { emptyOutput, type ImpactTask, listSourceWords, recordReads } from '../impact/task.js';
import { Upgrade } from '../impact/upgrade.js';
import { VERSIONS } from '../infer/both.js';
import type { ChangeKind } from '../infer/changes.js';
import { toRawField } from '../infer/fields.js';
import { namer } from '../infer/namer.js';
import { reshape } from '../infer/reshape.js';
import { withValue } from '../json/access.js';
import { formatPath } from '../json/path.js';
import { isObject, type Json } from '../json/value.js';
import { type RoutedCell, routedCells } from '../judge/claims.js';
import { FourcellError } from '../problems/error.js';
import type { RawField } from '../project/raw.js';
import type { Runners } from '../runners/runners.js';

/** An old payload, with what the code reads in it. */
export interface ReadPayload {
  old: Json;
  reading: Json | undefined;
  /** The same in the new shape, but for the changes that the code reads. Fields are to make those. */
  partlyNew: Json;
  /** A new payload that goes with it, if there is one. */
  next: Json | undefined;
}

export interface ReadChange {
  name: string;
  path: string;
  kind: ChangeKind;
  /** `price → price_cents: moved`. */
  summary: string;
  fields: [name: string, field: RawField][];
  /** If it breaks the code: payloads that show how. */
  failure?: (ReadPayload & { isNewSituation: boolean }) | undefined;
}

export interface CodeFindings {
  sample: ReadPayload;
  changes: ReadChange[];
  /** The parts of the reading that hold a random id or the time. */
  varyingParts: string[];
  refusesUnknownKeys: boolean;
  /** The samples are different records, so their values were not compared. */
  areUnrelated: boolean;
}

export async function examineForDraft(runners: Runners, task: ImpactTask): Promise<CodeFindings> {
  const { project } = runners;
  const [home, cell] = routedCells(project, {}) as [RoutedCell, RoutedCell];
  const upgrade = new Upgrade(project, ...VERSIONS, task.samples, await listSourceWords(runners), task.pairsAreSure);
  const probed = await startProbing(runners, cell.build, upgrade, { isForGate: false });
  const { trial, guessedFields } = await examineCell(probed, cell, { isForGate: false });
  const { prober, search, samples } = probed;
  const output = emptyOutput();
  recordReads(output, home, [probed]);
  const [untested] = output.findings;
  const [first] = samples;
  if (untested || !first) throw new FourcellError('usage', untested?.message ?? '', untested?.hint ?? '');

  const read = upgrade.changes.filter((change) => {
    const isShapeChange = !change.isDoubtful && change.kind !== 'differs' && change.kind !== 'added';
    return trial.misreadings.has(change) || (isShapeChange && search.findReadsInside(change.node).length > 0);
  });
  // A new key that stands for one which the code reads holds another record's value, so only a field may write it.
  const unread = upgrade.changes.filter(
    (change) => !read.includes(change) && !read.some(({ movedTo }) => movedTo === change.node),
  );
  const describePayload = ({ payload, result }: Observation, next: Json | undefined): ReadPayload => ({
    old: payload,
    reading: result.kind === 'reading' ? result.reading : undefined,
    partlyNew: reshape(upgrade.root, payload, unread),
    next,
  });

  const nameChange = namer();
  const nameField = namer();
  const changes = read.map((change): ReadChange => {
    const { node, kind, detail, movedTo } = change;
    const path = formatPath(node.path);
    const misreading = trial.misreadings.get(change);
    const what =
      detail ?? { removed: movedTo ? 'moved' : 'removed', added: 'new' }[kind as string] ?? 'holds another value';
    return {
      name: nameChange(node.path),
      path,
      kind,
      summary: `${path}${movedTo ? ` → ${formatPath(movedTo.path)}` : ''}: ${what}`,
      fields: listFieldsFor(change, guessedFields).map((field) => [
        nameField(field.at[VERSIONS[0]]?.path ?? []),
        toRawField(field),
      ]),
      failure: misreading && {
        ...describePayload(misreading.before, misreading.after.payload),
        isNewSituation: misreading.isNewSituation === true,
      },
    };
  });

  const { observation } = first;
  const extended = isObject(observation.payload)
    ? await prober.readLike(observation, withValue(observation.payload, [EXTRA_KEY], true))
    : undefined;
  return {
    sample: describePayload(observation, first.pair?.next),
    changes,
    varyingParts: [...prober.varyingParts.keys()],
    refusesUnknownKeys: extended?.result.kind === 'rejected' && trial.misreadings.size === 0,
    areUnrelated: !upgrade.hasSurePairs,
  };
}
