// The types of a project: a matrix file after it has been read and checked. Every command starts from one.

import type { Position } from '../base/files/yaml.js';
import type { Path } from '../base/json/path.js';
import { getOwn, type Json, type JsonObject } from '../base/json/value.js';
import type { SandboxPolicy } from '../base/process/sandbox.js';
import type { Migration } from './fields/field.js';
import type { RawSource } from './matrix-types.js';

export type Claim = 'direct' | 'adapter' | 'dual-field' | 'reject' | 'cutover' | 'undeclared';
export type FixtureKind = 'base' | 'dual' | 'conflict' | 'missing' | 'null' | 'zero' | 'unknown-unit' | 'extra';
/** The kinds of check: the fixtures, the two that only generated payloads have, and `change` for `impact`. */
export type CheckKind = FixtureKind | 'valid' | 'retyped' | 'change';

/** An export of a user's module. */
export interface Entry {
  /** As typed: relative to the matrix file. */
  file: string;
  /** `#Quote.parse` is `['Quote', 'parse']`. Empty for the default export. */
  member: string[];
}

export interface ModuleCode {
  kind: 'module';
  entry: Entry;
  asText: boolean;
}

export interface CommandCode<Kind = 'command' | 'stream'> {
  kind: Kind;
  argv: string[];
}

export interface ModelCode {
  kind: 'model';
  render: Entry;
  decide?: Entry | undefined;
}

export interface BuiltinCode {
  kind: 'builtin';
  from: string;
  to: string;
  lossy: string | undefined;
}

/** A function in a Python file, which a driver calls in one long-lived process. */
export interface PythonCode {
  kind: 'python';
  entry: Entry;
  interpreter: string[];
}

/** A method, and a path in which `*` matches any text. */
export interface HttpRoute {
  method: string;
  path: string;
}

/** How a payload reaches code that does not take it as an argument. */
export type Via =
  | ({
      kind: 'request';
      headers: Record<string, string>;
      sign?: { as: 'stripe' | 'github'; secret: string } | undefined;
      /** A status of 400 or more is a refusal, except from a producer. */
      takesAnyStatus?: boolean;
    } & HttpRoute)
  | ({ kind: 'response' } & HttpRoute)
  | { kind: 'program'; name: string };

/** An export of a module, or a command. */
export type Hook = { entry: Entry } | { argv: string[] };

export interface Effects {
  /** The replies to outgoing requests. The first that matches is used. Undefined if calls are not recorded. */
  calls?: (HttpRoute & { status: number; body: Json })[] | undefined;
  state?: Hook | undefined;
  reset?: Hook | undefined;
  waitMs: number;
}

/** Code that needs `via`, `env`, `args` or `effects` to run. */
export interface DeliveredCode {
  kind: 'delivered';
  code: ModuleCode | PythonCode | CommandCode<'command'> | CommandCode<'stream'>;
  via?: Via | undefined;
  /** In `env` and `args`, `{url}`, `{port}`, `{file}`, `{payload}` and `{context}` are still to be filled in. */
  env: Record<string, string>;
  args?: Json[] | undefined;
  effects?: Effects | undefined;
}

export type Code =
  DeliveredCode | PythonCode | ModuleCode | CommandCode<'command'> | CommandCode<'stream'> | ModelCode | BuiltinCode;

export interface Adapter {
  name: string;
  from: string;
  to: string;
  code: Code;
  timeoutMs: number;
  lossy?: string | undefined;
  deployed?: string | undefined;
  /** Undefined for the default. Its paths are relative to the matrix file. */
  sandbox?: SandboxPolicy | undefined;
}

export interface Build {
  /** `sizer@v1`. */
  id: string;
  reads: string;
  code: Code;
  timeoutMs: number;
  validate: boolean;
  /** A git ref whose files the build runs. */
  ref?: string | undefined;
  /** A command to run once in that checkout. */
  setup?: string[] | undefined;
  labels: string[];
  retired?: string | undefined;
  /** Undefined for the default. Its paths are relative to the matrix file. */
  sandbox?: SandboxPolicy | undefined;
  /** One for each version, oldest first. */
  cells: Cell[];
}

export interface Cell {
  build: string;
  version: string;
  claim: Claim;
  /** The adapters from the version to the build's own. A `cutover` or `reject` cell has them if they exist. */
  route?: string[] | undefined;
  /** Where its claim is in the matrix file. With no claim, where its build is. */
  position: Position;
}

export interface Model {
  name: string;
  samples: number;
  /** The folder, relative to the matrix file. */
  recordings: string;
  /** Sent with every request: `temperature`, `tools` and the like. */
  settings: JsonObject;
  system?: string | undefined;
  /** The answers recorded for this name and these settings, by the key of their text. */
  answers: Record<string, string[]>;
  /** The file that holds each, by the same key. */
  files: Record<string, string>;
}

export interface Consumer {
  name: string;
  /** In the order written. The first that reads a version is its home build. */
  builds: Build[];
  unresolvedWhen?: Json | undefined;
  ignore: Path[];
  /** Where its reading lists what it refused. */
  refusesIn?: Path | undefined;
  /** The relative difference that two numbers may have, unless both are whole. */
  tolerance?: number | undefined;
  model?: Model | undefined;
}

export interface WrittenFixture {
  kind: FixtureKind;
  version: string;
  field: string | null;
  payload: Json;
  /** Its file, or its number in the scenario. */
  name: string;
}

export interface Scenario {
  name: string;
  /** By version. A version that cannot express the scenario has none. */
  payloads: Record<string, Json>;
  /** The versions whose payload was written rather than derived. */
  given: string[];
  /** It was made from a file, or a pair of files, that a glob matched. */
  isExample?: true;
  /** For each version with no payload: the fields that it cannot express, and why. */
  inexpressibleIn: { version: string; fields: string[]; reason: string }[];
  context: Json;
  expect: Record<string, Json>;
  refuses: string[];
  fixtures: WrittenFixture[];
}

/** A counterexample that `fuzz --save` wrote, which `run` checks from then on. */
export interface SavedCounterexample {
  file: string;
  build: string;
  version: string;
  fixture: CheckKind;
  field: string | null;
  payload: Json;
  /** For a drifted payload: the one that it drifted from. */
  from?: Json | undefined;
  /** These are set if it fails only with a context other than the first scenario's, or in another time zone. */
  context?: Json | undefined;
  zone?: string | undefined;
}

/** The commands that put payloads through the cells. */
export type SourceName = 'run' | 'fuzz' | 'replay' | 'impact';

export interface Waiver {
  build: string[];
  fixture: CheckKind[];
  version?: string[] | undefined;
  field?: string[] | undefined;
  scenario?: string[] | undefined;
  outcome?: string[] | undefined;
  /** Where the readings may differ; for a change, its place in the payload. */
  path?: Path[] | undefined;
  /** Places that `path` would cover, and must not. */
  except?: Path[] | undefined;
  /** Patterns for the message of a refusal or an error, or for the code of another finding. */
  cause?: string[] | undefined;
  /** The largest share of a cell's generated or recorded payloads that it covers, in percent. */
  atMost?: number | undefined;
  only?: SourceName | undefined;
  reason: string;
  until?: string | undefined;
  /** It names a build that `--consumer` left out, so it cannot be known to be stale. */
  namesBuildLeftOut?: boolean | undefined;
  position: Position;
}

export type Tolerated = 'unreadable' | 'unknownVersion' | 'invalid' | 'conflicts';

export type TraceFormat = NonNullable<RawSource['format']>;

export interface TraceSource {
  name: string;
  files: string[];
  command?: string[] | undefined;
  format?: TraceFormat | undefined;
  tool?: string[] | undefined;
  url?: string[] | undefined;
  recordsPath?: Path | undefined;
  where: { path: Path; values: Json[] }[];
  payloadPath?: Path | undefined;
  version?: string | undefined;
  versionPath?: Path | undefined;
  consumerPaths: Path[];
  ignoreLabels: string[];
  timePath?: Path | undefined;
  contextPath?: Path | undefined;
  context?: Json | undefined;
  redact: Path[];
  /** A count, or a share such as `0.1%`. */
  tolerate: Partial<Record<Tolerated, number | string>>;
  trafficOnly: boolean;
}

/** A blind spot that the gate is to take on trust. */
export interface AcceptedBlindSpot {
  code: string;
  about?: string | undefined;
  reason: string;
}

export interface Producer {
  name: string;
  command: string[];
  emits: string;
  dual: boolean;
  /** The scenario that it names, or each example of that folder. Every payload must match one of them. */
  scenarios: Scenario[];
  timeoutMs: number;
  position: Position;
}

/** A comment that `init` left in the matrix file. */
export interface InitComment {
  word: 'REVIEW' | 'SETTLE';
  line: number;
}

/** A checked matrix file with everything that it names. It is plain data, so it can be sent to another process. */
export interface Project extends Migration {
  name: string;
  /** The matrix file's folder, absolute, and its name in that folder. */
  dir: string;
  file: string;
  adapters: Adapter[];
  consumers: Consumer[];
  /** The names of the consumers that `--consumer` left out. */
  consumersLeftOut?: string[] | undefined;
  scenarios: Scenario[];
  saved: SavedCounterexample[];
  waivers: Waiver[];
  traces: TraceSource[];
  producers: Producer[];
  gate: { quietDays: number; maxGapDays: number; strict: boolean; accept: AcceptedBlindSpot[] };
  reports?: string | undefined;
  /** More files to pin, as globs. */
  pin: string[];
  /** Every data file that was read, the matrix file too, relative to `dir`. */
  files: { path: string; role: 'matrix' | 'schema' | 'fixture' | 'recording' }[];
  /** For each version that has a schema, its files. The first holds the schema itself. */
  schemaFiles: Record<string, string[]>;
  warnings: string[];
  initComments: InitComment[];
}

export function findHomeBuild(consumer: Consumer, version: string): Build | undefined {
  return consumer.builds.find((build) => build.reads === version);
}

export function listBuilds({ consumers }: Project): Build[] {
  return consumers.flatMap((consumer) => consumer.builds);
}

export function listCodes(project: Project): Code[] {
  return [...listBuilds(project), ...project.adapters].map(({ code }) => code);
}

export function listModuleFiles(code: Code): string[] {
  if (code.kind === 'model') return [code.render.file, ...(code.decide ? [code.decide.file] : [])];
  if (code.kind === 'delivered') return listModuleFiles(code.code);
  return 'entry' in code ? [code.entry.file] : [];
}

/** Every word that may name a file of this code: its modules and hooks, or all of a command's arguments. */
export function listPossiblePaths(code: Code): string[] {
  if (code.kind !== 'delivered') return 'argv' in code ? code.argv : listModuleFiles(code);
  const hooks = [code.effects?.state, code.effects?.reset]
    .filter((hook) => hook !== undefined)
    .flatMap((hook) => ('argv' in hook ? hook.argv : hook.entry.file));
  return [...listPossiblePaths(code.code), ...(code.args ?? []).filter((word) => typeof word === 'string'), ...hooks];
}

/** The context of payloads that come with none: the first scenario's. */
export function defaultContext({ scenarios }: Project): Json {
  return scenarios[0]?.context ?? {};
}

/** The payloads that some scenarios have in one version. */
export function listPayloads(scenarios: Scenario[], version: string): Json[] {
  return scenarios.map(({ payloads }) => getOwn(payloads, version)).filter((payload) => payload !== undefined);
}
