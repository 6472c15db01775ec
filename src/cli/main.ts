import { runCli } from './program.js';

// A reader that closes the pipe early, as `head` does, has seen all that it wants.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// Setting the code, rather than exiting, lets a long answer drain into a pipe.
// Until then it is Node's own code for a wait that never ended, so that such a command cannot pass.
process.exitCode = 13;
runCli(process.argv.slice(2), process).then((code) => {
  process.exitCode = code;
});
