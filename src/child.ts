// The entry point of the child process, which runs users' code and the tasks that call it. `Pool` starts it.
// The same file also runs as the relay thread of `callExport`.

import { isMainThread } from 'node:worker_threads';
import type { ProducerOpening } from './check/produce-task.js';
import type { ExportCall } from './process/call-export.js';
import { callExportsHere, callHere } from './process/call-export.js';
import { Guard } from './process/guard.js';
import { relayCalls } from './process/relay.js';
import { HELD_BY, isSandboxOff } from './process/sandbox.js';
import { type Channel, serve } from './process/serve.js';
import { watchDenials } from './process/watch-denials.js';
import type { Isolation } from './runners/isolated.js';
import { type Opening, openRunners, type Runners } from './runners/runners.js';

type Task = (runners: Runners, input: never, channel: Channel) => Promise<unknown>;

/** The tasks that a parent can ask for by name. Each is loaded when it is first needed. */
const TASKS: Readonly<Record<string, () => Promise<Task>>> = {
  survey: async () => (await import('./checks/survey.js')).survey,
  scenario: async () => (await import('./run/check-scenario.js')).checkScenario,
  saved: async () => (await import('./run/check-saved.js')).checkSaved,
  fuzz: async () => (await import('./fuzz/task.js')).fuzzVersion,
  impact: async () => (await import('./impact/task.js')).findImpacts,
  check: async () => (await import('./check/task.js')).checkConsumer,
  draft: async () => (await import('./init/draft-task.js')).examineForDraft,
  replay: async () => (await import('./replay/task.js')).replayPiece,
};

function serveTasks(): void {
  const guard = new Guard();
  if (HELD_BY) watchDenials((denial) => guard.deny(denial));
  // Codecs are users' code. A child that is not held itself has them called in one that is.
  if (HELD_BY || isSandboxOff()) callExportsHere(guard);
  // The opening says what this child is for: null for codec calls, an `Isolation` for one build, or a whole project.
  serve(guard, async (opening) => {
    if (opening === null) return async (_, call) => JSON.stringify(await callHere(call as ExportCall, guard));
    if ('producer' in (opening as Opening | ProducerOpening))
      return async () => (await import('./check/produce-task.js')).produceHere(opening as ProducerOpening, guard);
    if ('code' in (opening as Opening | Isolation))
      return (await import('./runners/isolated.js')).openIsolated(opening as Isolation, guard);
    const runners = await openRunners(opening as Opening, guard);
    return async (name, input, channel) =>
      (await (TASKS[name] as () => Promise<Task>)())(runners, input as never, channel);
  });
}

if (isMainThread) serveTasks();
else relayCalls();
