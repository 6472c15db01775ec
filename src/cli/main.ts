import { FourcellError } from '../problems/error.js';
import { fail, runCli } from './program.js';

let unwritten: number | undefined;

// A reader that closes the pipe early, as `head` does, has seen all that it wants. Any other failure loses the answer.
process.stderr.on('error', () => {});
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE' || unwritten !== undefined) return;
  const hint = 'Free some disk space, or send the output somewhere else.';
  unwritten = fail(
    new FourcellError('no-permission', `the answer could not be written to stdout (${error.code})`, hint),
    process.argv,
    process,
  );
  process.exitCode = unwritten;
});

// Setting the code, rather than exiting, lets a long answer drain into a pipe.
// Until then it is Node's own code for a wait that never ended, so that such a command cannot pass.
process.exitCode = 13;
runCli(process.argv.slice(2), process).then((code) => {
  process.exitCode = unwritten ?? code;
});
