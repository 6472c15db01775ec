// The one way from a command's answer to all the places where it goes: the files of `--out`, GitHub Actions and stdout.

import { appendFileSync, existsSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { displayPath, fileError } from '../../base/files/read.js';
import { stringify, stringifyInChunks } from '../../base/json/text.js';
import { maskValue } from '../../base/problems/secrets.js';
import { shorten } from '../../base/problems/words.js';
import type { Check, RunAnswer } from '../../commands/run/answer.js';
import { type Answer, isCellAnswer, toReport } from '../report/answers.js';
import { chooseStyle, escapeCiCommands, escapeJsonControls } from '../report/escape.js';
import type { Call, CommonFlags } from './call.js';

/** The keys under which an answer may be larger than memory. */
const LARGE_KEYS = ['evidence', 'run', 'cells', 'checks'];
const PIECE_LENGTH = 64 * 1024;

const MAX_BRIEF_VALUE_LENGTH = 4096;

function shortenCheck(check: Check): Check {
  const result = { ...check };
  for (const key of ['payload', 'expected', 'actual'] as const) {
    const text = stringify(result[key]);
    if (text.length <= MAX_BRIEF_VALUE_LENGTH) continue;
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
function* streamJsonAnswer(answer: Answer, flags: CommonFlags, indent: boolean): Generator<string> {
  let text = '';
  for (const piece of stringifyInChunks(flags.brief ? makeBrief(answer) : answer, indent ? 2 : 0, LARGE_KEYS)) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  yield `${text}\n`;
}

const resolveLinks = (folder: string): string => (existsSync(folder) ? realpathSync(folder) : folder);

/** The matrix file's path in the repository. Undefined if there is none, or if it lies outside. */
function findRepositoryPath({ project, io }: Call): string | undefined {
  if (!project?.file) return undefined;
  const workspace = resolveLinks(io.env.GITHUB_WORKSPACE || process.cwd());
  const path = displayPath(join(resolveLinks(project.dir), project.file), workspace);
  return path.startsWith('../') || isAbsolute(path) ? undefined : path;
}

/** Annotations go to stderr, so that stdout stays the answer, and the Markdown report goes to the step summary. */
async function reportToActions(call: Call, answer: Answer): Promise<void> {
  const hasSummary = isCellAnswer(answer) || answer.command === 'diff' || answer.command === 'verify';
  if (!hasSummary || (answer.command === 'run' && answer.only !== undefined)) return;
  const { renderAnnotations, renderStepSummary } = await import('../report/publish.js');
  const { outlineAnswer } = await import('../report/outline/answer.js');
  if (isCellAnswer(answer)) call.io.stderr.write(renderAnnotations(toReport(answer), findRepositoryPath(call)));
  const file = call.io.env.GITHUB_STEP_SUMMARY;
  if (!file || call.flags.dryRun) return;
  // A summary that cannot be written changes no verdict, so it is only a warning.
  try {
    const text = renderStepSummary(outlineAnswer(answer), statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    if (text === undefined) call.note('warning: the step summary is full, so the report was not added to it');
    else appendFileSync(file, text);
  } catch (thrown) {
    call.note(`warning: the step summary was not written: ${fileError(thrown, file).message}`);
  }
}

/** Masks the answer's secrets, writes its reports and tells GitHub Actions. Returns the answer as it is to be printed. */
export async function publish(call: Call, found: Answer): Promise<Answer> {
  const { reports, flags, project } = call;
  const answer = maskValue({ ...found, consumersLeftOut: project?.consumersLeftOut });
  if (reports.files.length > 0) {
    const render = (await import('../report/publish.js')).createReportRenderer(answer, maskValue(call.verified));
    const written = reports.write((name) =>
      name.endsWith('.json') ? streamJsonAnswer(answer, flags, true) : render(name),
    );
    Object.assign(answer, { written: maskValue(written) });
  }
  // This comes last, so that an error in writing is still all that stderr holds.
  if (call.io.env.GITHUB_ACTIONS === 'true') await reportToActions(call, answer);
  return answer;
}

export async function printAnswer({ flags, io: { stdout, env } }: Call, answer: Answer): Promise<void> {
  if (!flags.json) {
    const { renderForTerminal } = await import('../report/terminal.js');
    return void stdout.write(escapeCiCommands(renderForTerminal(answer, chooseStyle(stdout, env), flags.dryRun)));
  }
  for (const piece of streamJsonAnswer(answer, flags, stdout.isTTY === true)) {
    await new Promise<void>((resume) => stdout.write(escapeJsonControls(piece), resume) !== false && resume());
  }
}
