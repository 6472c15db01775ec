// The rules of the sandbox in which users' code runs. Fourcell calls that code thousands of times with payloads that it
// made up, so none of those calls may have a real effect. The sandbox guards against accidents, not against hostile code.

import { AsyncLocalStorage } from 'node:async_hooks';
import { relative } from 'node:path';
import { isInside } from '../files/read.js';
import { FourcellError } from '../problems/error.js';

/** What a matrix file allows one build or adapter: more paths to write to, or with `false` everything. */
export type SandboxPolicy = { write: string[] } | false;

export const DEFAULT_POLICY: SandboxPolicy = { write: [] };

/** The sandbox that this process runs in, if any: the operating system's, or only Node's permission flag. */
export const SANDBOX_KIND = process.env.FOURCELL_SANDBOX_KIND as 'system' | 'node' | undefined;

/** What the flags of one command say. They apply to all that it does, so they are not passed from function to function. */
interface CommandMode {
  isSandboxOff: boolean;
  isDryRun: boolean;
}

const commandMode = new AsyncLocalStorage<CommandMode>();

export function runInMode<T>(mode: CommandMode, work: () => T): T {
  // Keeping a store slows every promise, so the usual mode has none.
  return mode.isSandboxOff || mode.isDryRun ? commandMode.run(mode, work) : work();
}

export function isSandboxOff(): boolean {
  return commandMode.getStore()?.isSandboxOff === true || process.env.FOURCELL_SANDBOX === 'off';
}

/** Call this before anything of the user's is started outside the sandbox. */
export function refuseInDryRun(name: string): void {
  if (!commandMode.getStore()?.isDryRun) return;
  const message = `--dry-run starts nothing outside the sandbox, and ${name} would run there`;
  throw new FourcellError('usage', message, 'Run the command without --dry-run.');
}

/** Something that the sandbox has stopped. */
export interface Denial {
  action: 'write' | 'connect' | 'start';
  /** A path, an address or a program. */
  target: string;
}

/** Caches, logs and counters that language runtimes try to write by themselves, and do without. */
const RUNTIME_NOISE =
  /[\\/](__pycache__|\.npm|node_modules[\\/]\.(cache|vite[\w-]*)|hsperfdata_\w+)([\\/]|$)|^\/proc\/|^\/dev\/tty$/;

export function isRuntimeNoise({ action, target }: Denial): boolean {
  return action === 'write' && RUNTIME_NOISE.test(target);
}

export function isLoopback(host: string): boolean {
  return /^(localhost|\[?(::ffff:)?(127\.[\d.]+|0\.0\.0\.0)\]?|\[?::1?\]?)$/i.test(host);
}

const DISABLE_SANDBOX_HINT = 'To let it act for real, set "sandbox: false" on it, or pass --no-sandbox.';

/** The error that ends a command. Code that catches a denial has lost an effect that would have been judged. */
export function describeDenial(who: string, { action, target }: Denial): FourcellError {
  if (action === 'start') {
    const message = `${who} tried to start ${target}, and this machine has no sandbox to run it in`;
    return new FourcellError('denied', message, DISABLE_SANDBOX_HINT);
  }
  if (action === 'write') {
    const path = isInside(process.cwd(), target) ? relative(process.cwd(), target) : target;
    const hint = `If that is harmless, allow it in a matrix file with "sandbox: { write: [PATH] }". ${DISABLE_SANDBOX_HINT}`;
    return new FourcellError('denied', `${who} tried to write to or delete ${path}, and the sandbox stopped it`, hint);
  }
  const what = target.endsWith(':53') ? 'look up a host name' : `connect to ${target}`;
  const hint = `To have its HTTP calls answered and judged, set effects.calls or pass --effects; a program must send them to {url}. For a test database, set effects.state or effects.reset. ${DISABLE_SANDBOX_HINT}`;
  return new FourcellError('denied-connection', `${who} tried to ${what}, and the sandbox stopped it`, hint);
}
