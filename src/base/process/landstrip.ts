// The only file that knows landstrip, the library behind the sandbox. It uses Landlock and seccomp on Linux, and Seatbelt
// on macOS. On Linux it asks before each write, bind or connect that its policy does not allow, and waits for the answer.

import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import type { LandstripControlResponse, LandstripTrap } from '@landstrip/landstrip';
import { isInside } from '../files/read.js';
import { type Denial, isLoopback, isRuntimeNoise } from './sandbox.js';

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

/** The state of a listening socket in /proc/net/tcp. */
const LISTENING = '0A';

/** What reading gives, or nothing if the process or the descriptor has gone in the meantime. */
function readIfThere<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

/** The sockets that listen on a port, as a process's descriptors name them: `socket:[1234]`. */
function listSocketsOn(port: number): string[] {
  const rows = ['/proc/net/tcp', '/proc/net/tcp6'].flatMap((table) =>
    readIfThere(() => readFileSync(table, 'latin1').split('\n')),
  );
  return rows.flatMap((row) => {
    const [, address = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    return state === LISTENING && Number.parseInt(address.split(':')[1] ?? '', 16) === port
      ? [`socket:[${inode}]`]
      : [];
  });
}

function listDescriptors(pid: string): string[] {
  const descriptors = readIfThere(() => readdirSync(`/proc/${pid}/fd`));
  return descriptors.flatMap((descriptor) => readIfThere(() => [readlinkSync(`/proc/${pid}/fd/${descriptor}`)]));
}

/**
 * Sandboxed code may reach the ports that it listens on, and no others on this machine, since a local database is real
 * too. A server often lets the system choose its port, so Linux's /proc is asked who listens where.
 */
class OwnPorts {
  private readonly listeners = new Set<string>();
  private readonly known = new Set<number>();

  /** Notes a thread that is about to bind a socket. The thread may end, so its process id is what is stored. */
  addListener(threadId: number): void {
    const [pid] = readIfThere(
      () => /^Tgid:\s*(\d+)/m.exec(readFileSync(`/proc/${threadId}/status`, 'latin1'))?.slice(1) ?? [],
    );
    if (pid) this.listeners.add(pid);
  }

  /** Whether sandboxed code listens on `host:port`. A yes is remembered, since the server may be restarting. */
  has(target: string): boolean {
    const separator = target.lastIndexOf(':');
    const port = Number(target.slice(separator + 1));
    if (!isLoopback(target.slice(0, separator))) return false;
    if (this.known.has(port)) return true;
    const sockets = listSocketsOn(port);
    const descriptors = new Set(sockets.length > 0 ? [...this.listeners].flatMap(listDescriptors) : []);
    const isOwn = sockets.length > 0 && sockets.every((socket) => descriptors.has(socket));
    if (isOwn) this.known.add(port);
    return isOwn;
  }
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
