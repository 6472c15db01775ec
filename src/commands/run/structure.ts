// Adds to each cell what comparing its two schemas would have said. That is for information, and fails nothing.

import { getOrCreate } from '../../base/collections.js';
import { getVersionSchema, indexOfVersion } from '../../project/fields/field.js';
import type { Project } from '../../project/project.js';
import { diffBundles } from '../../schema/diff/compare-schemas.js';
import type { CellResult, RunAnswer, Structure } from './answer.js';

export function withStructure(project: Project, answer: RunAnswer): RunAnswer {
  const diffs = new Map<string, ReturnType<typeof diffBundles>>();
  const compareSchemas = ({ reads, version }: CellResult): Structure | undefined => {
    const readerIsOld = indexOfVersion(project, reads) < indexOfVersion(project, version);
    const pair = readerIsOld ? [reads, version] : [version, reads];
    const [old, next] = pair.map((name) => getVersionSchema(project, name));
    if (reads === version || !old || !next) return undefined;
    const diff = getOrCreate(diffs, JSON.stringify(pair), () => diffBundles(old, next));
    const { verdict, witnesses } = readerIsOld ? diff.oldReadsNew : diff.newReadsOld;
    return { verdict, reasons: witnesses.map(({ reason }) => reason) };
  };
  return { ...answer, cells: answer.cells.map((cell) => ({ ...cell, structure: compareSchemas(cell) })) };
}
