// Runs the `command` of a trace source, and streams what it prints.

import { FourcellError } from '../problems/error.js';
import { startProgram } from '../process/program.js';
import type { TraceInput } from './piece.js';

type CommandInput = Extract<TraceInput, { command: string[] }>;

/** Yields a command's stdout. However the iteration ends, nothing that the command started is left running. */
export async function* readCommandOutput({ name, command, cwd, signal }: CommandInput): AsyncGenerator<Buffer, void> {
  const program = await startProgram({ name, argv: command, dir: cwd, signal });
  program.process.stdin.end();
  try {
    yield* program.process.stdout;
    await program.ended;
  } finally {
    program.kill();
    program.process.stdout.destroy();
    await program.ended;
  }
  const { code, signal: killedBy, how } = await program.ended;
  if (code === 0) return;
  const endOfStderr = program.stderr().slice(-2000).trim();
  const hint = killedBy
    ? 'Its output may be cut off. Look for what killed it, such as a limit on memory or time.'
    : 'Run the command by hand. It must print JSON Lines and exit with 0.';
  throw new FourcellError('upstream', [name, `${command[0]} ${how}`, endOfStderr].filter(Boolean).join(': '), hint);
}
