// The types of a matrix file as it is written.
// Generated from json-schemas/matrix.schema.json by "npm run generate". Do not edit.

import type { Json, Numeric } from '../base/json/value.js';

export type RawText = string;
export type RawArgv = string[];
export type RawPlace =
  | string
  | {
      path?: RawText;
      unit?: RawText;
      currency?: RawText;
      currencyPath?: RawText;
      exponents?: {
        [k: string]: number;
      };
      scale?: Numeric;
      as?: 'string';
      values?: {
        [k: string]: string | Numeric | boolean | (string | Numeric | boolean)[];
      };
      offset?: Numeric;
      zone?: RawText;
      absentAs?: Json[];
      keyedBy?: RawText;
      paths?: {
        [k: string]: RawText;
      };
      codec?: RawText;
    };
export type RawTimeout = number;
export type RawTextOrNo = string | boolean;
export type RawSandbox =
  | boolean
  | {
      write: RawTexts;
    };
export type RawTexts = string | RawText[];
export type RawArgs = Json[];
export type RawPayload =
  | string
  | {
      [k: string]: Json;
    }
  | Json[];
export type RawCheckKind =
  | 'base'
  | 'dual'
  | 'conflict'
  | 'missing'
  | 'null'
  | 'zero'
  | 'unknown-unit'
  | 'extra'
  | 'valid'
  | 'retyped'
  | 'change';
export type RawOutcome = 'preserved' | 'unresolved' | 'rejected' | 'wrong' | 'lossy' | 'error';
export type RawTolerance = number | string;

export type RawMatrix = {
  $schema?: RawText;
  fourcell: 1;
  name: RawText;
  versions: {
    [k: string]: {
      schema?:
        | string
        | {
            command: RawArgv;
          };
      embedded?: (
        | string
        | {
            path: RawText;
            as?: 'json' | 'base64' | 'lines';
          }
      )[];
    } | null;
  };
  fields?: {
    [k: string]: RawField;
  };
  adapters?: {
    [k: string]: RawAdapter;
  };
  consumers?: {
    [k: string]: RawConsumer;
  };
  scenarios?: {
    [k: string]: RawScenario;
  };
  waivers?: RawWaiver[];
  traces?: {
    [k: string]: RawSource;
  };
  producers?: {
    [k: string]: RawProducer;
  };
  gate?: {
    quietDays?: Numeric;
    maxGapDays?: Numeric;
    strict?: boolean;
    accept?: {
      code: RawText;
      about?: RawText;
      reason: RawText;
    }[];
  };
  reports?: RawTextOrNo;
  pin?: RawTexts;
};
export type RawField = {
  at: {
    [k: string]: RawPlace;
  };
  conflict?: 'reject' | 'prefer-old' | 'prefer-new';
  default?: Json;
  optional?: boolean;
  removeIn?: RawText;
};
export type RawAdapter = {
  from: RawText;
  to: RawText;
  builtin?: boolean;
  module?: RawText;
  input?: 'json' | 'text';
  command?: RawArgv;
  stream?: boolean;
  timeoutMs?: RawTimeout;
  lossy?: RawTextOrNo;
  sandbox?: RawSandbox;
  deployed?: RawTextOrNo;
};
export type RawConsumer = {
  builds: {
    [k: string]: RawBuild;
  };
  unresolvedWhen?: Json;
  ignore?: RawTexts;
  model?: {
    name: RawText;
    samples?: number;
    recordings?: RawText;
    system?: RawText;
    settings?: {
      [k: string]: Json;
    };
    decide?: RawText;
  };
  refusesIn?: RawText;
  tolerance?: Numeric;
  via?: RawVia;
  env?: RawEnv;
  args?: RawArgs;
  effects?: RawEffects;
  setup?: RawArgv;
  sandbox?: RawSandbox;
  interpreter?: RawArgv;
};
export type RawBuild = {
  module?: RawText;
  input?: 'json' | 'text';
  command?: RawArgv;
  stream?: boolean;
  timeoutMs?: RawTimeout;
  render?: RawText;
  decide?: RawText;
  reads?: RawText;
  handles?: {
    [k: string]: 'direct' | 'adapter' | 'dual-field' | 'reject' | 'cutover';
  };
  ref?: RawText;
  validate?: boolean;
  labels?: RawTexts;
  retired?: RawTextOrNo;
  via?: RawVia;
  env?: RawEnv;
  args?: RawArgs;
  effects?: RawEffects;
  setup?: RawArgv;
  sandbox?: RawSandbox;
  interpreter?: RawArgv;
};
export type RawVia = {
  request?: RawText;
  headers?: {
    [k: string]: string;
  };
  sign?: {
    as: 'stripe' | 'github';
    secret: RawText;
  };
  response?: RawText;
  program?: RawText;
};
export type RawEnv = {
  [k: string]: string;
};
export type RawEffects = {
  calls?:
    | boolean
    | {
        [k: string]: {
          status?: number;
          body?: Json;
        };
      };
  state?: RawTexts;
  reset?: RawTexts;
  waitMs?: number;
};
export type RawScenario = {
  payloads: {
    [k: string]: RawPayload;
  };
  context?: Json;
  expect?: {
    [k: string]: Json;
  };
  refuses?: RawTexts;
  fixtures?: {
    kind: 'base' | 'dual' | 'conflict' | 'missing' | 'null' | 'zero' | 'unknown-unit' | 'extra';
    version: RawText;
    field?: RawText;
    payload: RawPayload;
  }[];
};
export type RawWaiver = {
  build: RawTexts;
  fixture: RawCheckKind | RawCheckKind[];
  version?: RawTexts;
  field?: RawTexts;
  scenario?: RawTexts;
  outcome?: RawOutcome | RawOutcome[];
  path?: RawTexts;
  except?: RawTexts;
  cause?: RawTexts;
  atMost?: string | Numeric;
  only?: 'run' | 'fuzz' | 'replay' | 'impact';
  reason: RawText;
  until?: RawText;
};
export type RawSource = {
  files?: RawTexts;
  command?: RawArgv;
  format?: 'openai' | 'anthropic' | 'mcp' | 'har' | 'otlp';
  tool?: RawTexts;
  url?: RawTexts;
  recordsPath?: RawText;
  where?: {
    [k: string]: Json;
  };
  payloadPath?: RawText;
  version?: RawText;
  versionPath?: RawText;
  consumerPath?: RawTexts;
  ignoreLabels?: RawTexts;
  timePath?: RawText;
  contextPath?: RawText;
  context?: Json;
  redact?: RawTexts;
  tolerate?: {
    unreadable?: RawTolerance;
    unknownVersion?: RawTolerance;
    invalid?: RawTolerance;
    conflicts?: RawTolerance;
  };
  trafficOnly?: boolean;
};
export type RawProducer = {
  command: RawArgv;
  emits: RawText;
  dual?: boolean;
  scenario?: RawText;
  timeoutMs?: RawTimeout;
};
export type RawCheck = {
  $schema?: RawText;
  fourcell: 1;
  name: RawText;
  consumers?: {
    [k: string]: RawCheckConsumer;
  };
  producers: {
    [k: string]: RawCheckProducer;
  };
  order?: 'either' | 'consumers-first' | 'producer-first' | 'together';
};
export type RawCheckConsumer = {
  module?: RawText;
  input?: 'json' | 'text';
  command?: RawArgv;
  stream?: boolean;
  timeoutMs?: RawTimeout;
  from?: RawTexts;
  context?: Json;
  unresolvedWhen?: Json;
  ignore?: RawTexts;
  refusesIn?: RawText;
  tolerance?: Numeric;
  via?: RawVia;
  env?: RawEnv;
  args?: RawArgs;
  effects?: RawEffects;
  setup?: RawArgv;
  sandbox?: RawSandbox;
  interpreter?: RawArgv;
};
export type RawCheckProducer = {
  command?: RawArgv;
  module?: RawText;
  args?: Json[];
  env?: RawEnv;
  requests?: (
    | string
    | {
        request: RawText;
        headers?: {
          [k: string]: string;
        };
        body?: Json;
      }
  )[];
  calls?: {
    name: RawText;
    arguments?: {
      [k: string]: Json;
    };
  }[];
  setup?: RawArgv;
  interpreter?: RawArgv;
  timeoutMs?: RawTimeout;
};
