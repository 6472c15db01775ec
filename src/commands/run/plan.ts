// Works out the rollout plan from the cells: whether the producer or the consumers may ship first, and what can be
// rolled back.

import { formatList } from '../../base/problems/words.js';
import { isKeptApart } from '../../engine/judge/cells.js';
import { getDualPhase } from '../../project/fields/dual.js';
import { formatPlace } from '../../project/fields/stored.js';
import { listBuilds, type Project } from '../../project/project.js';
import type { Outcome } from '../../runners/result.js';
import type { CellResult, RolloutPlan, RolloutStep } from './answer.js';

/** Whether the builds of one version can take payloads of another, and why or why not. */
interface Crossing {
  safe: boolean;
  reason: string;
}

function judgeCrossing(project: Project, cells: readonly CellResult[], version: string): Crossing {
  const worksAsClaimed = ({ claim, holds, checks }: CellResult): boolean =>
    holds &&
    ['direct', 'adapter', 'dual-field'].includes(claim) &&
    // A waived or unverified base lets the cell hold, but is no evidence that the build reads this version.
    checks.every((check) => check.fixture !== 'base' || (check.ok && check.outcome !== 'unverified'));
  const broken = cells.filter((cell) => !worksAsClaimed(cell));
  if (broken.length > 0) {
    const describeFailure = ({ build, claim, holds }: CellResult): string => {
      if (claim === 'reject') return `${build} refuses ${version}`;
      if (claim === 'cutover') return `${build} must never get ${version}`;
      return `${build} on ${version} ${holds ? 'is not shown to work' : 'does not hold'}`;
    };
    return { safe: false, reason: formatList(broken.map(describeFailure)) };
  }
  const terms = cells.map(({ build, claim, route }) => {
    const undeployed = route.filter((name) => !project.adapters.find((adapter) => adapter.name === name)?.deployed);
    if (claim === 'adapter')
      return `${build} reads ${version} through ${route.join(' > ')}${undeployed.length > 0 ? ', once that is deployed' : ''}`;
    return `${build} reads ${version} ${claim === 'direct' ? 'directly' : 'while it carries the old spellings'}`;
  });
  return { safe: true, reason: formatList(terms) };
}

/** What a build does with no bridge, by its outcome then. */
const WITHOUT_BRIDGE: Partial<Record<Outcome, string>> = {
  preserved: 'still reads the scenarios rightly',
  wrong: 'is silently wrong',
  error: 'hangs or crashes',
  unverified: 'is unverified',
};

/** How a cell's bridge can fail, and when it can go. Undefined if the cell has none. */
function describeBridge({
  build,
  version,
  claim: kind,
  route,
  bare,
}: CellResult): RolloutStep['bridges'][number] | undefined {
  const without = (bare && WITHOUT_BRIDGE[bare]) ?? 'refuses';
  const noMorePayloads = `${build} no longer gets ${version} payloads`;
  if (kind === 'adapter') {
    const fails = `It refuses what it cannot convert. Where it is bypassed, ${build} ${without}.`;
    const retire = `${noMorePayloads}, stored or queued ones included.`;
    return { kind, name: `${route.join(' > ')} for ${build}`, fails, retire };
  }
  if (kind === 'dual-field') {
    const fails = `${build} cannot see the two spellings disagree. Where the old one is left out, it ${without}.`;
    const retire = `Traffic shows that ${build} is gone.`;
    return { kind, name: `old spellings in ${version} for ${build}`, fails, retire };
  }
  if (kind !== 'cutover') return undefined;
  const fails = `If one ${version} payload reaches ${build}, it ${without}.`;
  return { kind, name: `${build} apart from ${version}`, fails, retire: `Traffic shows that ${noMorePayloads}.` };
}

/**
 * Finds the builds for earlier versions that still run while producers send `version`. A consumer with no build for
 * that version keeps its latest build, unless that build's claim is `reject` or `cutover`.
 */
function findOlderBuildsInService({ versions, consumers }: Project, version: string): string[] {
  const upTo = versions.slice(0, versions.findIndex(({ name }) => name === version) + 1);
  return consumers.flatMap(({ builds }) => {
    const latest = upTo.findLast(({ name }) => builds.some(({ reads }) => reads === name))?.name;
    return builds
      .filter(({ reads, retired }) => reads === latest && reads !== version && !retired)
      .filter(({ cells }) => cells.some((cell) => cell.version === version && !isKeptApart(cell)))
      .map(({ id }) => id);
  });
}

/** `producer`, `consumers`: whether that side can ship first. `stranded`: whether consumers with no new build cope. */
function chooseOrder(
  producer: Crossing,
  consumers: Crossing,
  stranded: Crossing,
  failingHomes: readonly CellResult[],
): Pick<RolloutStep, 'order' | 'summary'> {
  if (failingHomes.length > 0) {
    const builds = formatList(failingHomes.map(({ build }) => build));
    const fail = failingHomes.length > 1 ? 'fail on their own versions' : 'fails on its own version';
    return { order: 'unknown', summary: `No order is shown to be safe: ${builds} ${fail}.` };
  }
  if (!stranded.safe) return { order: 'unknown', summary: `No order is safe yet: ${stranded.reason}.` };
  if (producer.safe && consumers.safe)
    return { order: 'either', summary: `Ship in either order: ${producer.reason}; ${consumers.reason}.` };
  if (consumers.safe) {
    const summary = `Ship the consumers first: ${consumers.reason}, but ${producer.reason}.`;
    return { order: 'consumers-first', summary };
  }
  if (producer.safe) {
    const summary = `Ship the producer first: ${producer.reason}, but ${consumers.reason}.`;
    return { order: 'producer-first', summary };
  }
  const summary = `Producer and consumers must ship together: ${producer.reason}, and ${consumers.reason}.`;
  return { order: 'together', summary };
}

function planStep(project: Project, cells: readonly CellResult[], from: string, to: string): RolloutStep {
  const retired = new Set(listBuilds(project).flatMap(({ id, retired }) => (retired ? [id] : [])));
  const findCells = (reads: string, version: string): CellResult[] =>
    cells.filter((cell) => cell.reads === reads && cell.version === version && !retired.has(cell.build));
  const older = findOlderBuildsInService(project, from);
  const oldOnNew = [
    ...cells.filter(({ build, version }) => version === to && older.includes(build)),
    ...findCells(from, to),
  ];
  const newOnOld = findCells(to, from);
  const producer =
    oldOnNew.length > 0
      ? judgeCrossing(project, oldOnNew, to)
      : { safe: true, reason: `no ${from} build is in service` };
  // A consumer with no new build stays as it is, so it must be able to read the new version whatever the order.
  const findConsumer = ({ build }: CellResult): string | undefined =>
    project.consumers.find(({ builds }) => builds.some(({ id }) => id === build))?.name;
  const staying = oldOnNew.filter((cell) => !newOnOld.some((other) => findConsumer(other) === findConsumer(cell)));
  const stranded = judgeCrossing(project, staying, to);
  stranded.reason += `, and there is no ${to} build to replace it`;
  const consumers =
    newOnOld.length > 0
      ? judgeCrossing(project, newOnOld, from)
      : { safe: false, reason: `no consumer has a ${to} build` };
  const failingHomes = [...findCells(from, from), ...findCells(to, to)].filter(({ holds }) => !holds);

  const { order, summary } = chooseOrder(producer, consumers, stranded, failingHomes);
  const rollback: RolloutStep['rollback'] = [
    { who: 'producer', ...(newOnOld.length > 0 ? consumers : { safe: true, reason: `every build reads ${from}` }) },
    { who: 'consumers', safe: producer.safe && oldOnNew.length > 0, reason: producer.reason },
  ];
  const bridges = [...oldOnNew, ...newOnOld].flatMap((cell) => describeBridge(cell) ?? []);
  return { from, to, order, summary, rollback, bridges };
}

export function makeRolloutPlan(project: Project, cells: readonly CellResult[]): RolloutPlan {
  const names = project.versions.map(({ name }) => name);
  const aliases = names.flatMap((version) =>
    getDualPhase(project, version).aliases.map(({ field, old, current }) => ({
      field: field.name,
      version,
      old: formatPlace(old),
      new: current ? formatPlace(current) : null,
      removeIn: field.removeIn ?? null,
    })),
  );
  return { steps: names.slice(1).map((to, i) => planStep(project, cells, names[i] as string, to)), aliases };
}
