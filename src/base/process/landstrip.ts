// The only file that knows landstrip, the library behind the sandbox. It uses Landlock and seccomp on Linux, and Seatbelt
// on macOS. On Linux it asks before each write, bind or connect that its policy does not allow, and waits for the answer.

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { LandstripControlResponse, LandstripTrap } from '@landstrip/landstrip';
import { type Denial, isInside, isRuntimeNoise } from './sandbox.js';
import { OwnPorts } from './watch-denials.js';

/** The descriptor on which landstrip asks. */
export const QUESTIONS_FD = 3;

/** Places that hold no files, and the semaphores that Python's process pools need. */
const HARMLESS_DEVICES = /^\/dev\/(null|zero|stdout|stderr|fd\/\d+|shm\/(sem\.|psm_).*)$/;

let binary: string | null | undefined;

function findWorkingBinary(): string | null {
  // Windows has an AppContainer, but it lets no code listen and cannot be started through a shell script.
  if (process.platform === 'win32') return null;
  try {
    const { binaryPath }: typeof import('@landstrip/landstrip') = createRequire(import.meta.url)(
      '@landstrip/landstrip',
    );
    const trial = [
      'run',
      '--policy-format',
      'json',
      '-p',
      '-',
      '--trap-fd',
      String(QUESTIONS_FD),
      '--',
      '/bin/sh',
      '-c',
      ':',
    ];
    const { status } = spawnSync(binaryPath(), trial, {
      input: '{}',
      stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
      env: {},
    });
    return status === 0 ? binaryPath() : null;
  } catch {
    // There is no binary for this platform, or optional packages were left out of the install.
    return null;
  }
}

/** Whether this machine can run the sandbox. An old kernel cannot, nor can some containers. */
export function hasSystemSandbox(): boolean {
  if (binary === undefined) binary = findWorkingBinary();
  return binary !== null;
}

export interface SandboxFolders {
  /** The program's own temporary folder, which must exist. */
  scratch: string;
  writable: string[];
  /** Folders inside the writable ones that are not. */
  readOnly: string[];
}

/** The command that runs `argv` in the sandbox. Of the open descriptors, only stdin, stdout and stderr reach it. */
export function wrapCommand(argv: readonly string[], { scratch, writable, readOnly }: SandboxFolders): string[] {
  const policy = {
    filesystem: { allowWrite: [scratch, ...writable, '/dev/null'], denyWrite: readOnly },
    // Only Linux can ask about each connection. Elsewhere, code that may listen may reach all of loopback.
    network: { allowUnixSockets: [scratch], allowLocalBinding: process.platform !== 'linux' },
  };
  const file = join(scratch, '.sandbox.json');
  writeFileSync(file, JSON.stringify(policy));
  return [binary as string, 'run', '-p', file, '--trap-fd', String(QUESTIONS_FD), '--', ...argv];
}

/** Answers landstrip's questions. A real denial gets no answer: the code stands still in that call until it is ended. */
export function answerQuestions(
  socket: Duplex,
  { writable, readOnly }: SandboxFolders,
  onDenial: (denial: Denial) => void,
): void {
  const ownPorts = new OwnPorts();
  const mayWrite = (path: string): boolean =>
    HARMLESS_DEVICES.test(path) ||
    (writable.some((folder) => isInside(folder, path)) && !readOnly.some((folder) => isInside(folder, path)));

  createInterface({ input: socket })
    .on('error', () => {})
    .on('line', (line) => {
      const trap: LandstripTrap = JSON.parse(line);
      if (trap.kind !== 'filesystem' && trap.kind !== 'network') return;
      const answer = (action: LandstripControlResponse['action']): void => {
        if (trap.state === 'query') socket.write(`${JSON.stringify({ query_id: trap.query_id, action })}\n`);
      };
      if (trap.operation === 'bind') ownPorts.addListener(trap.process.pid);
      const isAllowed =
        trap.kind === 'network' ? trap.operation === 'bind' || ownPorts.has(trap.target) : mayWrite(trap.path);
      const denial: Denial =
        trap.kind === 'network' ? { action: 'connect', target: trap.target } : { action: 'write', target: trap.path };
      if (isAllowed) answer('allow');
      else if (isRuntimeNoise(denial)) answer('deny');
      else onDenial(denial);
    });
}
