// Finds the undeclared keys of a payload that end up in the text that a model is shown.

import { runOne } from '../checks/route.js';
import { listVersionPaths } from '../fields/field.js';
import { getValue, walkValues, withoutPath } from '../json/access.js';
import { formatPath, indexesToWildcards, overlaps, type Path } from '../json/path.js';
import { getOwn, type Json } from '../json/value.js';
import type { RoutedCell } from '../judge/claims.js';
import type { Fixture } from '../judge/fixture.js';
import type { Judged } from '../judge/rule.js';
import type { Scenario } from '../project/project.js';
import type { Runners } from '../runners/runners.js';

const MAX_KEYS_TO_TRY = 50;

/** Lists the outermost keys of a payload that are not in the scenario's oldest payload, and belong to no field. */
function listNewKeys({ project }: Runners, scenario: Scenario, payload: Json): Path[] {
  const oldest = project.versions.map(({ name }) => getOwn(scenario.payloads, name)).find((p) => p !== undefined);
  const declared = project.versions.flatMap(({ name }) => listVersionPaths(project, name));
  const found = new Map<string, Path>();
  for (const [location] of walkValues(payload)) {
    const isNew = getValue(oldest, location) === undefined && getValue(oldest, location.slice(0, -1)) !== undefined;
    if (typeof location.at(-1) !== 'string' || !isNew || declared.some((path) => overlaps(path, location))) continue;
    found.set(formatPath(indexesToWildcards(location)), indexesToWildcards(location));
  }
  return [...found.values()].slice(0, MAX_KEYS_TO_TRY);
}

/** A key has leaked if the model is shown another text once that key is removed. */
export async function findLeakedKeys(
  runners: Runners,
  cell: RoutedCell,
  scenario: Scenario,
  fixture: Fixture,
  { run }: Judged,
): Promise<string[]> {
  const { result } = run;
  if (result.kind !== 'model' || (fixture.kind !== 'base' && fixture.kind !== 'extra')) return [];
  const leaked: string[] = [];
  for (const path of listNewKeys(runners, scenario, fixture.payload)) {
    const withoutKey = (await runOne(runners, cell, withoutPath(fixture.payload, path), scenario.context)).result;
    if (withoutKey.kind === 'model' && withoutKey.text !== result.text) leaked.push(formatPath(path));
  }
  return leaked;
}
