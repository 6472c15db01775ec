// The entry point of the library: everything that users can import from `fourcell`.

export { FourcellError } from './base/problems/error.js';
export type { FuzzAnswer } from './commands/fuzz/answer.js';
export type { FuzzOptions } from './commands/fuzz/fuzz.js';
export type { GateAnswer } from './commands/gate/answer.js';
export type { GateOptions } from './commands/gate/gate.js';
export type { ImpactAnswer } from './commands/impact/answer.js';
export type { ClosureImpact, ClosureOptions } from './commands/impact/one-build.js';
export type { ReplayAnswer } from './commands/replay/answer.js';
export type { ReplayOptions } from './commands/replay/replay.js';
export type { RunAnswer } from './commands/run/answer.js';
export type { RunOptions } from './commands/run/run.js';
export type { DiffAnswer, DiffOptions, DiffSide, DiffVerdict, Witness } from './schema/diff/answer.js';
export { diffSchemas, type SchemaSource } from './schema/diff/diff-schemas.js';
export {
  findImpact,
  fuzzMatrix,
  gateCutover,
  loadMatrix,
  type Project,
  replayTraces,
  runMatrix,
} from './ui/library/commands.js';
export type { Adapter, AdapterTools, Consumer, Unresolved } from './ui/library/create-adapter.js';
export { createAdapter } from './ui/library/create-adapter.js';
