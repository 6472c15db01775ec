// Sends an answer to where it was asked for besides stdout: the files of `--out`, and GitHub Actions.
import { resolve } from 'node:path';
import { displayPath } from '../files/read.js';
import { writeAll } from '../files/write.js';
import { maskValue } from '../problems/secrets.js';
import type { Project } from '../project/project.js';
import type { AnswerWithReports } from '../report/files.js';
import type { VerifyAnswer } from '../verify/answer.js';
import type { Call } from './call.js';
import { streamJsonAnswer } from './json-answer.js';

async function writeReports(call: Call, answer: AnswerWithReports, out: string): Promise<string[]> {
  const { renderReportFiles, chooseReportStem } = await import('../report/files.js');
  const texts = {
    [`${chooseReportStem(answer)}.json`]: streamJsonAnswer(answer, call.flags, true),
    ...renderReportFiles(answer),
  };
  const files = new Map<string, string | Iterable<string>>(
    Object.entries(texts).map(([name, text]) => [resolve(out, name), text]),
  );
  // A user's file may have appeared while the command ran.
  call.reports.addOutputs([...files.keys()]);
  if (!call.flags.dryRun) writeAll(files);
  return [...files.keys()].map((file) => displayPath(file));
}

/** Reports to GitHub Actions, if that is where the command runs. */
export async function announceToActions(
  call: Call,
  project: Pick<Project, 'dir' | 'file'> | undefined,
  answer: AnswerWithReports | VerifyAnswer,
): Promise<void> {
  if (call.io.env.GITHUB_ACTIONS === 'true')
    (await import('./actions.js')).reportToActions(call, project, maskValue(answer));
}

/** Writes the reports into `out`, if it is given, and returns their names. Under GitHub Actions it reports there too. */
export async function publish(
  call: Call,
  project: Pick<Project, 'dir' | 'file'> | undefined,
  found: AnswerWithReports,
  out: string | undefined,
): Promise<string[] | undefined> {
  const answer = { ...found, consumersLeftOut: call.consumersLeftOut };
  const written = out === undefined ? undefined : await writeReports(call, maskValue(answer), out);
  // This comes last, so that an error in writing is still all that stderr holds.
  await announceToActions(call, project, answer);
  return written;
}
