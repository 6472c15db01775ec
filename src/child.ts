// The entry point of the child process, which runs users' code and the tasks that call it. `Pool` starts it.
// The same file also runs as the relay thread of `callExport`.

import { isMainThread } from 'node:worker_threads';
import type { CachedScript } from './base/files/cache.js';
import { Guard, sendAndDie } from './base/process/guard.js';
import { isSandboxOff, SANDBOX_KIND } from './base/process/sandbox.js';
import { hasDefaultV8Flags, type PerformTask, relayCalls, serve, type TaskChannel } from './base/process/serve.js';
import { callInThisProcess, type ExportCall, keepCallsInThisProcess } from './base/process/user-modules.js';
import { watchDenials } from './base/process/watch-denials.js';
import type { ProducerInitData } from './commands/check/produce-task.js';
import {
  type IsolatedInitData,
  openIsolated,
  openRunners,
  type ProjectInitData,
  type Runners,
} from './runners/runners.js';

type Task = (runners: Runners, input: never, channel: TaskChannel) => Promise<unknown>;

/** The tasks that a parent can ask for by name. Each is loaded when it is first needed. */
const TASKS: Readonly<Record<string, () => Promise<Task>>> = {
  survey: async () => (await import('./engine/checks/survey.js')).surveyScenario,
  scenario: async () => (await import('./commands/run/check-scenario.js')).checkScenario,
  saved: async () => (await import('./commands/run/check-scenario.js')).checkSaved,
  fuzz: async () => (await import('./commands/fuzz/task.js')).fuzzVersion,
  impact: async () => (await import('./commands/impact/task.js')).findImpacts,
  check: async () => (await import('./commands/check/task.js')).checkConsumer,
  draft: async () => (await import('./commands/init/draft-task.js')).examineForDraft,
  replay: async () => (await import('./commands/replay/task.js')).replayPiece,
};

/** The launcher passes this in. */
declare const saveBytecode: CachedScript['saveBytecode'];

/** `initData` says what this child is for: null for codec calls, a producer, one isolated build, or a whole project. */
async function open(
  initData: ProjectInitData | ProducerInitData | IsolatedInitData | null,
  guard: Guard,
): Promise<PerformTask> {
  if (initData === null) return async (_, call) => JSON.stringify(await callInThisProcess(call as ExportCall, guard));
  if ('producer' in initData)
    return async () => (await import('./commands/check/produce-task.js')).produceHere(initData, guard);
  if ('code' in initData) return openIsolated(initData, guard);
  const runners = await openRunners(initData, guard);
  return async (name, input, channel) =>
    (await (TASKS[name] as () => Promise<Task>)())(runners, input as never, channel);
}

function serveTasks(): void {
  const guard = new Guard();
  if (SANDBOX_KIND) watchDenials((denial) => sendAndDie({ type: 'denied', denial }));
  // Codecs are users' code. A child that is outside the sandbox has them called in one that is inside.
  if (SANDBOX_KIND || isSandboxOff()) keepCallsInThisProcess(guard);
  serve(guard, async (initData) => {
    const perform = await open(initData as Parameters<typeof open>[0], guard);
    return async (name, input, channel) => {
      const output = await perform(name, input, channel);
      if (hasDefaultV8Flags()) saveBytecode(name);
      return output;
    };
  });
}

if (isMainThread) serveTasks();
else relayCalls();
