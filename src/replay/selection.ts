import { codesOf, type Project, type TraceSource } from '../project/project.js';
import { capabilitiesOf } from '../runners/kinds.js';
import type { Selection } from '../traces/piece.js';

/** Whether some build or adapter gets the payload as text, and so can tell `1.50` from `1.5`. */
export function wantsText(project: Project): boolean {
  return codesOf(project).some((code) => capabilitiesOf(code).takesText);
}

export function selectionOf(project: Project, { recordsPath, format, tool, url, versionPath }: TraceSource): Selection {
  const hasDecimalName = versionPath !== undefined && project.versions.some(({ name }) => /^\d+\.\d+$/.test(name));
  return { recordsPath, format, tool, url, keepSpelling: hasDecimalName || wantsText(project) };
}
