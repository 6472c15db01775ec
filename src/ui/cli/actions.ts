// Reports to GitHub Actions: annotations on stderr, so that stdout stays the answer, and Markdown in the step summary.
import { appendFileSync, existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { displayPath, fileError } from '../../base/files/read.js';
import type { VerifyAnswer } from '../../commands/verify/tally.js';
import type { Project } from '../../project/project.js';
import { toReport } from '../report/answers.js';
import { outlineAnswer } from '../report/outline/answer.js';
import { type AnswerWithReports, renderAnnotations, renderStepSummary } from '../report/publish.js';
import type { Call } from './call.js';

const resolveLinks = (folder: string): string => (existsSync(folder) ? realpathSync(folder) : folder);

/** The matrix file's path in the repository. Undefined if it lies outside. */
function findRepositoryPath(workspace: string, { dir, file }: Pick<Project, 'dir' | 'file'>): string | undefined {
  const path = displayPath(join(resolveLinks(dir), file), resolveLinks(workspace));
  return path.startsWith('../') || isAbsolute(path) ? undefined : path;
}

/** A summary that cannot be written changes no verdict, so it is only a warning. */
function appendSummary(call: Call, answer: AnswerWithReports | VerifyAnswer, file: string): void {
  try {
    const text = renderStepSummary(outlineAnswer(answer), statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    if (text === undefined) call.note('warning: the step summary is full, so the report was not added to it');
    else appendFileSync(file, text);
  } catch (thrown) {
    call.note(`warning: the step summary was not written: ${fileError(thrown, file).message}`);
  }
}

export function reportToActions(
  call: Call,
  project: Pick<Project, 'dir' | 'file'> | undefined,
  answer: AnswerWithReports | VerifyAnswer,
): void {
  const { GITHUB_WORKSPACE, GITHUB_STEP_SUMMARY } = call.io.env;
  if (answer.command !== 'diff' && answer.command !== 'verify') {
    const file = project && findRepositoryPath(GITHUB_WORKSPACE || process.cwd(), project);
    call.io.stderr.write(renderAnnotations(toReport(answer), file));
  }
  if (GITHUB_STEP_SUMMARY && !call.flags.dryRun) appendSummary(call, answer, GITHUB_STEP_SUMMARY);
}
