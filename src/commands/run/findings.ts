// Groups the failing checks of `run` into findings, and lists its open risks: things that fail nothing, but that a
// reviewer should know, such as recorded model answers that no check uses any more.

import { formatCount, formatList } from '../../base/problems/words.js';
import { Causes, type FailedCheck } from '../../engine/evidence/cause.js';
import { makeFindingId, makeGeneralFinding, type NewFinding, type Risk } from '../../engine/evidence/finding.js';
import { countVerdict, emptyTally, type Tally } from '../../engine/evidence/tally.js';
import type { Dependence } from '../../engine/judge/cells.js';
import { getDualPhase } from '../../project/fields/dual.js';
import type { Cell, Project } from '../../project/project.js';
import { computeRecordingKey } from '../../project/stored-files.js';
import type { ProducerResult } from '../verify/tally.js';
import type { CellResult, Check, RunAnswer } from './answer.js';
import type { PackedCheck } from './packed.js';

export function isFailing({ required, ok, waived }: Check): boolean {
  return required && !ok && !waived;
}

/**
 * Checks with the same key are one finding. The cell and the scenario mostly do not matter, and null counts as
 * missing.
 */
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

export function makeUntestedFinding({ build, version, position }: Cell): NewFinding {
  const message = `${build} was not tested on ${version}: no scenario has a ${version} payload`;
  return {
    ...makeGeneralFinding('untested', message, `Add a scenario that ${version} can express.`),
    cells: [{ build, version }],
    line: position.line,
  };
}

export function listProducerFindings({ name, emits, line, problems, ok }: ProducerResult): NewFinding[] {
  if (ok) return [];
  const messages = [...new Set(problems.map(({ message }) => message))];
  const message = `producer ${name} does not emit ${emits} as declared: ${formatList(messages, 'and', 5) || 'it printed no payload'}`;
  const hint =
    problems.find((problem) => problem.hint)?.hint ?? 'Correct the producer, or what the matrix file says of it.';
  return [{ code: 'producer', message, hint, cells: [], count: problems.length, line }];
}

/** For each model consumer, by name, every text that its checks used. */
export type ShownTexts = Map<string, Set<string>>;

/** Lists the unused recordings, as paths relative to the matrix file. */
export function listUnusedRecordings({ consumers, files }: Project, texts: ShownTexts): string[] {
  const used = new Set(
    consumers.flatMap(({ name, model }) =>
      model ? [...(texts.get(name) ?? [])].map((text) => computeRecordingKey(model, text)) : [],
    ),
  );
  const inUse = new Set(
    consumers.flatMap(({ model }) =>
      Object.entries(model?.files ?? {}).flatMap(([key, path]) => (used.has(key) ? [path] : [])),
    ),
  );
  return files.filter(({ role, path }) => role === 'recording' && !inUse.has(path)).map(({ path }) => path);
}

export function listRecordingRisks(project: Project, texts: ShownTexts): Risk[] {
  const unused = listUnusedRecordings(project, texts);
  if (unused.length === 0) return [];
  return [
    {
      code: 'unused-recording',
      message: `No check uses ${formatCount(unused.length, 'recording')}: ${formatList(unused, 'and', 3)}`,
    },
  ];
}

/** `trader@v1 on v2: 2 checks (base, extra)`. Undefined if no required check of the cell is unverified. */
export function describeUnverified({ build, version, checks }: CellResult): string | undefined {
  const unverified = checks.filter(({ outcome, required }) => outcome === 'unverified' && required);
  const kinds = [...new Set(unverified.map(({ fixture }) => fixture))].join(', ');
  return unverified.length > 0
    ? `${build} on ${version}: ${formatCount(unverified.length, 'check')} (${kinds})`
    : undefined;
}

function listCellRisks(cell: CellResult): Risk[] {
  const { build, version, claim } = cell;
  const risks: Risk[] = [];
  if (claim === 'undeclared') risks.push({ code: 'undeclared', message: `${build} has no claim for ${version}` });
  const unverified = describeUnverified(cell);
  if (unverified) {
    const message = `${unverified} changed what the model is shown, and its answers are not recorded`;
    risks.push({ code: 'unverified', message });
  }
  return risks;
}

function listLossRisks(cells: readonly CellResult[]): Risk[] {
  const notes = new Map<string, Set<string>>();
  // If an adapter drops the key that an `extra` fixture added, none of the user's data is lost.
  const checks = cells.flatMap((cell) => cell.checks).filter((check) => check.fixture !== 'extra');
  for (const { name, lossy } of checks.flatMap((check) => check.adapters)) {
    for (const note of lossy) notes.set(name, (notes.get(name) ?? new Set<string>()).add(note));
  }
  return [...notes].map(([name, lost]) => ({
    code: 'loss',
    message: `adapter ${name} recorded a loss: ${formatList([...lost], 'and', 5)}`,
  }));
}

function listProjectRisks(project: Project, cells: readonly CellResult[], fields: RunAnswer['fields']): Risk[] {
  const aliases = cells
    .filter(({ claim }) => claim === 'dual-field')
    .flatMap(({ version, reads }) => getDualPhase(project, version, reads).aliases);
  const withoutEnd = new Set(
    aliases.filter(({ field }) => field.removeIn === undefined).map(({ field }) => field.name),
  );
  const unsayable = project.scenarios.flatMap(({ name, inexpressibleIn }) =>
    inexpressibleIn.map((gap) => ({ name, ...gap })),
  );
  return [
    ...unsayable.map(({ name, version, reason }) => ({
      code: 'unsayable',
      message: `${version} cannot express the scenario ${name}: ${reason}`,
    })),
    ...fields
      .filter(({ dependents }) => dependents.length === 0)
      .map(({ name }) => ({
        code: 'unused-field',
        message: `No build depends on the field ${name}, so its conversion is untested`,
      })),
    ...[...withoutEnd].map((name) => ({
      code: 'no-remove-in',
      message: `The dual phase of ${name} has no end: it has no removeIn`,
    })),
  ];
}

/** `init` marks its guesses with comments. A drafted project may pass even if those guesses are wrong. */
function listDraftRisks({ file, marks }: Project): Risk[] {
  const meanings = {
    REVIEW: 'These are guesses by init, and a draft would agree with a wrong one',
    SETTLE: 'These differences between the samples are not declared',
  };
  return Object.entries(meanings).flatMap(([word, meaning]) => {
    const lines = marks.filter((mark) => mark.word === word).map(({ line }) => String(line));
    const where = `${lines.length === 1 ? 'line' : 'lines'} ${formatList(lines, 'and', 5)}`;
    const message = `${file} still says ${word} on ${where}. ${meaning}. Delete each comment once it is dealt with`;
    return lines.length === 0 ? [] : [{ code: word === 'REVIEW' ? 'unreviewed' : 'unsettled', message }];
  });
}

/** Lists the risks that the cells and the project show, apart from waivers. */
export function listRunRisks(project: Project, cells: readonly CellResult[], fields: RunAnswer['fields']): Risk[] {
  return [
    ...cells.flatMap(listCellRisks),
    ...listLossRisks(cells),
    ...listProjectRisks(project, cells, fields),
    ...listDraftRisks(project),
  ];
}

export function listNewKeyRisks(dependence: Dependence): Risk[] {
  return Object.entries(dependence).flatMap(([build, { adds }]) => {
    if (adds.length === 0) return [];
    const quoted = adds.map((path) => `\`${path}\``);
    const message = `The reading of ${build} has ${formatList(quoted, 'and', 8)}, which no older build's reading has, so it cannot be checked`;
    return { code: 'new-key', message };
  });
}
