// Runs production code as it is, with no function written for the test. `via` says how the payload is delivered to it
// (a request, a response or the output of a fake program on its PATH), and `effects` says which of its side effects are
// recorded.

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { stringify } from '../../base/json/text.js';
import { type Json, mapStrings } from '../../base/json/value.js';
import { mapTexts } from '../../base/problems/secrets.js';
import { quoteForShell } from '../../base/problems/words.js';
import { createTemporaryFolder, removeScratch } from '../../base/process/cleanup.js';
import type { DeliveredCode, ModuleCode } from '../../project/project.js';
import { createCommandRunner, startPythonRunner, startStreamRunner } from '../command.js';
import { startModuleRunner } from '../module.js';
import type { Result } from '../result.js';
import {
  getPayloadText,
  hasModule,
  isPythonHook,
  type ReadOne,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  readEachWith,
  toReadOne,
  toResult,
  toText,
} from '../runner.js';
import { PendingWork, startHook, withEffects } from './effects.js';
import { DELIVERY_ID, findFreePort, LOOPBACK, parseBody } from './http.js';
import { startCommandServer, startModuleServer } from './servers.js';
import { Stub } from './stub.js';

/** The values of the placeholders that stay the same while a build runs. An unused placeholder is undefined. */
interface PlaceholderValues {
  url?: string | undefined;
  port?: number | undefined;
  file?: string | undefined;
}

/** What a build's `args` and `env` may hold. */
const PLACEHOLDER = /\{(url|port|file|payload|context)\}/g;

const findPlaceholders = (values: Json[]): Set<string | undefined> =>
  new Set([...stringify(values).matchAll(PLACEHOLDER)].map(([, name]) => name));

/** Fills in a text in one pass, so that `{url}` inside a payload is left alone. */
function fillText(text: string, placeholders: PlaceholderValues, input?: RunnerInput): string {
  return text.replace(PLACEHOLDER, (_, name: string) => {
    if (name === 'payload') return input ? getPayloadText(input) : '';
    if (name === 'context') return input ? stringify(input.context) : '';
    return String(placeholders[name as keyof PlaceholderValues]);
  });
}

/** Fills in a function's argument, at any depth. Exactly `{payload}` or `{context}` is the value itself. */
function fillValue(value: Json, placeholders: PlaceholderValues, input: RunnerInput): Json {
  return mapStrings(value, (text) => {
    if (text === '{payload}') return input.payload;
    return text === '{context}' ? input.context : fillText(text, placeholders, input);
  });
}

/** Replaces values with their placeholders again. Ports and temporary paths differ in each process; a reading must not. */
function restorePlaceholders(text: string, { url, port, file }: PlaceholderValues, folder?: string): string {
  let restored = text.replace(DELIVERY_ID, '{delivery}');
  if (file) restored = restored.replaceAll(file, '{file}');
  if (folder) restored = restored.replaceAll(folder, '{temporary}');
  if (url) restored = restored.replaceAll(url, '{url}').replaceAll(encodeURIComponent(url), '{url}');
  const ports = [port, url?.split(':').at(-1)].filter(Boolean).join('|');
  return ports
    ? restored.replace(new RegExp(`(?<=(?:127\\.0\\.0\\.1|localhost):|port[ =])(?:${ports})\\b`, 'g'), '{port}')
    : restored;
}

/** Something from which a build fetches the payload itself: the stub, or a fake program. */
interface PayloadServer {
  offer(payload: string): void;
  /** Whether the build has fetched the payload that was offered last. */
  wasAsked(): boolean;
}

/** Writes a program called `name` in `folder/bin`. It prints the payload, and creates a file to show that it ran. */
function writeFakeProgram(name: string, folder: string): PayloadServer {
  const bin = join(folder, 'bin');
  const output = join(folder, 'output');
  const marker = join(folder, 'asked');
  mkdirSync(bin);
  // `command -p` finds the real cat, even if the fake program is called cat.
  const script = `#!/bin/sh\n: > ${quoteForShell(marker)}\ncommand -p cat ${quoteForShell(output)}\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  if (process.platform === 'win32')
    writeFileSync(join(bin, `${name}.cmd`), `@type nul > "${marker}"\r\n@type "${output}"\r\n`);
  return {
    offer(payload) {
      rmSync(marker, { force: true });
      writeFileSync(output, `${payload}\n`);
    },
    wasAsked: () => existsSync(marker),
  };
}

/**
 * If a build did not fetch the payload, its result says nothing about the payload, and becomes an error. `action`
 * completes "it never …", as in `ran kubectl`.
 */
function requireFetch(read: ReadOne, source: PayloadServer, action: string): ReadOne {
  return async (input) => {
    source.offer(getPayloadText(input));
    const result = await read(input);
    if (source.wasAsked() || result.kind === 'error' || ('failedToStart' in result && result.failedToStart))
      return result;
    return { kind: 'error', message: `it never ${action}${'message' in result ? `: ${result.message}` : ''}` };
  };
}

/** If the function returns nothing, what it printed is the reading. If it printed nothing, the result is `fallback`. */
async function startPrintingRunner(code: ModuleCode, options: RunnerOptions, fallback?: Result): Promise<Runner> {
  let printed: Buffer[] = [];
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    printed.push(Buffer.from(chunk));
    return write(chunk, ...(rest as []));
  };
  const resultFor = (value: unknown): Result | undefined => {
    if (value !== undefined) return undefined;
    const output = String(Buffer.concat(printed)).replace(/\r?\n$/, '');
    return output === '' ? fallback : toResult(parseBody(Buffer.from(output)));
  };
  const read = toReadOne(await startModuleRunner({ ...code, resultFor }, options));
  const clearOutputAndRead: ReadOne = (input) => {
    printed = [];
    return read(input);
  };
  return { read: readEachWith(clearOutputAndRead) };
}

/** Starts the build's own code. A server or a stream starts only once, so its `args` are filled in here. */
async function startCode(
  delivered: DeliveredCode,
  placeholders: PlaceholderValues,
  options: RunnerOptions,
): Promise<Runner> {
  const { code, via, effects, args = [] } = delivered;
  const port = placeholders.port as number;
  if (code.kind === 'python') {
    const hooks = [effects?.state, effects?.reset].filter(isPythonHook).map(({ entry }) => entry);
    return startPythonRunner(code, options, { hooks, reads_output: !!via, waits_for_work: !!effects });
  }
  if (code.kind === 'module') {
    if (via?.kind === 'request') return startModuleServer(code.entry, via, port, options);
    // A function whose effects are recorded need not return anything.
    const nothing: Result | undefined = effects && { kind: 'reading', reading: null };
    if (via) return startPrintingRunner(code, options, nothing);
    return startModuleRunner({ ...code, resultFor: (value) => (value === undefined ? nothing : undefined) }, options);
  }
  const argv = [...code.argv, ...args.map((arg) => fillText(toText(arg), placeholders))];
  if (via?.kind === 'request') return startCommandServer(argv, via, port, options);
  return code.kind === 'stream' ? startStreamRunner(argv, options) : createCommandRunner(code.argv, options);
}

/** The arguments for one call. Undefined for a server or a stream, which got them when it started. */
function fillArgs(delivered: DeliveredCode, placeholders: PlaceholderValues, input: RunnerInput): Json[] | undefined {
  const { code, via, args } = delivered;
  if (code.kind === 'stream' || via?.kind === 'request') return undefined;
  if (code.kind === 'command') return args?.map((arg) => fillText(toText(arg), placeholders, input));
  const given = code.kind === 'module' && code.asText ? { ...input, payload: getPayloadText(input) } : input;
  return args?.map((arg) => fillValue(arg, placeholders, given));
}

/** Sets up the stub, files and ports that the build needs, and then starts it and its hooks. */
export async function startDeliveredRunner(delivered: DeliveredCode, outer: RunnerOptions): Promise<Runner> {
  const { code, via, effects, args, env } = delivered;
  const used = findPlaceholders([...Object.values(env), ...(args ?? [])]);
  const stub = new Stub(via?.kind === 'response' ? via : undefined, effects?.calls);
  const server = used.has('url') ? await stub.listen() : undefined;
  const folder = used.has('file') || via?.kind === 'program' ? createTemporaryFolder() : undefined;
  const placeholders: PlaceholderValues = {
    url: server && `http://${LOOPBACK}:${server.port}`,
    port: used.has('port') || via?.kind === 'request' ? await findFreePort() : undefined,
    file: folder && used.has('file') ? join(folder, 'payload.json') : undefined,
  };

  const options = { ...outer, env: {} };
  // A build with a module has this process to itself, so it may change `process.env`.
  const variables: NodeJS.ProcessEnv = hasModule(delivered) ? process.env : options.env;
  const fakeProgram = via?.kind === 'program' && writeFakeProgram(via.name, folder as string);
  const path = fakeProgram && [join(folder as string, 'bin'), env.PATH ?? process.env.PATH].join(delimiter);
  const setVariables = (input?: RunnerInput): void => {
    for (const [name, text] of Object.entries(env)) variables[name] = fillText(text, placeholders, input);
    if (path) variables.PATH = path;
  };
  setVariables();
  if (effects?.calls && code.kind === 'module') (await import('./intercept.js')).interceptCalls(stub, placeholders.url);
  const work = effects && code.kind === 'module' ? new PendingWork() : undefined;

  const build = await startCode(delivered, placeholders, options);
  // With nothing to do around each call, a stream still gets whole batches and stays fast.
  if (!via && !effects && !args && used.size === 0) return build;
  const python = code.kind === 'python' ? build : undefined;
  const state = effects?.state && (await startHook('state', effects.state, python, options));
  const reset = effects?.reset && (await startHook('reset', effects.reset, python, options));

  let read = toReadOne(build);
  if (fakeProgram) read = requireFetch(read, fakeProgram, `ran ${via.name}`);
  if (via?.kind === 'response') read = requireFetch(read, stub, `asked for ${via.method} ${via.path}`);
  if (effects)
    read = withEffects(read, { stub: effects.calls && stub, state, reset, work, waitMs: effects.waitMs }, options);
  return {
    read: readEachWith(async (input) => {
      if (placeholders.file) writeFileSync(placeholders.file, `${getPayloadText(input)}\n`);
      if (used.has('payload') || used.has('context')) setVariables(input);
      const result = await read({ ...input, args: fillArgs(delivered, placeholders, input) });
      return mapTexts(result, (text) => restorePlaceholders(text, placeholders, folder));
    }),
    async dispose() {
      for (const part of [build, state, reset]) await part?.dispose?.();
      await server?.close();
      removeScratch(folder);
    },
  };
}
