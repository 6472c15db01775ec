import type { Risk } from '../evidence/finding.js';
import { dualOf } from '../fields/dual.js';
import type { Dependence } from '../judge/dependence.js';
import { counted, list } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { CellResult, RunAnswer } from './answer.js';

/** `trader@v1 on v2: 2 checks (base, extra)`. Undefined if no required check of the cell is unverified. */
export function unverifiedIn({ build, version, checks }: CellResult): string | undefined {
  const unverified = checks.filter(({ outcome, required }) => outcome === 'unverified' && required);
  const kinds = [...new Set(unverified.map(({ fixture }) => fixture))].join(', ');
  return unverified.length > 0
    ? `${build} on ${version}: ${counted(unverified.length, 'check')} (${kinds})`
    : undefined;
}

function cellRisks(cell: CellResult): Risk[] {
  const { build, version, claim } = cell;
  const risks: Risk[] = [];
  if (claim === 'undeclared') risks.push({ code: 'undeclared', message: `${build} has no claim for ${version}` });
  const unverified = unverifiedIn(cell);
  if (unverified) {
    const message = `${unverified} changed what the model is shown, and its answers are not recorded`;
    risks.push({ code: 'unverified', message });
  }
  return risks;
}

function lossRisks(cells: readonly CellResult[]): Risk[] {
  const notes = new Map<string, Set<string>>();
  // What a fixture itself put into a payload is no loss of the user's data.
  const checks = cells.flatMap((cell) => cell.checks).filter((check) => check.fixture !== 'extra');
  for (const { name, lossy } of checks.flatMap((check) => check.adapters)) {
    for (const note of lossy) notes.set(name, (notes.get(name) ?? new Set<string>()).add(note));
  }
  return [...notes].map(([name, lost]) => ({
    code: 'loss',
    message: `adapter ${name} recorded a loss: ${list([...lost], 'and', 5)}`,
  }));
}

function projectRisks(project: Project, cells: readonly CellResult[], fields: RunAnswer['fields']): Risk[] {
  const aliases = cells
    .filter(({ claim }) => claim === 'dual-field')
    .flatMap(({ version, reads }) => dualOf(project, version, reads).aliases);
  const endless = new Set(aliases.filter(({ field }) => field.removeIn === undefined).map(({ field }) => field.name));
  const unsayable = project.scenarios.flatMap(({ name, unsayable }) => unsayable.map((gap) => ({ name, ...gap })));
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
    ...[...endless].map((name) => ({
      code: 'no-remove-in',
      message: `The dual phase of ${name} has no end: it has no removeIn`,
    })),
  ];
}

/** A drafted project may hold whether or not its guesses are right. */
function draftRisks({ file, marks }: Project): Risk[] {
  const meanings = {
    REVIEW: 'These are guesses by init, and a draft would agree with a wrong one',
    SETTLE: 'These differences between the samples are not declared',
  };
  return Object.entries(meanings).flatMap(([word, meaning]) => {
    const lines = marks.filter((mark) => mark.word === word).map(({ line }) => String(line));
    const where = `${lines.length === 1 ? 'line' : 'lines'} ${list(lines, 'and', 5)}`;
    const message = `${file} still says ${word} on ${where}. ${meaning}. Delete each comment once it is dealt with`;
    return lines.length === 0 ? [] : [{ code: word === 'REVIEW' ? 'unreviewed' : 'unsettled', message }];
  });
}

/** The open risks that the cells show, apart from waivers. */
export function risksOf(project: Project, cells: readonly CellResult[], fields: RunAnswer['fields']): Risk[] {
  return [
    ...cells.flatMap(cellRisks),
    ...lossRisks(cells),
    ...projectRisks(project, cells, fields),
    ...draftRisks(project),
  ];
}

export function newKeyRisks(dependence: Dependence): Risk[] {
  return Object.entries(dependence).flatMap(([build, { adds }]) => {
    const keys = list(
      adds.map((path) => `\`${path}\``),
      'and',
      8,
    );
    return adds.length === 0
      ? []
      : { code: 'new-key', message: `The reading of ${build} has ${keys}, which no older build's has to confirm` };
  });
}
