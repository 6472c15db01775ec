// Runs the command line in this process, and sets the exit code.
import { FourcellError } from '../../base/problems/error.js';
import { printError, runCli } from './program.js';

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
});
