// Runs the command line in this process, and sets the exit code.

import type { CachedScript } from '../../base/files/cache.js';
import { FourcellError } from '../../base/problems/error.js';
import { COMMANDS } from './commands.js';
import { printError, runCli } from './program.js';

/** The launcher passes this in. */
declare const saveBytecode: CachedScript['saveBytecode'];

let writeFailureCode: number | undefined;

// A reader that closes the pipe early, as `head` does, has seen all that it wants. Any other failure loses the answer.
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || writeFailureCode !== undefined) return;
  const hint = 'Free some disk space, or send the output somewhere else.';
  writeFailureCode = printError(
    new FourcellError('no-permission', `the answer could not be written to stdout (${error.code})`, hint),
    process.argv,
    process,
  );
  process.exitCode = writeFailureCode;
});

// Setting the code, rather than exiting, lets a long answer drain into a pipe.
// Until the command ends, the code is 13, Node's own for a promise that never settled, so a stuck command cannot pass.
process.exitCode = 13;
runCli(process.argv.slice(2), process).then((code) => {
  process.exitCode = writeFailureCode ?? code;
  // These words decide most of which code runs.
  const jobWords = [...COMMANDS.map(({ usage }) => usage.split(' ')[0]), '--json', '--out', '--help'];
  if (code <= 1) saveBytecode(jobWords.filter((word) => process.argv.includes(word as string)).join(' '));
});
