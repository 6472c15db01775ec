import { resolve } from 'node:path';
import { nameOf } from '../files/read.js';
import { writeAll, writeUserFiles } from '../files/write.js';
import { maskValue } from '../problems/secrets.js';
import type { Project } from '../project/project.js';
import type { Filed } from '../report/files.js';
import type { VerifyAnswer } from '../verify/answer.js';
import type { Call } from './call.js';
import { jsonAnswer } from './json-answer.js';

/** A report replaces an earlier one freely, but not a file of the project that shares its name, as `matrix.json` may. */
async function writeReports(
  { flags }: Call,
  project: Project | undefined,
  answer: Filed,
  out: string,
): Promise<string[]> {
  const { reportFiles, reportStem } = await import('../report/files.js');
  const texts = { [`${reportStem(answer)}.json`]: jsonAnswer(answer, flags, true), ...reportFiles(answer) };
  const reports = new Map<string, string | Iterable<string>>(
    Object.entries(texts).map(([name, text]) => [resolve(out, name), text]),
  );
  const users = new Map(
    (project?.files ?? [])
      .map(({ path }) => resolve(project?.dir ?? '', path))
      .filter((file) => reports.has(file))
      .map((file) => [file, [...(reports.get(file) ?? [])].join('')]),
  );
  writeUserFiles(users, flags);
  if (!flags.dryRun) writeAll(new Map([...reports, ...users]));
  return [...reports.keys()].map((file) => nameOf(file));
}

/** Reports to GitHub Actions, if that is where the command runs. */
export async function announce(call: Call, project: Project | undefined, answer: Filed | VerifyAnswer): Promise<void> {
  if (call.io.env.GITHUB_ACTIONS === 'true')
    (await import('./actions.js')).tellActions(call, project, maskValue(answer));
}

/** Writes the reports into `out`, if it is given, and returns their names. Under GitHub Actions it reports there too. */
export async function publish(
  call: Call,
  project: Project | undefined,
  answer: Filed,
  out: string | undefined,
): Promise<string[] | undefined> {
  const written = out === undefined ? undefined : await writeReports(call, project, maskValue(answer), out);
  // This comes last, so that an error in writing is still all that stderr holds.
  await announce(call, project, answer);
  return written;
}
