// Runs in a sandboxed child process, and reports the denials that the parent would not learn of. Node's permission flag
// reports none, and does not cover connections. The system's sandbox is silent on Unix sockets, UDP and some writes.

import childProcess from 'node:child_process';
import dgram from 'node:dgram';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { resolve } from 'node:path';
import { isInside } from '../files/read.js';
import { SCRATCH } from './cleanup.js';
import { type Denial, isLoopback, isRuntimeNoise, SANDBOX_KIND } from './sandbox.js';

type ReportDenial = (denial: Denial) => void;
type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

const WRITING_CALLS =
  'open writeFile appendFile truncate rm rmdir unlink rename mkdir mkdtemp copyFile cp link symlink chmod chown utimes';
const DENIAL_CODES = new Set<unknown>(['EACCES', 'EPERM', 'ERR_ACCESS_DENIED']);

/** Replaces a method with one that goes through `around`, and that keeps the original's own properties. */
function wrap(
  owner: object,
  name: string,
  around: (call: AnyFunction, args: unknown[], self: unknown) => unknown,
): void {
  const original = Reflect.get(owner, name) as AnyFunction | undefined;
  if (!original) return;
  function wrapped(this: unknown, ...args: unknown[]): unknown {
    return around((...given) => original?.apply(this, given), args, this);
  }
  Reflect.set(owner, name, Object.defineProperties(wrapped, Object.getOwnPropertyDescriptors(original)));
}

function watchFiles(report: ReportDenial): void {
  for (const name of WRITING_CALLS.split(' ')) {
    const watch = (call: AnyFunction, args: unknown[]): unknown => {
      const [path, flags] = args;
      if (name === 'open' && (flags === undefined || flags === 'r' || flags === 0 || typeof flags === 'function'))
        return call(...args);
      const check = (error: unknown): void => {
        const denial: Denial = { action: 'write', target: resolve(String(path)) };
        if (DENIAL_CODES.has((error as NodeJS.ErrnoException | null)?.code) && !isRuntimeNoise(denial)) report(denial);
      };
      const checkAndRethrow = (error: unknown): never => {
        check(error);
        throw error;
      };
      const watchCallback = (arg: unknown): unknown =>
        typeof arg !== 'function'
          ? arg
          : (...results: unknown[]): unknown => {
              check(results[0]);
              return arg(...results);
            };
      try {
        const result = call(...args.map(watchCallback));
        return result instanceof Promise ? result.catch(checkAndRethrow) : result;
      } catch (error) {
        return checkAndRethrow(error);
      }
    };
    wrap(fs, name, watch);
    wrap(fs, `${name}Sync`, watch);
    wrap(fs.promises, name, watch);
  }
}

/** Where a call of `socket.connect` leads, in any of its forms. */
function readConnectOptions([first, second]: unknown[]): { path?: string; port?: unknown; host?: string } {
  if (Array.isArray(first)) return readConnectOptions(first);
  if (typeof first === 'object' && first !== null) return first;
  if (typeof first === 'string' && Number.isNaN(Number(first))) return { path: first };
  return { port: first, host: typeof second === 'string' ? second : undefined };
}

function watchConnections(report: ReportDenial): void {
  const ownPorts = new Set<number>();
  wrap(net.Server.prototype, 'listen', (call, args, server) => {
    (server as net.Server).prependOnceListener('listening', () =>
      ownPorts.add(((server as net.Server).address() as net.AddressInfo)?.port),
    );
    return call(...args);
  });
  // On Linux the sandbox asks about loopback itself, and also knows the ports of the programs that a module starts.
  const isLoopbackWatched = SANDBOX_KIND === 'system' && process.platform === 'linux';
  wrap(net.Socket.prototype, 'connect', (call, args) => {
    const { path, port, host } = readConnectOptions(args);
    const isOwn = path
      ? isInside(SCRATCH as string, resolve(path))
      : isLoopback(host || 'localhost') && (isLoopbackWatched || ownPorts.has(Number(port)));
    if (!isOwn) report({ action: 'connect', target: path || `${host || 'localhost'}:${port}` });
    return call(...args);
  });
  for (const name of ['send', 'connect'])
    wrap(dgram.Socket.prototype, name, () => report({ action: 'connect', target: 'a UDP port' }));
}

/** `report` must end the process. */
export function watchDenials(report: ReportDenial): void {
  watchFiles(report);
  watchConnections(report);
  if (SANDBOX_KIND === 'node') {
    for (const name of ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork']) {
      wrap(childProcess, name, (_, [program]) => report({ action: 'start', target: String(program) }));
    }
  }
  // For `import { writeFileSync } from 'node:fs'`.
  syncBuiltinESMExports();
}
