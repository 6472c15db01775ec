// Turns a trace source of the matrix file into the options of the traces' reader.

import { listCodes, type Project, type TraceSource } from '../project/project.js';
import { getCapabilities } from '../runners/kinds.js';
import type { Selection } from '../traces/piece.js';

/** Whether some build or adapter gets the payload as text, and so can tell `1.50` from `1.5`. */
export function anyCodeTakesText(project: Project): boolean {
  return listCodes(project).some((code) => getCapabilities(code).takesText);
}

export function makeSelection(
  project: Project,
  { recordsPath, format, tool, url, versionPath }: TraceSource,
): Selection {
  // A version named 1.10 may be recorded as a number, which must not become 1.1.
  const hasDecimalName = versionPath !== undefined && project.versions.some(({ name }) => /^\d+\.\d+$/.test(name));
  return { recordsPath, format, tool, url, keepSpelling: hasDecimalName || anyCodeTakesText(project) };
}
