// Starts another program, and sees to it that the program ends with this process.

import type { ChildProcessWithoutNullStreams, CommonSpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import { FourcellError, getErrorMessage } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import { killGroup, registerCleanup } from './cleanup.js';
import { clearTimeout, setImmediate, setTimeout } from './clock.js';
import { refuseInDryRun } from './sandbox.js';

export interface ProgramOptions {
  /** What messages call it: `producer api`. */
  name: string;
  argv: readonly string[];
  dir?: string | undefined;
  /** Added to this process's variables. */
  env?: Readonly<Record<string, string>> | undefined;
  /**
   * By default it leads a process group, which ends with it, with this process, and on Ctrl-C. What users' code needs
   * stays in the group of the process that runs that code, whose watchdog can then end it all.
   */
  inOurGroup?: boolean;
  /** It is Fourcell's own child process, which a dry run may start. */
  isOwnChild?: boolean;
  /** Three pipes, unless it is given. */
  stdio?: ('pipe' | 'ignore')[];
  /** Is called with each line of its stderr. */
  onOutput?: ((line: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** `exited with code 1`. */
  description: string;
}

export interface Program {
  process: ChildProcessWithoutNullStreams;
  /** The end of what it wrote there. */
  stderr(): string;
  /** Resolves once it has exited and its output has been read. */
  ended: Promise<Exit>;
  kill(): void;
}

/** How long something that a program left running may hold its output open, once all that is there has been read. */
const LINGER_MS = 500;

export function cannotStartError({ name, argv: [command] }: ProgramOptions, thrown: unknown): FourcellError {
  const { code = getErrorMessage(thrown) } = thrown as NodeJS.ErrnoException;
  const createError = (reason: string, hint: string): FourcellError =>
    new FourcellError('cannot-start', `${name}: ${command} ${reason}`, hint);
  if (code === 'ENOENT') {
    const hint = 'Install it, or correct the command. No shell is used, so each argument is its own item.';
    return createError('is not installed', hint);
  }
  if (code !== 'E2BIG') return createError(`cannot be started (${code})`, 'Check that it may be executed.');
  return createError('cannot be given so large a context or argument', 'Use stream: true, which passes both on stdin.');
}

/** The options for every `spawn`. They never pass on the model's key. Throws if a dry run must not start the program. */
export function prepareSpawn({ name, dir, env: added, isOwnChild }: ProgramOptions): CommonSpawnOptions {
  if (!isOwnChild) refuseInDryRun(name);
  const { FOURCELL_MODEL_KEY: _, ...env } = { ...process.env, ...added };
  // A top-level `bash -c` whose stdin is a socket takes itself for a remote shell, and runs ~/.bashrc.
  return { cwd: dir, env: Number(env.SHLVL) > 0 ? env : { ...env, SHLVL: '1' }, windowsHide: true };
}

export function describeExit(code: number | null, signal: string | null): Exit {
  return { code, signal, description: signal ? `was killed by ${signal}` : `exited with code ${code}` };
}

/** Passes on each line of a program's output, with its secrets masked. */
export function forwardLines(input: Readable, onOutput: (line: string) => void): void {
  createInterface({ input }).on('line', (line) => onOutput(maskText(line)));
}

/** Starts a program, with no shell. */
export async function startProgram(launch: ProgramOptions): Promise<Program> {
  const { argv, inOurGroup, stdio, onOutput, signal } = launch;
  const options = { ...prepareSpawn(launch), stdio, detached: !inOurGroup && process.platform !== 'win32' };
  let child: ChildProcessWithoutNullStreams | undefined;
  const kill = inOurGroup ? (): void => void child?.kill('SIGKILL') : registerCleanup(() => killGroup(child?.pid));
  try {
    child = spawn(argv[0] ?? '', argv.slice(1), options) as ChildProcessWithoutNullStreams;
    await once(child, 'spawn');
  } catch (thrown) {
    kill();
    throw cannotStartError(launch, thrown);
  }

  const started = child;
  let stderr = '';
  for (const pipe of started.stdio) pipe?.on('error', () => {});
  started.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-4000);
  });
  if (onOutput) forwardLines(started.stderr, onOutput);
  signal?.addEventListener('abort', kill);
  if (signal?.aborted) kill();

  const ended = new Promise<Exit>((resolve) => {
    // The caller may be slow to read, and what waits in the pipe must not be lost.
    const release = (): void => {
      if (started.stdout?.readableLength > 0) timer = setTimeout(() => setImmediate(release), LINGER_MS);
      else for (const pipe of started.stdio) pipe?.destroy();
    };
    let timer: NodeJS.Timeout | undefined;
    started.on('error', () => {});
    started.on('exit', (_code, killedBy) => {
      signal?.removeEventListener('abort', kill);
      kill();
      timer = setTimeout(() => setImmediate(release), killedBy && inOurGroup ? 0 : LINGER_MS);
    });
    started.on('close', (code, killedBy) => {
      clearTimeout(timer);
      resolve(describeExit(code, killedBy));
    });
  });
  return { process: started, stderr: () => stderr, ended, kill };
}
