// Code in the sandbox may reach the ports that it listens on, and no others on this machine: a local database is real too.
// A server often lets the system choose its port, so Linux's /proc is asked who listens where.

import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const LISTENING = '0A';

export function isLoopback(host: string): boolean {
  return /^(localhost|\[?(::ffff:)?(127\.[\d.]+|0\.0\.0\.0)\]?|\[?::1?\]?)$/i.test(host);
}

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

export class OwnPorts {
  private readonly listeners = new Set<string>();
  private readonly known = new Set<number>();

  /** Notes a thread that is about to bind a socket. The thread may end, so its process is kept. */
  addListener(threadId: number): void {
    const [pid] = readIfThere(
      () => /^Tgid:\s*(\d+)/m.exec(readFileSync(`/proc/${threadId}/status`, 'latin1'))?.slice(1) ?? [],
    );
    if (pid) this.listeners.add(pid);
  }

  /** Whether `host:port` is a port of the sandbox's own. One that has been so once stays so, also while its server restarts. */
  has(target: string): boolean {
    const separator = target.lastIndexOf(':');
    const port = Number(target.slice(separator + 1));
    if (!isLoopback(target.slice(0, separator))) return false;
    if (this.known.has(port)) return true;
    const sockets = listSocketsOn(port);
    const held = new Set(sockets.length > 0 ? [...this.listeners].flatMap(listDescriptors) : []);
    const isOwn = sockets.length > 0 && sockets.every((socket) => held.has(socket));
    if (isOwn) this.known.add(port);
    return isOwn;
  }
}
