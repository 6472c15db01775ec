// Groups the failing checks of `run` into findings, and lists its open risks: things that fail nothing, but that a
// reviewer should know, such as recorded model answers that no check uses any more.

import { groupBy } from '../../base/collections.js';
import { formatPath } from '../../base/json/path.js';
import { formatCodeList, formatCount, formatList } from '../../base/problems/words.js';
import { Causes, type FailedCheck } from '../../engine/evidence/cause.js';
import { makeFindingId, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import { countVerdict, emptyTally, type Tally } from '../../engine/evidence/tally.js';
import type { Dependence } from '../../engine/judge/cells.js';
import { getDualPhase } from '../../project/fields/dual.js';
import type { Field } from '../../project/fields/field.js';
import type { Model, Project } from '../../project/project.js';
import { computeRecordingKey } from '../../project/stored-files.js';
import type { ProducerResult } from '../verify/tally.js';
import type { CellResult, Check } from './answer.js';
import type { CellChecks, PackedCheck } from './packed.js';

export function isFailing({ required, ok, waived }: Check): boolean {
  return required && !ok && !waived;
}

/** Checks with the same key are one finding. Cell and scenario mostly do not matter, and null counts as missing. */
function makeCauseKey(
  { problem, scenario }: PackedCheck,
  { build, version, fixture, field, adapter }: FailedCheck,
): string {
  if (problem?.code === 'no-reference') return JSON.stringify([problem.code, build.split('@')[0], scenario]);
  if (problem?.code === 'round-trip') return problem.code;
  const isWholePayload = fixture === 'base' || fixture === 'valid';
  return JSON.stringify([
    problem?.code,
    adapter,
    adapter ? null : build,
    fixture === 'null' ? 'missing' : fixture,
    field,
    isWholePayload ? version : null,
  ]);
}

/** Counts one cell's checks, and gives each failing check the id of its finding. */
export function tallyChecks(checks: readonly PackedCheck[]): Tally {
  const tally = emptyTally();
  const causes = new Causes();
  const failedBases = new Map<string, string>();
  const messagesWithNull = new Map<string, string | undefined>();
  for (const check of checks) {
    const { failure, fixture, problem, required, scenario } = check;
    countVerdict(tally, check);
    if (!failure || !problem) continue;
    // Checks share a cause only if they are required alike and waived alike.
    const prefix = `${required} ${failure.waiverGroups.join(' ')} `;
    // If a scenario's own payload is misread, the fixtures made from it fail too, and join that cause.
    const baseKey = problem.code === 'error' ? undefined : failedBases.get(prefix + scenario);
    const key = baseKey ?? prefix + makeCauseKey(check, failure);
    if (fixture === 'base' && problem.code !== 'invalid-output' && problem.code !== 'noisy') {
      failedBases.set(prefix + scenario, key);
    }
    const cause = causes.add(key, () => problem, failure);
    cause.unrequired = !required;
    check.finding = makeFindingId('run', failure, key);
    if (cause.count === 1 && fixture === 'missing') messagesWithNull.set(key, check.messageWithNull);
    else if (fixture === 'null') cause.message = messagesWithNull.get(key) ?? cause.message;
  }
  return { ...tally, causes: causes.all() };
}

export function makeUntestedFinding({ build, version, line }: CellResult): NewFinding {
  const message = `${build} was not tested on ${version}: no scenario has a ${version} payload`;
  const hint = `Add a scenario that ${version} can express.`;
  return { code: 'untested', message, hint, cells: [{ build, version }], count: 0, line };
}

export function listProducerFindings({ name, emits, line, problems, ok }: ProducerResult): NewFinding[] {
  if (ok) return [];
  const messages = [...new Set(problems.map(({ message }) => message))];
  const message = `producer ${name} does not emit ${emits} as declared: ${formatList(messages, 'and', 5) || 'it printed no payload'}`;
  const hint =
    problems.find((problem) => problem.hint)?.hint ?? 'Correct the producer, or what the matrix file says of it.';
  return [{ code: 'producer', message, hint, cells: [], count: problems.length, line }];
}

/** A text that the checks show to a model, and the key of its recording. */
export interface ShownText {
  model: Model;
  text: string;
  key: string;
}

export function listShownTexts({ consumers }: Project, parts: readonly CellChecks[]): ShownText[] {
  return consumers.flatMap(({ model, builds }) => {
    if (!model) return [];
    const texts = parts.filter(({ build }) => builds.some(({ id }) => id === build)).flatMap((part) => part.texts);
    return [...new Set(texts)].map((text) => ({ model, text, key: computeRecordingKey(model, text) }));
  });
}

/** Lists the unused recordings, as paths relative to the matrix file. */
export function listUnusedRecordings({ consumers, files }: Project, shown: readonly ShownText[]): string[] {
  const inUse = new Set(shown.flatMap(({ key }) => consumers.map(({ model }) => model?.files[key])));
  return files.filter(({ role, path }) => role === 'recording' && !inUse.has(path)).map(({ path }) => path);
}

/** `trader@v1 on v2: 2 checks (base, extra)`. Undefined if no required check of the cell is unverified. */
export function describeUnverified({ build, version, checks }: CellResult): string | undefined {
  const unverified = checks.filter(({ outcome, required }) => outcome === 'unverified' && required);
  const kinds = [...new Set(unverified.map(({ fixture }) => fixture))].join(', ');
  return unverified.length > 0
    ? `${build} on ${version}: ${formatCount(unverified.length, 'check')} (${kinds})`
    : undefined;
}

function* findCellRisks(cells: readonly CellResult[]): Generator<Risk> {
  for (const cell of cells) {
    if (cell.claim === 'undeclared')
      yield { code: 'undeclared', message: `${cell.build} has no claim for ${cell.version}` };
    const unverified = describeUnverified(cell);
    const message = `${unverified} changed what the model is shown, and its answers are not recorded`;
    if (unverified) yield { code: 'unverified', message };
  }
  // If an adapter drops the key that an `extra` fixture added, none of the user's data is lost.
  const checks = cells.flatMap((cell) => cell.checks).filter((check) => check.fixture !== 'extra');
  const lossy = checks.flatMap((check) => check.adapters).filter((receipt) => receipt.lossy.length > 0);
  for (const [name, receipts] of groupBy(lossy, (receipt) => receipt.name)) {
    const notes = new Set(receipts.flatMap((receipt) => receipt.lossy));
    yield { code: 'loss', message: `adapter ${name} recorded a loss: ${formatList([...notes], 'and', 5)}` };
  }
}

/** The legacy keys that `dual-field` cells rely on, each with a sentence that says so. */
export function listAliasesInUse(project: Project, cells: readonly CellResult[]): { field: Field; sentence: string }[] {
  return cells
    .filter(({ claim }) => claim === 'dual-field')
    .flatMap(({ build, version, reads }) =>
      getDualPhase(project, version, reads).aliases.map(({ field, old }) => ({
        field,
        sentence: `${build} on ${version} relies on ${formatPath(old.path)}`,
      })),
    );
}

/** `init` marks its guesses with these comments. A drafted project may pass even if the guesses are wrong. */
const DRAFT_MARKS = [
  {
    word: 'REVIEW',
    code: 'unreviewed',
    meaning: 'These are guesses by init, and a draft would agree with a wrong one',
  },
  { word: 'SETTLE', code: 'unsettled', meaning: 'These differences between the samples are not declared' },
];

/** Finds the risks that the cells, the project and the survey show. Those about waivers are not among them. */
export function* findRunRisks(project: Project, cells: readonly CellResult[], dependence: Dependence): Generator<Risk> {
  yield* findCellRisks(cells);
  for (const { name, inexpressibleIn } of project.scenarios) {
    for (const { version, reason } of inexpressibleIn)
      yield { code: 'unsayable', message: `${version} cannot express the scenario ${name}: ${reason}` };
  }
  for (const { name } of project.fields) {
    if (Object.values(dependence).some(({ dependsOn }) => dependsOn.includes(name))) continue;
    yield { code: 'unused-field', message: `No build depends on the field ${name}, so its conversion is untested` };
  }
  for (const { name, removeIn } of new Set(listAliasesInUse(project, cells).map(({ field }) => field))) {
    if (removeIn !== undefined) continue;
    yield { code: 'no-remove-in', message: `The dual phase of ${name} has no end: it has no removeIn` };
  }
  for (const { word, code, meaning } of DRAFT_MARKS) {
    const lines = project.initComments.filter((mark) => mark.word === word).map(({ line }) => String(line));
    const where = `${lines.length === 1 ? 'line' : 'lines'} ${formatList(lines, 'and', 5)}`;
    const message = `${project.file} still says ${word} on ${where}. ${meaning}. Delete each comment once it is dealt with`;
    if (lines.length > 0) yield { code, message };
  }
  for (const [build, { adds }] of Object.entries(dependence)) {
    const message = `The reading of ${build} has ${formatCodeList(adds)}, which no older build's reading has, so it cannot be checked`;
    if (adds.length > 0) yield { code: 'new-key', message };
  }
}
