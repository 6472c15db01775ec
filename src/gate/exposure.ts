// Finds the exposed builds: those that would misread payloads if producers sent only the new version.

import type { MisreadBare } from '../evidence/conclude.js';
import type { Risk } from '../evidence/finding.js';
import { formatList } from '../problems/words.js';
import { listBuilds, type Project } from '../project/project.js';
import type { CellResult, RunAnswer } from '../run/answer.js';

export interface Exposure {
  /** The builds that nothing protects from the version's payloads. */
  exposed: string[];
  /** The builds that would be exposed if the matrix file did not call them `retired`. */
  retired: string[];
  /** A sentence for each `retired` and `deployed` that keeps a build from being exposed. */
  trusted: string[];
  /** A sentence for each build that reads the scenarios without help, but misreads some other payload. */
  reasons: string[];
}

export function findExposure(
  project: Project,
  cells: readonly CellResult[],
  to: string,
  misreadings: readonly MisreadBare[],
): Exposure {
  const exposure: Exposure = { exposed: [], retired: [], trusted: [], reasons: [] };
  for (const { id, reads, retired } of listBuilds(project)) {
    if (reads === to) continue;
    const cell = cells.find(({ build, version }) => build === id && version === to);
    if (cell?.readsBare) {
      const misreading = misreadings.find(({ build, version }) => build === id && version === to);
      if (!misreading) continue;
      exposure.reasons.push(`${id} reads the scenarios bare, but not every ${to} payload: ${misreading.message}`);
    }
    const route = project.adapters.filter(({ name }) => cell?.route.includes(name));
    // An adapter that itself reads the old spellings is no protection once they are gone.
    const isAdapted = cell?.claim === 'adapter' && !cell.needsOldSpellings && route.length > 0;
    if (isAdapted && route.every(({ deployed }) => deployed)) {
      exposure.trusted.push(...route.map(({ name, deployed }) => `adapter ${name} is deployed for ${id}: ${deployed}`));
    } else if (retired) {
      exposure.retired.push(id);
      exposure.trusted.push(`${id} is retired: ${retired}`);
    } else exposure.exposed.push(id);
  }
  return exposure;
}

/** Explains why a build is exposed although its adapters may be `deployed`. */
export function listAdapterRisks({ cells }: RunAnswer, to: string): Risk[] {
  return cells
    .filter(({ version, claim, needsOldSpellings }) => version === to && claim === 'adapter' && needsOldSpellings)
    .map(({ build, route }) => ({
      code: 'adapter-needs-old-spellings',
      message: `Through ${formatList(route)}, ${build} reads ${to} rightly only while it carries the old spellings`,
    }));
}
