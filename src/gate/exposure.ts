import type { MisreadBare } from '../evidence/conclude.js';
import type { Risk } from '../evidence/finding.js';
import { list } from '../problems/words.js';
import { buildsOf, type Project } from '../project/project.js';
import type { CellResult, RunAnswer } from '../run/answer.js';

export interface Exposure {
  /** The builds that nothing protects from the version's payloads. */
  exposed: string[];
  /** The builds that only their `retired` keeps off that list. */
  retired: string[];
  /** Each `retired` and `deployed` that keeps a build off it, in words. */
  trusted: string[];
  /** Why a build that reads the scenarios bare is on one of those lists all the same. */
  reasons: string[];
}

/** Who would be hurt if producers sent only `to`, with no old spellings. */
export function exposureOf(
  project: Project,
  cells: readonly CellResult[],
  to: string,
  misread: readonly MisreadBare[],
): Exposure {
  const found: Exposure = { exposed: [], retired: [], trusted: [], reasons: [] };
  for (const { id, reads, retired } of buildsOf(project)) {
    const cell = cells.find(({ build, version }) => build === id && version === to);
    const witness = misread.find(({ build, version }) => build === id && version === to);
    if (reads === to || (cell?.readsBare && !witness)) continue;
    if (witness && cell?.readsBare)
      found.reasons.push(`${id} reads the scenarios bare, but not every ${to} payload: ${witness.message}`);
    const route = project.adapters.filter(({ name }) => cell?.route.includes(name));
    // An adapter that itself reads the old spellings is no protection once they are gone.
    const isAdapted = cell?.claim === 'adapter' && !cell.needsOldSpellings && route.length > 0;
    if (isAdapted && route.every(({ deployed }) => deployed)) {
      found.trusted.push(...route.map(({ name, deployed }) => `adapter ${name} is deployed for ${id}: ${deployed}`));
    } else if (retired) {
      found.retired.push(id);
      found.trusted.push(`${id} is retired: ${retired}`);
    } else found.exposed.push(id);
  }
  return found;
}

/** Says why a `deployed` did not count, which the traffic condition cannot. */
export function adapterRisks({ cells }: RunAnswer, to: string): Risk[] {
  return cells
    .filter(({ version, claim, needsOldSpellings }) => version === to && claim === 'adapter' && needsOldSpellings)
    .map(({ build, route }) => ({
      code: 'adapter-needs-old-spellings',
      message: `Through ${list(route)}, ${build} reads ${to} rightly only while it carries the old spellings`,
    }));
}
