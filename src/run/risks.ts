// The open risks of `run`: things that fail nothing, but that a reviewer should know.

import type { Risk } from '../evidence/finding.js';
import { getDualPhase } from '../fields/dual.js';
import type { Dependence } from '../judge/dependence.js';
import { formatCount, formatList } from '../problems/words.js';
import type { Project } from '../project/project.js';
import type { CellResult, RunAnswer } from './answer.js';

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
