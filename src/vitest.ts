// The entry point `fourcell/vitest`: runs a matrix, or tests one function on two payloads, as part of a vitest suite.

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, test } from 'vitest';
import { FourcellError } from './base/problems/error.js';
import { maskValue } from './base/problems/secrets.js';
import type { ClosureImpact, ClosureOptions } from './commands/impact/one-build.js';
import { runProject } from './commands/run/run.js';
import type { SessionOptions } from './engine/checks/session.js';
import { loadProject } from './project/load.js';
import { chooseStyle, escapeControls, escapeControlsInLines } from './ui/report/escape.js';
import { listRunnerTests, type RunnerTest } from './ui/report/test-cases.js';

export type TestMatrixOptions = SessionOptions;

/** The stack names the matrix file alone, so that vitest quotes the claim at fault and none of Fourcell's code. */
function makeErrorAtLine(file: string, { message, line }: NonNullable<RunnerTest['failure']>): Error {
  const error = new Error(message);
  error.stack = `Error: ${message}${line === null ? '' : `\n    at ${file}:${line}:1`}`;
  return error;
}

async function runAsSuite(file: string, options: TestMatrixOptions): Promise<{ name: string; cases: RunnerTest[] }> {
  try {
    const answer = maskValue(await runProject(loadProject(file), options));
    return { name: escapeControls(answer.name), cases: listRunnerTests(answer) };
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    // As a failing test it leaves the file's other tests to run, and vitest would not show a thrown error's hint.
    const failure = { message: escapeControlsInLines(`${thrown.message}\n${thrown.hint}`), line: null };
    return { name: 'fourcell', cases: [{ name: 'the matrix can be run', failure }] };
  }
}

/**
 * Runs the matrix, and registers a vitest test for every required check. Waived ones are skipped. Some test fails
 * whenever `fourcell run` would. Await it at the top of a test file, or inside an async `describe`.
 */
export async function testMatrix(file: string | URL = 'matrix.yaml', options: TestMatrixOptions = {}): Promise<void> {
  const path = typeof file === 'string' ? resolve(file) : fileURLToPath(file);
  const suite = await runAsSuite(path, options);
  describe(suite.name, () => {
    for (const { name, failure, skip } of suite.cases) {
      test(name, (context) => {
        if (failure) throw makeErrorAtLine(path, failure);
        if (skip !== undefined) context.skip(skip);
      });
    }
  });
}

/**
 * Throws unless `read` makes the same of the old and the new payload. The error has the text that `fourcell impact` would
 * print. `read` is called many times, in this process and with no sandbox, so it should act only on mocks.
 */
export async function expectToSurvive(
  read: ClosureImpact['read'],
  old: unknown,
  next: unknown,
  options: ClosureOptions = {},
): Promise<void> {
  const { findClosureImpact } = await import('./commands/impact/one-build.js');
  const answer = await findClosureImpact({ ...options, old, new: next, read }).catch((thrown) => {
    // Vitest would not show the hint.
    throw thrown instanceof FourcellError
      ? new Error(escapeControlsInLines(`${thrown.message}\n${thrown.hint}`), { cause: thrown })
      : thrown;
  });
  if (answer.verdict === 'holds') return;
  const { renderForTerminal } = await import('./ui/report/terminal.js');
  throw new Error(renderForTerminal(answer, chooseStyle({}, { NO_COLOR: '1' })).trimEnd());
}
