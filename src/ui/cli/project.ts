// What the commands that run builds share: loading the project, the options of a session, and sending the answer to
// `--out` and to GitHub Actions.

import { resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { writeAll } from '../../base/files/write.js';
import { stringify, stringifyInChunks } from '../../base/json/text.js';
import { maskValue } from '../../base/problems/secrets.js';
import { shorten } from '../../base/problems/words.js';
import type { Check, RunAnswer } from '../../commands/run/answer.js';
import type { VerifyAnswer } from '../../commands/verify/tally.js';
import type { SessionOptions } from '../../engine/checks/session.js';
import { loadProject } from '../../project/load.js';
import type { Project } from '../../project/project.js';
import { selectConsumers } from '../../project/read-consumers.js';
import type { Answer } from '../report/answers.js';
import { escapeCiCommands, escapeControlsInLines } from '../report/escape.js';
import type { AnswerWithReports } from '../report/publish.js';
import { type Call, type CommonFlags, readSetting } from './call.js';

export function findMatrixFile({ flags, io }: Call): string {
  return readSetting(flags.config, io, 'CONFIG') ?? 'matrix.yaml';
}

/** Loads the call's matrix file, prints its warnings, and keeps only the consumers that `--consumer` names. */
export function loadCallProject(call: Call): Project {
  const project = loadProject(findMatrixFile(call));
  for (const warning of project.warnings) call.note(`warning: ${warning}`);
  // Now that the inputs are known, the old reports can go. A command that is killed then leaves no old verdict.
  call.reports.addInputs(project.files.map(({ path }) => resolve(project.dir, path)));
  call.reports.removeOldReports();
  if (!call.flags.consumer) return project;
  const selected = selectConsumers(project, call.flags.consumer);
  call.consumersLeftOut = selected.consumersLeftOut;
  return selected;
}

export function makeSessionOptions({ flags, io }: Call): SessionOptions {
  const onOutput = (line: string): void => void io.stderr.write(`${escapeCiCommands(escapeControlsInLines(line))}\n`);
  return { asOf: readSetting(flags.asOf, io, 'AS_OF'), onOutput: flags.verbose ? onOutput : undefined };
}

// Writes an answer as JSON, and sends it to where it was asked for besides stdout: the files of `--out`, and GitHub
// Actions.

/** The keys under which an answer may be larger than memory. */
const LARGE_KEYS = ['evidence', 'run', 'cells', 'checks'];
const PIECE_LENGTH = 64 * 1024;

const LONGEST_BRIEF_VALUE = 4096;

function shortenCheck(check: Check): Check {
  const result = { ...check };
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const text = stringify(result[key]);
    if (text.length <= LONGEST_BRIEF_VALUE) continue;
    // The text is copied through a buffer, because a slice of a string would keep the whole string in memory.
    result[key] = Buffer.from(shorten(text, 200)).toString();
    result.cut = true;
  }
  return result;
}

function keepFailingChecks(answer: RunAnswer): RunAnswer {
  const cells = answer.cells.map((cell) => {
    const checks = cell.checks.filter(({ required, ok }) => required && !ok).map(shortenCheck);
    return { ...cell, checks, omitted: cell.checks.length - checks.length };
  });
  return { ...answer, cells };
}

/** The answer without the checks that pass, or that nothing requires. */
function makeBrief(answer: Answer): Answer {
  if (answer.command === 'run') return keepFailingChecks(answer);
  return answer.command === 'gate'
    ? { ...answer, evidence: { ...answer.evidence, run: keepFailingChecks(answer.evidence.run) } }
    : answer;
}

/**
 * Writes an answer as JSON in pieces, because the whole may be larger than memory. Also applies `--brief`. Each check's
 * payload is built only when it is written, and is not kept.
 */
export function* streamJsonAnswer(answer: Answer, flags: CommonFlags, indent: boolean): Generator<string> {
  let text = '';
  for (const piece of stringifyInChunks(flags.brief ? makeBrief(answer) : answer, indent ? 2 : 0, LARGE_KEYS)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  yield `${text}\n`;
}

async function writeReports(call: Call, answer: AnswerWithReports, out: string): Promise<string[]> {
  const { renderReportFiles, chooseReportStem } = await import('../report/publish.js');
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
