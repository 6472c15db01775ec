// Starts the process in which users' code runs, inside the sandbox unless a policy or a flag says otherwise.

import { mkdirSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Duplex, Readable, Writable } from 'node:stream';
import { cacheFolder, findUserCache } from '../files/cache.js';
import { isInside } from '../files/read.js';
import { makeScratchPath, registerCleanup, removeScratch } from './cleanup.js';
import { answerQuestions, hasSystemSandbox, QUESTIONS_FD, type SandboxFolders, wrapCommand } from './landstrip.js';
import { type Program, type ProgramOptions, startProgram } from './program.js';
import { REPLIES_FD, REQUESTS_FD } from './protocol.js';
import { DEFAULT_POLICY, type Denial, isSandboxOff, SANDBOX_KIND, type SandboxPolicy } from './sandbox.js';

/** A running child, with its end of the protocol. */
export interface RunningChild extends Pick<Program, 'kill' | 'stderr'> {
  /** Its own temporary folder. */
  scratch: string;
  requests: Writable;
  replies: Readable;
  /** What users' code prints, if it was asked for. */
  output: Readable[];
  /** Resolves with how it ended: `exited with code 1`. */
  ended: Promise<string>;
  /** Resolves if the system's sandbox stops something. The child then stands still until it is killed. */
  denied: Promise<Denial>;
}

/** Only stdin, stdout and stderr pass into the sandbox, so the protocol goes in on the first two and is moved there. */
const MOVE_PIPES_SCRIPT = `exec "$@" ${REQUESTS_FD}<&0 ${REPLIES_FD}>&1 0</dev/null 1>&2`;
/**
 * Nothing in the sandbox may remove its own folder, and a parent that is killed cannot. So a shell outside the sandbox
 * leaves a job behind, which waits for the parent's pipe to close and then clears up. A living parent kills it first.
 */
const CLEANUP_SCRIPT = `"$@"; code=$?; exec 5<&0
{ cat <&5; rm -rf "$FOURCELL_SCRATCH"; kill -9 0; } >/dev/null 2>&1 ${QUESTIONS_FD}>&- & exit $code`;

function listFolders(scratch: string, write: readonly string[]): SandboxFolders {
  const cache = findUserCache();
  // Making Fourcell's own folder makes the cache, which must exist to be allowed.
  const writable = cacheFolder() ? [realpathSync(cache), ...write] : [...write];
  const protectedFolders = [process.cwd(), join(cache, 'fourcell', 'checkouts')];
  const readOnly = protectedFolders.filter(
    (folder) => isInside(cache, folder) && !write.some((path) => isInside(folder, path)),
  );
  return { scratch, writable, readOnly };
}

/** With no sandbox on the machine, Node's own permission flag keeps a module from writing files and starting programs. */
function listPermissionFlags({ scratch, writable }: SandboxFolders): string[] {
  const knows = (flag: string): boolean => process.allowedNodeEnvironmentFlags.has(flag);
  const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  return [
    knows('--permission') ? '--permission' : '--experimental-permission',
    '--no-warnings',
    '--allow-fs-read=*',
    ...new Set(
      [scratch, ...writable].map((path) => `--allow-fs-write=${isFolder(path) ? join(path, '*') : `${path}*`}`),
    ),
    '--allow-worker',
    // `watch-denials.ts` refuses connections, and lets the code reach its own servers.
    ...(knows('--allow-net') ? ['--allow-net'] : []),
  ];
}

/** A shell gives 128 plus the signal's number for a program that was killed. */
function describeExitInSandbox(code: number | null, how: string): string {
  const [signal] = Object.entries(constants.signals).find(([, number]) => code === 128 + number) ?? [];
  return signal ? `was killed by ${signal}` : how;
}

async function launch(verbose: boolean, policy: SandboxPolicy): Promise<RunningChild> {
  const scratch = makeScratchPath();
  const removeFolder = registerCleanup(() => removeScratch(scratch));
  // A process that is started from inside a sandbox is in that sandbox already.
  const needsSandbox = policy !== false && !SANDBOX_KIND && !isSandboxOff();
  const sandboxKind = needsSandbox ? (hasSystemSandbox() ? 'system' : 'node') : undefined;
  const output = verbose ? 'pipe' : 'ignore';
  const script = createRequire(import.meta.url).resolve('#child');
  const env: Record<string, string> = { FOURCELL_SCRATCH: scratch, FOURCELL_PARENT: String(process.pid) };
  let command: Pick<ProgramOptions, 'argv' | 'stdio'> = {
    argv: [process.execPath, script],
    stdio: ['ignore', output, output, 'pipe', 'pipe'],
  };
  let folders: SandboxFolders | undefined;
  try {
    if (isSandboxOff()) env.FOURCELL_SANDBOX = 'off';
    if (sandboxKind && policy) {
      mkdirSync(scratch, { recursive: true, mode: 0o700 });
      folders = listFolders(realpathSync(scratch), policy.write);
      Object.assign(env, {
        FOURCELL_SANDBOX_KIND: sandboxKind,
        TMPDIR: scratch,
        TMP: scratch,
        TEMP: scratch,
        // With `use-vc`, a lookup of a host name is a TCP connection, whose denial is reported. One over UDP just fails.
        RES_OPTIONS: 'use-vc',
        // Reading extra certificates doubles the time that Node takes to start, and no other host can be reached.
        NODE_EXTRA_CA_CERTS: '',
        npm_config_update_notifier: 'false',
      });
      const inside = ['/bin/sh', '-c', MOVE_PIPES_SCRIPT, 'sh', ...command.argv];
      command =
        sandboxKind === 'system'
          ? {
              argv: ['/bin/sh', '-c', CLEANUP_SCRIPT, 'sh', ...wrapCommand(inside, folders)],
              stdio: ['pipe', 'pipe', output, 'pipe'],
            }
          : { ...command, argv: [process.execPath, ...listPermissionFlags(folders), script] };
    }
    const program = await startProgram({ name: 'fourcell', ...command, env, isOwnChild: true });
    program.ended.then(removeFolder);
    return { ...connect(program, sandboxKind === 'system' ? folders : undefined), scratch };
  } catch (thrown) {
    removeFolder();
    throw thrown;
  }
}

/** `sandbox` is given if the program is the system's sandbox, with the child inside it. */
function connect(
  { process: started, ended, kill, stderr }: Program,
  sandbox: SandboxFolders | undefined,
): Omit<RunningChild, 'scratch'> {
  const pipes = started.stdio as unknown as (Duplex | null)[];
  const pipe = (fd: number): Duplex => pipes[fd] as Duplex;
  return {
    kill,
    stderr,
    requests: pipe(sandbox ? 0 : REQUESTS_FD),
    replies: pipe(sandbox ? 1 : REPLIES_FD),
    output: pipes.slice(sandbox ? 2 : 1, 3).filter((stream) => stream !== null),
    ended: ended.then(({ code, description }) => (sandbox ? describeExitInSandbox(code, description) : description)),
    denied: new Promise((deny) => sandbox && answerQuestions(pipe(QUESTIONS_FD), sandbox, deny)),
  };
}

/** Children that were started early, and that no pool has taken yet. */
const spares = new Set<{ child: Promise<RunningChild>; verbose: boolean; isOff: boolean }>();

/** Starts a child early, so that it boots while the matrix file is read. Returns a function that kills it if unused. */
export function startSpareChild(verbose: boolean): () => void {
  const spare = { child: launch(verbose, DEFAULT_POLICY), verbose, isOff: isSandboxOff() };
  const started = spare.child.catch(() => undefined);
  spares.add(spare);
  return () => {
    if (spares.delete(spare)) started.then((child) => child?.kill());
  };
}

export function startChild(verbose: boolean, policy: SandboxPolicy): Promise<RunningChild> {
  const isOff = isSandboxOff();
  const hasDefaultPolicy = isOff || (policy !== false && policy.write.length === 0);
  const spare = [...spares].find(
    (candidate) => hasDefaultPolicy && candidate.verbose === verbose && candidate.isOff === isOff,
  );
  return spare && spares.delete(spare) ? spare.child : launch(verbose, policy);
}
