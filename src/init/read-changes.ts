import { parseYaml } from '../files/yaml.js';
import type { Change } from '../impact/answer.js';
import type { Changed } from '../impact/changed.js';
import { withChange, withEvery } from '../impact/make-change.js';
import { valuesFor } from '../impact/reads.js';
import type { OldCode } from '../impact/samples/old-code.js';
import type { Versions } from '../impact/versions.js';
import { declarationOf } from '../impact/wording.js';
import { matches } from '../json/access.js';
import { equal } from '../json/equal.js';
import { contains, formatPath } from '../json/path.js';
import type { Json, JsonObject } from '../json/value.js';
import { sameReading } from '../judge/compare.js';
import type { RawField } from '../project/raw.js';
import { changeText } from './describe.js';
import { rawFieldOf } from './matrix-text.js';
import type { NamedPair } from './reading.js';

/** An old payload, and what the code reads in it. */
export interface ReadPayload {
  payload: Json;
  reading: Json;
}

export interface Declaration {
  declared: RawField;
  text: string;
}

/** A change that the code reads, as `impact` judged it and as it is made in a payload. */
export interface ReadChange {
  name: string;
  judged: Change;
  change: Changed;
  /** The old payload that shows it. Undefined where only the new version can tell the situation. */
  start: ReadPayload | undefined;
  field?: Declaration | undefined;
  /** Where there is no `field`: one that would load, for the user to take. */
  choice?: Declaration | undefined;
}

/** The old payload that a witness was made from: the one that the code reads as the witness ought to be read. */
export async function startOf(
  code: OldCode,
  versions: Versions,
  { kind, old, next, moved }: Changed,
  { witness }: Change,
  sample: ReadPayload,
): Promise<ReadPayload | undefined> {
  if (!witness) return sample;
  const { payload, expected } = witness;
  if (expected === undefined || kind === 'optional') return undefined;
  if (kind !== 'values' && sameReading(expected, sample.reading)) return sample;
  const { changes, pairs } = versions.between('v2', 'v1');
  const back = changes.find((other) => other.old === next && other.next === old);
  const undone = (back && withChange(payload, payload, back, pairs)) ?? payload;
  if (kind === 'values' && equal(undone, payload)) return undefined;
  const held = matches(sample.payload, old.path)[0]?.value;
  // The witness has lost a removed key's value, so those that `impact` tries are tried again.
  const literals = kind === 'removed' && !moved ? code.literals() : undefined;
  const others = literals ? [...valuesFor(old, held, literals), ...literals.texts, ...literals.numbers] : [];
  for (const starts of [[undone], others.map((value) => withEvery(undone, old.path, value))]) {
    const results = await code.results(starts);
    const found = results.findIndex((result) => result.kind === 'reading' && sameReading(expected, result.reading));
    if (found >= 0) return { payload: starts[found] as Json, reading: expected };
  }
  return undefined;
}

function wordsFor({ kind, moved, detail }: Changed): string {
  return detail ?? (kind === 'added' ? 'new' : moved ? 'moved' : 'removed');
}

export function changeWords({ judged: { path, movedTo }, change }: ReadChange): string {
  return `${path}${movedTo === undefined ? '' : ` → ${movedTo}`}: ${wordsFor(change)}`;
}

/** The ways to declare a change, the most telling first: with the units that the values show, and as `impact` would. */
function* declarationsOf({ change, judged }: ReadChange, drafted: readonly NamedPair[]): Generator<Declaration> {
  // A list that became a map is one change, which a field inside it declares.
  const declares = ({ columns, places }: NamedPair): boolean =>
    columns[0].text === judged.path ||
    (places.some(({ keyedBy }) => keyedBy !== undefined) && contains(change.old.path, places[0].path));
  for (const found of drafted.filter(declares)) yield { declared: rawFieldOf(found), text: changeText(found) };
  const line = declarationOf(change, 'v1', 'v2');
  const [declared] = line ? Object.values(parseYaml(line, formatPath(change.old.path)).value as JsonObject) : [];
  if (declared) yield { declared: declared as RawField, text: wordsFor(change) };
}

/** The field for a change, if there is one that `fits` the others, and on which `run` agrees with `impact`. */
export async function fieldFor(
  code: OldCode,
  read: ReadChange,
  drafted: readonly NamedPair[],
  fits: (declared: RawField) => boolean,
): Promise<Pick<ReadChange, 'field' | 'choice'>> {
  const { name, start, judged } = read;
  if (!start) return {};
  let choice: Declaration | undefined;
  for (const field of declarationsOf(read, drafted)) {
    const alone =
      fits(field.declared) && code.projectWith({ [name]: field.declared }, { v1: start.payload }, start.reading);
    if (!alone) continue;
    const answer = await code.run(alone);
    const checks = answer.cells.find(({ version }) => version === 'v2')?.checks ?? [];
    if (judged.ok ? answer.ok : checks.some(({ fixture, ok }) => fixture === 'base' && !ok)) return { field };
    if (judged.ok) choice ??= field;
  }
  return { choice };
}
