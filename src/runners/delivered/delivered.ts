import { delimiter, join } from 'node:path';
import type { Json } from '../../json/value.js';
import type { Result } from '../../judge/result.js';
import { mapTexts } from '../../problems/secrets.js';
import { removeScratch, temporaryFolder } from '../../process/scratch.js';
import type { DeliveredCode } from '../../project/project.js';
import { commandRunner } from '../command.js';
import { moduleRunner } from '../module.js';
import { pythonRunner } from '../python.js';
import { type Input, type Runner, type Setting, textOf, wordOf } from '../runner.js';
import { streamRunner } from '../stream.js';
import { around, mustAsk } from './around.js';
import { commandServer } from './command-server.js';
import { withEffects } from './effects.js';
import { hookRunner, isScript, pythonHooksOf } from './hooks.js';
import { freePort, LOOPBACK, listen } from './loopback.js';
import { moduleServer } from './module-server.js';
import { fillEnv, fillText, fillValue, type Places, placeholdersIn, unfill, writePayload } from './placeholders.js';
import { printingRunner } from './printing.js';
import { standInFor } from './stand-in.js';
import { Stub } from './stub.js';
import { Unfinished } from './unfinished.js';

/** The runner of the code itself. What starts only once gets its `args` here. */
function codeRunner(delivered: DeliveredCode, places: Places, setting: Setting): Runner {
  const { code, via, effects, args = [] } = delivered;
  const port = places.port as number;
  if (code.kind === 'python')
    return pythonRunner(code, setting, { hooks: pythonHooksOf(delivered), prints: !!via, finishes: !!effects });
  if (code.kind === 'module') {
    if (via?.kind === 'request') return moduleServer(code.entry, via, port, setting);
    // A function that is there for what it does need not return anything.
    const nothing: Result | undefined = effects && { kind: 'reading', reading: null };
    if (via) return printingRunner(code, setting, nothing);
    return moduleRunner(code, setting, (value) => (value === undefined ? nothing : undefined));
  }
  const argv = [...code.argv, ...args.map((arg) => fillText(wordOf(arg), places))];
  if (via?.kind === 'request') return commandServer(argv, via, port, setting);
  return code.kind === 'stream' ? streamRunner({ ...code, argv }, setting) : commandRunner(code, setting);
}

function argsFor({ code, via, args }: DeliveredCode, places: Places, input: Input): Json[] | undefined {
  if (code.kind === 'stream' || via?.kind === 'request') return undefined;
  if (code.kind === 'command') return args?.map((arg) => fillText(wordOf(arg), places, input));
  const given = code.kind === 'module' && code.asText ? { ...input, payload: textOf(input) } : input;
  return args?.map((arg) => fillValue(arg, places, given));
}

/** Sets up what surrounds a build, and wraps its runner in each part that it asks for. `undo` gets what ends each. */
async function assemble(delivered: DeliveredCode, outer: Setting, undo: (() => unknown)[]): Promise<Runner> {
  const { code, via, effects } = delivered;
  const used = placeholdersIn([...Object.values(delivered.env), ...(delivered.args ?? [])]);
  const stub = new Stub(via?.kind === 'response' ? via : undefined, effects?.calls);
  const server = used.has('url') ? await listen(stub.listener) : undefined;
  const folder = used.has('file') || via?.kind === 'program' ? temporaryFolder() : undefined;
  undo.push(
    () => server?.close(),
    () => removeScratch(folder),
  );
  const places: Places = {
    url: server && `http://${LOOPBACK}:${server.port}`,
    port: used.has('port') || via?.kind === 'request' ? await freePort() : undefined,
    file: folder && used.has('file') ? join(folder, 'payload.json') : undefined,
  };

  const standIn = via?.kind === 'program' ? standInFor(via.name, folder as string) : undefined;
  const path = standIn && { PATH: [standIn.bin, delivered.env.PATH ?? process.env.PATH].join(delimiter) };
  const setting = { ...outer, env: {} };
  // Where there is a module, this process is the build's own.
  const hasModule = code.kind === 'module' || [effects?.state, effects?.reset].some(isScript);
  const setEnv = (input?: Input): void =>
    void Object.assign(hasModule ? process.env : setting.env, fillEnv(delivered.env, places, input), path);
  setEnv();
  if (effects?.calls && code.kind === 'module') (await import('./intercept.js')).intercept(stub, places.url);

  const plain = codeRunner(delivered, places, setting);
  let runner = standIn ? standIn.serve(plain) : plain;
  if (via?.kind === 'response')
    runner = mustAsk(
      runner,
      (input) => stub.offer(textOf(input)),
      () => stub.asked,
      `asked for ${via.method} ${via.path}`,
    );
  if (effects) {
    const python = code.kind === 'python' ? plain : undefined;
    const [state, reset] = (['state', 'reset'] as const).map(
      (key) => effects[key] && hookRunner(key, effects[key], python, setting),
    );
    const work = code.kind === 'module' ? new Unfinished() : undefined;
    runner = withEffects(runner, { stub: effects.calls && stub, state, reset, work, waitMs: effects.waitMs }, setting);
  }
  // With nothing to fill in or put back, a stream keeps its speed by getting whole batches.
  if (!via && !delivered.args && used.size === 0) return runner;
  return around(runner, async (input, read) => {
    if (places.file) writePayload(places.file, input);
    if (used.has('payload') || used.has('context')) setEnv(input);
    const result = await read({ ...input, args: argsFor(delivered, places, input) });
    return mapTexts(result, (text) => unfill(text, places, folder));
  });
}

/** Runs production code in this process, or from it. */
export function deliveredRunner(code: DeliveredCode, setting: Setting): Runner {
  const undo: (() => unknown)[] = [];
  let runner: Runner;
  return {
    async start() {
      runner = await assemble(code, setting, undo);
      undo.unshift(() => runner.dispose());
      await runner.start();
    },
    read: (inputs) => runner.read(inputs),
    async dispose() {
      for (const step of undo.splice(0)) await step();
    },
  };
}
