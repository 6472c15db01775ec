// The types of the matrix file as it is written, before it is checked. They follow json-schemas/matrix.schema.json.

import type { Json, JsonObject, Numeric } from '../base/json/value.js';
import type { ConflictPolicy, Embedded } from './fields/field.js';
import type { CheckKind, Claim, FixtureKind, Project, SourceName, TraceSource } from './project.js';

export type Texts = string | string[];

export interface RawPlace {
  path?: string;
  paths?: Record<string, string>;
  codec?: string;
  absentAs?: Json[];
  keyedBy?: string;
  zone?: string;
  offset?: Numeric;
  unit?: string;
  currency?: string;
  currencyPath?: string;
  exponents?: Record<string, number>;
  scale?: Numeric;
  as?: 'string';
  values?: Record<string, Json>;
}

export type RawEmbedded = string | { path: string; as?: Embedded['as'] };

export interface RawField {
  at?: Record<string, string | RawPlace>;
  conflict?: ConflictPolicy;
  default?: Json;
  optional?: boolean;
  removeIn?: string;
}

export interface RawCode {
  module?: string;
  input?: 'json' | 'text';
  command?: string[];
  stream?: boolean;
  builtin?: boolean;
  render?: string;
  decide?: string;
  timeoutMs?: number;
}

export type RawSandbox = boolean | { write: Texts };

export interface RawAdapter extends RawCode {
  sandbox?: RawSandbox;
  from: string;
  to: string;
  lossy?: string;
  deployed?: string;
}

/** The keys that may stand on a build, or on its consumer for all of its builds. */
export interface RawDelivery {
  via?: {
    request?: string;
    headers?: Record<string, string>;
    sign?: { as: 'stripe' | 'github'; secret: string };
    response?: string;
    program?: string;
  };
  env?: Record<string, string>;
  args?: Json[];
  effects?: {
    calls?: boolean | Record<string, { status?: number; body?: Json }>;
    state?: Texts;
    reset?: Texts;
    waitMs?: number;
  };
  setup?: string[];
  interpreter?: string[];
  sandbox?: RawSandbox;
}

export interface RawBuild extends RawCode, RawDelivery {
  reads?: string;
  handles?: Record<string, Claim>;
  ref?: string;
  validate?: boolean;
  labels?: Texts;
  retired?: string;
}

export interface RawModel {
  name: string;
  samples?: number;
  recordings?: string;
  system?: string;
  settings?: JsonObject;
  decide?: string;
}

export interface RawConsumer extends RawDelivery {
  refusesIn?: string;
  tolerance?: Numeric;
  builds?: Record<string, RawBuild>;
  unresolvedWhen?: Json;
  ignore?: Texts;
  model?: RawModel;
}

export interface RawScenario {
  payloads?: Record<string, Json>;
  context?: Json;
  expect?: Record<string, Json>;
  refuses?: Texts;
  fixtures?: { kind: FixtureKind; version: string; field?: string; payload: Json }[];
}

export interface RawWaiver {
  build: Texts;
  fixture: CheckKind | CheckKind[];
  version?: Texts;
  field?: Texts;
  scenario?: Texts;
  outcome?: Texts;
  path?: Texts;
  except?: Texts;
  cause?: Texts;
  atMost?: string | number;
  only?: SourceName;
  reason: string;
  until?: string;
}

export interface RawSource extends Pick<TraceSource, 'command' | 'format' | 'version' | 'context'> {
  files?: Texts;
  tool?: Texts;
  url?: Texts;
  recordsPath?: string;
  where?: Record<string, Json>;
  payloadPath?: string;
  versionPath?: string;
  consumerPath?: Texts;
  ignoreLabels?: Texts;
  timePath?: string;
  contextPath?: string;
  redact?: Texts;
  tolerate?: TraceSource['tolerate'];
  trafficOnly?: boolean;
}

export interface RawMatrix {
  name: string;
  versions?: Record<string, { schema?: string | { command: string[] }; embedded?: RawEmbedded[] } | null>;
  fields?: Record<string, RawField>;
  adapters?: Record<string, RawAdapter>;
  consumers?: Record<string, RawConsumer>;
  scenarios?: Record<string, RawScenario>;
  waivers?: RawWaiver[];
  traces?: Record<string, RawSource>;
  producers?: Record<
    string,
    { command: string[]; emits: string; dual?: boolean; scenario?: string; timeoutMs?: number }
  >;
  gate?: Partial<Project['gate']>;
  reports?: string;
  pin?: Texts;
}

/** For keys such as `deployed`, whose text says where or why. A text that only says "no" is the same as no key. */
export function dropIfNegative(text: string | undefined): string | undefined {
  return /^(?:false|no|n|off|0|null|~|none|never|not yet|)$/i.test(text?.trim() ?? '') ? undefined : text;
}

/** Many keys take one text or a list of them. This always gives a list. */
export function toList<T extends string>(value: T | T[] | undefined): T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}
