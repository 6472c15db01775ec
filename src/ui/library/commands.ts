// The commands as functions of the library, over a small handle that keeps the project private, so that its shape can
// change. Each command's code is loaded on its first call.

import { fileURLToPath } from 'node:url';
import { numberFromText } from '../../base/json/decimal.js';
import { Exact, isObject } from '../../base/json/value.js';
import { FourcellError } from '../../base/problems/error.js';
import { maskValue } from '../../base/problems/secrets.js';
import type { FuzzAnswer } from '../../commands/fuzz/answer.js';
import type { FuzzOptions } from '../../commands/fuzz/fuzz.js';
import type { GateAnswer } from '../../commands/gate/answer.js';
import type { GateOptions } from '../../commands/gate/gate.js';
import type { ImpactAnswer } from '../../commands/impact/answer.js';
import type { ClosureImpact } from '../../commands/impact/one-build.js';
import type { ReplayAnswer } from '../../commands/replay/answer.js';
import type { ReplayOptions } from '../../commands/replay/replay.js';
import type { RunAnswer } from '../../commands/run/answer.js';
import type { RunOptions } from '../../commands/run/run.js';
import type { SessionOptions } from '../../engine/checks/session.js';
import { loadProject } from '../../project/load.js';
import type { Project as LoadedProject } from '../../project/project.js';

/** A checked matrix file, to hand to the other functions. */
export interface Project {
  readonly name: string;
  /** Oldest first. */
  readonly versions: readonly string[];
  /** Likely mistakes in its schemas that are not errors, such as a misspelt keyword. */
  readonly warnings: readonly string[];
}

const projectsByHandle = new WeakMap<Project, LoadedProject>();

/** Reads and checks a matrix file and the files that it names. It runs codecs and modules that export schemas, but no build. */
export async function loadMatrix(file: string | URL = 'matrix.yaml'): Promise<Project> {
  const project = loadProject(typeof file === 'string' ? file : fileURLToPath(file));
  const handle = { name: project.name, versions: project.versions.map(({ name }) => name), warnings: project.warnings };
  projectsByHandle.set(handle, project);
  return Object.freeze(handle);
}

export function getLoadedProject(handle: Project): LoadedProject {
  const project = projectsByHandle.get(handle);
  if (project) return project;
  throw new FourcellError('usage', 'this is not a loaded project', 'Pass what "await loadMatrix(file)" gave.');
}

/** A value as `--json` prints it: no undefined keys, and `Exact` only where a number would lose digits. */
function toPrintedForm(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toPrintedForm);
  if (!isObject(value)) return value instanceof Exact ? numberFromText(value.text) : value === 0 ? 0 : value;
  const result: Record<string, unknown> = {};
  const setKey = (key: string, child: unknown): unknown => {
    Object.defineProperty(result, key, { value: child, enumerable: true, writable: true, configurable: true });
    return child;
  };
  for (const [key, { get, value: child }] of Object.entries(Object.getOwnPropertyDescriptors(value))) {
    // A check's payload is still made only if it is asked for.
    if (get) {
      Object.defineProperty(result, key, {
        get: () => setKey(key, toPrintedForm(get())),
        set: (given) => setKey(key, given),
        enumerable: true,
        configurable: true,
      });
    } else if (child !== undefined) setKey(key, toPrintedForm(child));
  }
  return result;
}

/** The answer as `--json` prints it, with secrets masked. If the work was aborted, this throws whatever its result. */
async function awaitAnswer<T>(work: Promise<T>, options: SessionOptions | undefined): Promise<T> {
  return toPrintedForm(maskValue(await work.finally(() => options?.signal?.throwIfAborted()))) as T;
}

/** Judges every build against every version, and checks the producers. It writes no files. */
export async function runMatrix(project: Project, options: RunOptions = {}): Promise<RunAnswer> {
  const { runProject } = await import('../../commands/run/run.js');
  return awaitAnswer(runProject(getLoadedProject(project), options), options);
}

/** Finds what changed between the versions, declared or not, and which of it each build reads. */
export function findImpact(project: Project, options?: SessionOptions): Promise<ImpactAnswer>;
/** The same for two payloads and a function, which is called in this process. */
export function findImpact(closure: ClosureImpact): Promise<ImpactAnswer>;
export async function findImpact(
  subject: Project | ClosureImpact,
  options: SessionOptions = {},
): Promise<ImpactAnswer> {
  if (isObject(subject as unknown) && 'read' in subject) {
    const { findClosureImpact } = await import('../../commands/impact/one-build.js');
    return awaitAnswer(findClosureImpact(subject), options);
  }
  const { findProjectImpact } = await import('../../commands/impact/impact.js');
  return awaitAnswer(findProjectImpact(getLoadedProject(subject as Project), options), options);
}

/** Puts generated and drifted payloads through every cell. */
export async function fuzzMatrix(project: Project, options: FuzzOptions = {}): Promise<FuzzAnswer> {
  const { fuzzProject } = await import('../../commands/fuzz/fuzz.js');
  return awaitAnswer(fuzzProject(getLoadedProject(project), options), options);
}

/** Puts recorded traffic through every cell, and counts who called. */
export async function replayTraces(project: Project, options: ReplayOptions = {}): Promise<ReplayAnswer> {
  const { replayProject } = await import('../../commands/replay/replay.js');
  const { checkReceiptsFile } = await import('../../base/files/write.js');
  if (typeof options?.receiptsFile === 'string') checkReceiptsFile(options.receiptsFile);
  return awaitAnswer(replayProject(getLoadedProject(project), options), options);
}

/** Answers whether producers may send only the version `to`, with no legacy keys. It writes no files. */
export async function gateCutover(project: Project, options: GateOptions): Promise<GateAnswer> {
  const { gateProject } = await import('../../commands/gate/gate.js');
  return awaitAnswer(gateProject(getLoadedProject(project), { ...options }), options);
}
