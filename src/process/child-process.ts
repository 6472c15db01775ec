import { createRequire } from 'node:module';
import { atEnd } from './cleanup.js';
import { type Program, startProgram } from './program.js';
import { nameScratch, removeScratch } from './scratch.js';

/** Children that are booting for a run that has not asked for them yet. */
const spares = new Set<{ child: Promise<Program>; verbose: boolean }>();

function launch(verbose: boolean): Promise<Program> {
  const output = verbose ? 'pipe' : 'ignore';
  const argv = [process.execPath, createRequire(import.meta.url).resolve('#child')];
  const env = { FOURCELL_SCRATCH: nameScratch() };
  const remove = atEnd(() => removeScratch(env.FOURCELL_SCRATCH));
  const child = startProgram({
    name: 'fourcell',
    argv,
    env,
    stdio: ['ignore', output, output, 'pipe', 'pipe', 'pipe'],
  });
  child.then(({ ended }) => ended.then(remove), remove);
  return child;
}

/** Starts a child now, so that it boots while the matrix file is read. Call the result to end it if nobody took it. */
export function startSpare(verbose: boolean): () => void {
  const spare = { child: launch(verbose), verbose };
  const started = spare.child.catch(() => undefined);
  spares.add(spare);
  return () => {
    if (spares.delete(spare)) started.then((child) => child?.kill());
  };
}

/** The process that runs users' code. */
export function startChild(verbose: boolean): Promise<Program> {
  const spare = [...spares].find((candidate) => candidate.verbose === verbose);
  return spare && spares.delete(spare) ? spare.child : launch(verbose);
}
