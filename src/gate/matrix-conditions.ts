import { dualOf } from '../fields/dual.js';
import type { Field } from '../fields/field.js';
import { formatPath } from '../json/path.js';
import { counted, digits, list } from '../problems/words.js';
import { buildsOf, type Project } from '../project/project.js';
import { isReached, parseRelease } from '../project/release.js';
import type { CellResult, RunAnswer } from '../run/answer.js';
import { unverifiedIn } from '../run/risks.js';
import { failed, notNeeded, passed, type Ruling } from './condition.js';

export function matrixRuling(
  project: Project,
  { cells, findings }: RunAnswer,
  to: string,
  asksProducers: boolean,
): Ruling {
  const broken = cells.filter(({ holds }) => !holds);
  const faults = findings.filter(({ code }) => code !== 'producer').map(({ message }) => message);
  if (broken.length > 0 || faults.length > 0) {
    const names = broken.map(({ build, version }) => `${build} on ${version}`);
    const message =
      broken.length > 0
        ? `${list(names, 'and', 4)} ${broken.length > 1 ? 'do' : 'does'} not hold`
        : 'A waiver is stale';
    return failed(message, faults, 'Run "fourcell run", and mend what it finds.');
  }
  if (project.consumers.length === 0) {
    if (!asksProducers)
      return failed(
        'There is no consumer, and the producers were skipped, so nothing was tested',
        [],
        'Take producers out of --skip.',
      );
    const emits = project.producers.some((producer) => producer.emits === to);
    return emits
      ? notNeeded('There is no consumer')
      : failed(`No consumer reads ${to}, and no producer emits it`, [], `Add a producer that emits ${to}.`);
  }
  // Examples have no expect, but one that was given in two versions bears out the declared units as well.
  const witnesses = project.scenarios.filter(
    ({ given, expect, isExample }) =>
      given.includes(to) && (Object.keys(expect).length > 0 || (isExample && given.length > 1)),
  );
  if (witnesses.length === 0) {
    return failed(
      `No scenario with an expect gives a ${to} payload itself`,
      ['A derived payload would agree with a wrongly declared unit'],
      `Add a ${to} payload from the real producer to a scenario that has an expect.`,
    );
  }
  const retired = buildsOf(project).flatMap(({ id, retired }) => (retired ? [id] : []));
  // A home build whose scenarios carry old spellings can hold by reading those, which are just what is to go.
  const leaning = cells.filter(
    (c) => c.version === to && c.reads === to && c.needsOldSpellings && !retired.includes(c.build),
  );
  if (leaning.length > 0) {
    return failed(
      `${list(leaning.map(({ build }) => build))} ${leaning.length > 1 ? 'are' : 'is'} not shown to read ${to} without the old spellings`,
      leaning.flatMap(({ bareReason }) => bareReason ?? []),
      `Take the old spellings out of the scenarios' ${to} payloads, and mend what "fourcell run" then finds.`,
    );
  }
  const all = cells.flatMap((cell) => cell.checks);
  const waived = all.filter((check) => check.waived).length;
  const checks = `${counted(all.length, 'check')}${waived > 0 ? `, of which ${digits(waived)} ${waived > 1 ? 'fail and are' : 'fails and is'} waived` : ''}`;
  return passed(`${counted(cells.length, 'cell holds', 'cells hold')}, with ${checks}`, [
    `The ${to} payload is given, not derived, in ${list(
      witnesses.map(({ name }) => name),
      'and',
      4,
    )}`,
  ]);
}

/** The old spellings that `dual-field` cells rely on, each with a sentence that says so. */
export function listAliasesInUse(project: Project, cells: CellResult[]): { field: Field; said: string }[] {
  return cells
    .filter(({ claim }) => claim === 'dual-field')
    .flatMap(({ build, version, reads }) =>
      dualOf(project, version, reads).aliases.map(({ field, old }) => ({
        field,
        said: `${build} on ${version} relies on ${formatPath(old.path)}`,
      })),
    );
}

export function aliasesRuling(project: Project, cells: CellResult[], release: string | undefined, now: number): Ruling {
  const claims = listAliasesInUse(project, cells).map(({ field, said }) => ({ removeIn: field.removeIn, said }));
  const overdue = claims.filter(({ removeIn }) => removeIn !== undefined && isReached(removeIn, release, now));
  if (overdue.length > 0) {
    return failed(
      'An old spelling is past its removeIn, and a build still claims dual-field',
      overdue.map(({ said, removeIn }) => `${said}, which was to go in ${removeIn}`),
      'Claim cutover for that build, so that traffic must show it gone; or move removeIn.',
    );
  }
  const standing = claims.map(({ said, removeIn }) => {
    if (removeIn === undefined) return `${said}, which has no removeIn`;
    const isUnknown = release === undefined && parseRelease(removeIn) !== undefined;
    return `${said} until ${removeIn}${isUnknown ? '; no --release was given to hold against that' : ''}`;
  });
  return passed(
    claims.length > 0 ? 'No alias is known to be past its removeIn' : 'No build relies on an alias',
    standing,
  );
}

export function behaviourRuling({ cells }: RunAnswer): Ruling {
  const modelled = cells.filter(({ kind }) => kind === 'behavioural');
  if (modelled.length === 0) return notNeeded('No build is a model');
  const gaps = modelled.flatMap((cell) => unverifiedIn(cell) ?? []);
  if (gaps.length === 0) return passed('No required check of a model is unverified');
  return failed(
    'Fixtures change what a model is shown, and its answers are not recorded',
    gaps,
    'Run "fourcell soak" to record them, or render only the keys that the model needs.',
  );
}
