import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { FourcellError, getErrorMessage } from '../problems/error.js';
import { maskText } from '../problems/secrets.js';
import { killGroup, registerCleanup } from './cleanup.js';
import { clearTimeout, setImmediate, setTimeout } from './clock.js';
import { refuseInDryRun } from './sandbox.js';

export interface Launch {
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
  /** Hears each line of its stderr. */
  onOutput?: ((line: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** `exited with code 1`. */
  how: string;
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

export function cannotStart({ name, argv: [command] }: Launch, thrown: unknown): FourcellError {
  const { code } = thrown as NodeJS.ErrnoException;
  const [reason, hint] =
    code === 'ENOENT'
      ? ['is not installed', 'Install it, or correct the command. No shell is used, so each argument is its own item.']
      : code === 'E2BIG'
        ? ['cannot be given so large a context or argument', 'Use stream: true, which passes both on stdin.']
        : [`cannot be started (${code ?? getErrorMessage(thrown)})`, 'Check that it may be executed.'];
  return new FourcellError('cannot-start', `${name}: ${command} ${reason}`, hint);
}

/** This process's variables and the launch's own, without the model's key. */
export function makeEnvironment(launch: Launch): NodeJS.ProcessEnv {
  const { FOURCELL_MODEL_KEY: _, ...env } = { ...process.env, ...launch.env };
  // A top-level `bash -c` whose stdin is a socket takes itself for a remote shell, and runs ~/.bashrc.
  return Number(env.SHLVL) > 0 ? env : { ...env, SHLVL: '1' };
}

/** The one way of starting a process. It uses no shell, and never passes on the model's key. */
export async function startProgram(launch: Launch): Promise<Program> {
  const { argv, dir, inOurGroup, stdio, onOutput, signal } = launch;
  if (!launch.isOwnChild) refuseInDryRun(launch.name);
  const env = makeEnvironment(launch);
  let child: ChildProcessWithoutNullStreams | undefined;
  const kill = inOurGroup ? (): void => void child?.kill('SIGKILL') : registerCleanup(() => killGroup(child?.pid));
  try {
    const detached = !inOurGroup && process.platform !== 'win32';
    const options = { cwd: dir, env, detached, windowsHide: true, stdio };
    child = spawn(argv[0] ?? '', argv.slice(1), options) as ChildProcessWithoutNullStreams;
    await once(child, 'spawn');
  } catch (thrown) {
    kill();
    throw cannotStart(launch, thrown);
  }

  const started = child;
  let stderr = '';
  for (const pipe of started.stdio) pipe?.on('error', () => {});
  started.stderr?.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-4000);
  });
  if (onOutput) createInterface({ input: started.stderr }).on('line', (line) => onOutput(maskText(line)));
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
      resolve({ code, signal: killedBy, how: killedBy ? `was killed by ${killedBy}` : `exited with code ${code}` });
    });
  });
  return { process: started, stderr: () => stderr, ended, kill };
}
