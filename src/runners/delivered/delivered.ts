// Runs production code as it is, with no function written for the test. `via` says how the payload is delivered to it
// (a request, a response or the output of a fake program on its PATH), and `effects` says which of its side effects are
// recorded.

import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Json } from '../../base/json/value.js';
import { mapTexts } from '../../base/problems/secrets.js';
import { quoteForShell } from '../../base/problems/words.js';
import { removeScratch, temporaryFolder } from '../../base/process/cleanup.js';
import type { DeliveredCode, ModuleCode } from '../../project/project.js';
import { commandRunner, pythonRunner, streamRunner } from '../command.js';
import { moduleRunner } from '../module.js';
import type { Result } from '../result.js';
import {
  isModuleHook,
  payloadText,
  type Runner,
  type RunnerInput,
  type RunnerOptions,
  requireFetch,
  toResult,
  toText,
  wrapEachInput,
} from '../runner.js';
import { hookRunner, listPythonHooks, PendingWork, withEffects } from './effects.js';
import { findFreePort, LOOPBACK, listen, parseBody } from './http.js';
import {
  fillEnv,
  fillText,
  fillValue,
  findPlaceholders,
  type PlaceholderValues,
  restorePlaceholders,
  writePayload,
} from './placeholders.js';
import { commandServerRunner, moduleServerRunner } from './servers.js';
import { Stub } from './stub.js';

export interface FakeProgram {
  /** The folder to put first on the `PATH`. */
  bin: string;
  /** Wraps the build's runner, so that the fake program prints each payload in turn. */
  wrap(build: Runner): Runner;
}

/** Writes a program called `name`. It prints the payload, and creates a marker file to show that it ran. */
function writeFakeProgram(name: string, folder: string): FakeProgram {
  const bin = join(folder, 'bin');
  const output = join(folder, 'output');
  const marker = join(folder, 'asked');
  mkdirSync(bin);
  // `command -p` finds the real cat, even if the fake program is called cat.
  const script = `#!/bin/sh\n: > ${quoteForShell(marker)}\ncommand -p cat ${quoteForShell(output)}\n`;
  writeFileSync(join(bin, name), script, { mode: 0o755 });
  if (process.platform === 'win32')
    writeFileSync(join(bin, `${name}.cmd`), `@type nul > "${marker}"\r\n@type "${output}"\r\n`);
  const offer = (input: RunnerInput): void => {
    rmSync(marker, { force: true });
    writePayload(output, input);
  };
  return { bin, wrap: (build) => requireFetch(build, offer, () => existsSync(marker), `ran ${name}`) };
}

/** If the function returns nothing, what it printed is the reading. If it printed nothing, the result is `fallback`. */
function printingRunner(code: ModuleCode, setting: RunnerOptions, fallback: Result | undefined): Runner {
  let printed: Buffer[] = [];
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    printed.push(Buffer.from(chunk));
    return write(chunk, ...(rest as []));
  };
  const resultFor = (value: unknown): Result | undefined => {
    if (value !== undefined) return undefined;
    const output = Buffer.concat(printed)
      .toString()
      .replace(/\r?\n$/, '');
    return output === '' ? fallback : toResult(parseBody(Buffer.from(output)));
  };
  return wrapEachInput(moduleRunner(code, setting, resultFor), (input, read) => {
    printed = [];
    return read(input);
  });
}

/** Creates the innermost runner. A server or a stream starts only once, so its `args` are filled in here. */
function createCodeRunner(delivered: DeliveredCode, places: PlaceholderValues, setting: RunnerOptions): Runner {
  const { code, via, effects, args = [] } = delivered;
  const port = places.port as number;
  if (code.kind === 'python')
    return pythonRunner(code, setting, {
      hooks: listPythonHooks(delivered),
      reads_output: !!via,
      waits_for_work: !!effects,
    });
  if (code.kind === 'module') {
    if (via?.kind === 'request') return moduleServerRunner(code.entry, via, port, setting);
    // A function whose effects are recorded need not return anything.
    const nothing: Result | undefined = effects && { kind: 'reading', reading: null };
    if (via) return printingRunner(code, setting, nothing);
    return moduleRunner(code, setting, (value) => (value === undefined ? nothing : undefined));
  }
  const argv = [...code.argv, ...args.map((arg) => fillText(toText(arg), places))];
  if (via?.kind === 'request') return commandServerRunner(argv, via, port, setting);
  return code.kind === 'stream' ? streamRunner({ ...code, argv }, setting) : commandRunner(code, setting);
}

/** The arguments for one call. Undefined for a server or a stream, which got them when it started. */
function fillArgs(
  { code, via, args }: DeliveredCode,
  places: PlaceholderValues,
  input: RunnerInput,
): Json[] | undefined {
  if (code.kind === 'stream' || via?.kind === 'request') return undefined;
  if (code.kind === 'command') return args?.map((arg) => fillText(toText(arg), places, input));
  const given = code.kind === 'module' && code.asText ? { ...input, payload: payloadText(input) } : input;
  return args?.map((arg) => fillValue(arg, places, given));
}

/** Sets up the stub, files and ports that the build needs, and wraps its runner. Adds their clean-up to `cleanups`. */
async function assemble(delivered: DeliveredCode, outer: RunnerOptions, cleanups: (() => unknown)[]): Promise<Runner> {
  const { code, via, effects } = delivered;
  const used = findPlaceholders([...Object.values(delivered.env), ...(delivered.args ?? [])]);
  const stub = new Stub(via?.kind === 'response' ? via : undefined, effects?.calls);
  const server = used.has('url') ? await listen(stub.listener) : undefined;
  const folder = used.has('file') || via?.kind === 'program' ? temporaryFolder() : undefined;
  cleanups.push(
    () => server?.close(),
    () => removeScratch(folder),
  );
  const places: PlaceholderValues = {
    url: server && `http://${LOOPBACK}:${server.port}`,
    port: used.has('port') || via?.kind === 'request' ? await findFreePort() : undefined,
    file: folder && used.has('file') ? join(folder, 'payload.json') : undefined,
  };

  const fakeProgram = via?.kind === 'program' ? writeFakeProgram(via.name, folder as string) : undefined;
  const path = fakeProgram && { PATH: [fakeProgram.bin, delivered.env.PATH ?? process.env.PATH].join(delimiter) };
  const setting = { ...outer, env: {} };
  // A build with a module has this process to itself, so it may change `process.env`.
  const hasModule = code.kind === 'module' || [effects?.state, effects?.reset].some(isModuleHook);
  const setEnv = (input?: RunnerInput): void =>
    void Object.assign(hasModule ? process.env : setting.env, fillEnv(delivered.env, places, input), path);
  setEnv();
  if (effects?.calls && code.kind === 'module') (await import('./intercept.js')).interceptCalls(stub, places.url);

  const codeRunner = createCodeRunner(delivered, places, setting);
  let runner = fakeProgram ? fakeProgram.wrap(codeRunner) : codeRunner;
  if (via?.kind === 'response')
    runner = requireFetch(
      runner,
      (input) => stub.offer(payloadText(input)),
      () => stub.wasAsked,
      `asked for ${via.method} ${via.path}`,
    );
  if (effects) {
    const python = code.kind === 'python' ? codeRunner : undefined;
    const state = effects.state && hookRunner('state', effects.state, python, setting);
    const reset = effects.reset && hookRunner('reset', effects.reset, python, setting);
    const work = code.kind === 'module' ? new PendingWork() : undefined;
    runner = withEffects(runner, { stub: effects.calls && stub, state, reset, work, waitMs: effects.waitMs }, setting);
  }
  // With no placeholders, skip the wrapper, so that a stream still gets whole batches and stays fast.
  if (!via && !delivered.args && used.size === 0) return runner;
  return wrapEachInput(runner, async (input, read) => {
    if (places.file) writePayload(places.file, input);
    if (used.has('payload') || used.has('context')) setEnv(input);
    const result = await read({ ...input, args: fillArgs(delivered, places, input) });
    return mapTexts(result, (text) => restorePlaceholders(text, places, folder));
  });
}

export function deliveredRunner(code: DeliveredCode, setting: RunnerOptions): Runner {
  const cleanups: (() => unknown)[] = [];
  let runner: Runner;
  return {
    async start() {
      runner = await assemble(code, setting, cleanups);
      cleanups.unshift(() => runner.dispose());
      await runner.start();
    },
    read: (inputs) => runner.read(inputs),
    async dispose() {
      for (const step of cleanups.splice(0)) await step();
    },
  };
}
