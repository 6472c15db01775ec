import { createRequire } from 'node:module';
import type { Program } from './program.js';
import { startProgram } from './program.js';

let spare: { child: Promise<Program>; verbose: boolean } | undefined;

function launch(verbose: boolean): Promise<Program> {
  const output = verbose ? 'pipe' : 'ignore';
  const argv = [process.execPath, createRequire(import.meta.url).resolve('#child')];
  return startProgram({ name: 'fourcell', argv, stdio: ['ignore', output, output, 'pipe', 'pipe', 'pipe'] });
}

/** Starts a child now, so that it boots while the matrix file is read. Call the result to end it if nobody took it. */
export function startSpare(verbose: boolean): () => void {
  spare = { child: launch(verbose), verbose };
  spare.child.catch(() => {});
  return () => {
    spare?.child.then(
      (child) => child.kill(),
      () => {},
    );
    spare = undefined;
  };
}

/** The process that runs users' code. */
export function startChild(verbose: boolean): Promise<Program> {
  if (spare?.verbose !== verbose) return launch(verbose);
  const { child } = spare;
  spare = undefined;
  return child;
}
