import { dualOf } from '../fields/dual.js';
import { formatPlace } from '../fields/stored.js';
import { list } from '../problems/words.js';
import { buildsOf, type Project } from '../project/project.js';
import type { CellResult, RolloutPlan, RolloutStep } from './answer.js';

/** Whether the builds of one version can live with payloads of another, and on what terms. */
interface Crossing {
  safe: boolean;
  reason: string;
}

function crossing(project: Project, cells: readonly CellResult[], version: string): Crossing {
  const worksAsClaimed = ({ claim, holds, checks }: CellResult): boolean =>
    holds &&
    ['direct', 'adapter', 'dual-field'].includes(claim) &&
    // A waived or unverified base lets the cell hold, but is no evidence that the build reads this version.
    checks.every((check) => check.fixture !== 'base' || (check.ok && check.outcome !== 'unverified'));
  const broken = cells.filter((cell) => !worksAsClaimed(cell));
  if (broken.length > 0) {
    const why = ({ build, claim, holds }: CellResult): string =>
      claim === 'reject'
        ? `${build} refuses ${version}`
        : claim === 'cutover'
          ? `${build} must never get ${version}`
          : `${build} on ${version} ${holds ? 'is not shown to work' : 'does not hold'}`;
    return { safe: false, reason: list(broken.map(why)) };
  }
  const terms = cells.map(({ build, claim, route }) => {
    const undeployed = route.filter((name) => !project.adapters.find((adapter) => adapter.name === name)?.deployed);
    if (claim === 'adapter')
      return `${build} reads ${version} through ${route.join(' > ')}${undeployed.length > 0 ? ', once that is deployed' : ''}`;
    return `${build} reads ${version} ${claim === 'direct' ? 'directly' : 'while it carries the old spellings'}`;
  });
  return { safe: true, reason: list(terms) };
}

function bridgeOf(cell: CellResult): RolloutStep['bridges'] {
  const { build, version, claim, route, bare } = cell;
  const without =
    {
      preserved: 'still reads the scenarios rightly',
      wrong: 'is silently wrong',
      error: 'hangs or crashes',
      unverified: 'is unverified',
    }[bare as string] ?? 'refuses';
  const unmet = `${build} no longer gets ${version} payloads`;
  if (claim === 'adapter') {
    const fails = `It refuses what it cannot convert. Where it is bypassed, ${build} ${without}.`;
    return [
      {
        kind: 'adapter',
        name: `${route.join(' > ')} for ${build}`,
        fails,
        retire: `${unmet}, stored or queued ones included.`,
      },
    ];
  }
  if (claim === 'dual-field') {
    const fails = `${build} cannot see the two spellings disagree. Where the old one is left out, it ${without}.`;
    return [
      {
        kind: 'dual-field',
        name: `old spellings in ${version} for ${build}`,
        fails,
        retire: `Traffic shows that ${build} is gone.`,
      },
    ];
  }
  if (claim !== 'cutover') return [];
  const fails = `If one ${version} payload reaches ${build}, it ${without}.`;
  return [{ kind: 'cutover', name: `${build} apart from ${version}`, fails, retire: `Traffic shows that ${unmet}.` }];
}

/**
 * The older builds that are still in service while producers send `version`. A consumer with no build for it goes on
 * with its latest one, unless that is never to read it.
 */
function carriedOver(project: Project, cells: readonly CellResult[], version: string): Set<string> {
  const names = project.versions.map(({ name }) => name);
  const upTo = names.slice(0, names.indexOf(version) + 1);
  const ids = project.consumers.flatMap(({ builds }) => {
    const latest = upTo.findLast((name) => builds.some(({ reads }) => reads === name));
    return builds.filter(({ reads, retired }) => reads === latest && reads !== version && !retired).map(({ id }) => id);
  });
  const serving = cells.filter((cell) => cell.version === version && !['reject', 'cutover'].includes(cell.claim));
  return new Set(ids.filter((id) => serving.some(({ build }) => build === id)));
}

function stepOf(project: Project, cells: readonly CellResult[], from: string, to: string): RolloutStep {
  const retired = new Set(buildsOf(project).flatMap(({ id, retired }) => (retired ? [id] : [])));
  const meeting = (reads: string, version: string): CellResult[] =>
    cells.filter((cell) => cell.reads === reads && cell.version === version && !retired.has(cell.build));
  const older = carriedOver(project, cells, from);
  const oldOnNew = [...cells.filter(({ build, version }) => version === to && older.has(build)), ...meeting(from, to)];
  const newOnOld = meeting(to, from);
  const producer =
    oldOnNew.length > 0 ? crossing(project, oldOnNew, to) : { safe: true, reason: `no ${from} build is in service` };
  // A consumer with no new build stays as it is, so it must be able to read the new version whatever the order.
  const consumerOf = ({ build }: CellResult): string | undefined =>
    project.consumers.find((c) => c.builds.some(({ id }) => id === build))?.name;
  const staying = oldOnNew.filter((cell) => !newOnOld.some((other) => consumerOf(other) === consumerOf(cell)));
  const stranded = crossing(project, staying, to);
  const consumers =
    newOnOld.length > 0 ? crossing(project, newOnOld, from) : { safe: false, reason: `no consumer has a ${to} build` };
  const homes = [...meeting(from, from), ...meeting(to, to)].filter(({ holds }) => !holds);

  let [order, summary]: [RolloutStep['order'], string] = [
    'together',
    `Producer and consumers must ship together: ${producer.reason}, and ${consumers.reason}.`,
  ];
  if (homes.length > 0)
    [order, summary] = [
      'unknown',
      `No order is shown to be safe: ${list(homes.map(({ build }) => build))} ${homes.length > 1 ? 'fail on their own versions' : 'fails on its own version'}.`,
    ];
  else if (!stranded.safe)
    [order, summary] = [
      'unknown',
      `No order is safe yet: ${stranded.reason}, and there is no ${to} build to replace it.`,
    ];
  else if (producer.safe && consumers.safe)
    [order, summary] = ['either', `Ship in either order: ${producer.reason}; ${consumers.reason}.`];
  else if (consumers.safe)
    [order, summary] = ['consumers-first', `Ship the consumers first: ${consumers.reason}, but ${producer.reason}.`];
  else if (producer.safe)
    [order, summary] = ['producer-first', `Ship the producer first: ${producer.reason}, but ${consumers.reason}.`];
  const oldBuildsReadOld = newOnOld.length === 0 ? { safe: true, reason: `every build reads ${from}` } : consumers;
  const noWayBack = oldOnNew.length === 0 ? { safe: false, reason: producer.reason } : producer;
  const rollback: RolloutStep['rollback'] = [
    { who: 'producer', ...oldBuildsReadOld },
    { who: 'consumers', ...noWayBack },
  ];
  return { from, to, order, summary, rollback, bridges: [...oldOnNew, ...newOnOld].flatMap(bridgeOf) };
}

/** How each step from one version to the next can be shipped, worked out from the cells. */
export function planOf(project: Project, cells: readonly CellResult[]): RolloutPlan {
  const names = project.versions.map(({ name }) => name);
  const aliases = names.flatMap((version) =>
    dualOf(project, version).aliases.map(({ field, old, now }) => ({
      field: field.name,
      version,
      old: formatPlace(old),
      new: now ? formatPlace(now) : null,
      removeIn: field.removeIn ?? null,
    })),
  );
  return { steps: names.slice(1).map((to, i) => stepOf(project, cells, names[i] as string, to)), aliases };
}
