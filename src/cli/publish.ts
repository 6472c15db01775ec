import { resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import { writeUserFiles, writeWhole } from '../files/write.js';
import type { Project } from '../project/project.js';
import type { Reported } from '../report/report.js';
import { reportOf } from '../report/report.js';
import type { Call } from './call.js';

/** A report replaces an earlier one freely, but not a file of the project that shares its name, as `matrix.json` may. */
function writeReports(call: Call, project: Project | undefined, texts: Record<string, string>, out: string): string[] {
  const reports = Object.entries(texts).map(([name, text]): [string, string] => [resolve(out, name), text]);
  const users = new Set(project?.files.map(({ path }) => resolve(project.dir, path)));
  writeUserFiles(new Map(reports.filter(([file]) => users.has(file))), call.flags);
  for (const [file, text] of call.flags.dryRun ? [] : reports) writeWhole(file, text);
  return reports.map(([file]) => nameOf(file));
}

/** Writes the reports into `out`, if it is given, and returns their names. Under GitHub Actions it reports there too. */
export async function publish(
  call: Call,
  project: Project | undefined,
  answer: Reported,
  out: string | undefined,
): Promise<string[] | undefined> {
  const written =
    out === undefined
      ? undefined
      : writeReports(call, project, (await import('../report/files.js')).reportFiles(answer), out);
  // This comes last, so that an error in writing is still all that stderr holds.
  if (call.io.env.GITHUB_ACTIONS === 'true')
    (await import('./actions.js')).tellActions(call, project, reportOf(answer));
  return written;
}
