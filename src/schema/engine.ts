import { _, Ajv2020, type AnySchema, type KeywordCxt, type ValidateFunction } from 'ajv/dist/2020.js';
import type { DataValidationCxt } from 'ajv/dist/types/index.js';
import { callRef } from 'ajv/dist/vocabularies/core/ref.js';
import { childOf } from '../json/access.js';
import { decimal, isWhole, multiplesOf } from '../json/decimal.js';
import { equal } from '../json/equal.js';
import { parseJson } from '../json/parse.js';
import { stringify } from '../json/stringify.js';
import { Exact, isNumeric, type Json, type Numeric, own, plainCopy } from '../json/value.js';
import { FORMATS, isInt64 } from './formats.js';
import { patternOf } from './pattern.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema } from './schema.js';
import { shortlistOf } from './tagged-union.js';

type Test = (value: Json) => boolean;

const bound =
  (holds: (order: number) => boolean) =>
  (limit: Json): Test =>
  (value) =>
    !isNumeric(value) || holds(decimal(value).cmp(decimal(limit as Numeric)));

/** Ajv computes in doubles. These stand in for its keywords wherever that could change the verdict. */
const EXACT_TESTS: Readonly<Record<string, (argument: Json) => Test>> = {
  multipleOf(step) {
    const isMultiple = multiplesOf(step as Numeric);
    return (value) => !isNumeric(value) || isMultiple(value);
  },
  minimum: bound((order) => order >= 0),
  maximum: bound((order) => order <= 0),
  exclusiveMinimum: bound((order) => order > 0),
  exclusiveMaximum: bound((order) => order < 0),
  enum: (values) => (value) => (values as Json[]).some((allowed) => equal(allowed, value)),
  uniqueItems: () => (value) =>
    !Array.isArray(value) || value.every((item, i) => value.findIndex((other) => equal(item, other)) === i),
  // The one format whose bounds no double can tell from their neighbours.
  format: () => (value) => !isNumeric(value) || isInt64(value),
  // Only what Ajv's own `type` lets through: a fraction too small for the double to show.
  type: () => (value) => !(value instanceof Exact) || isWhole(value) || !Number.isInteger(Number(value.text)),
};

/** The prefix of a keyword that stands in for one of Ajv's. Its argument is JSON text. */
export const EXACT = 'exact_';

/** Ajv compiles a chain of references by recursion, which overflows the stack at a few hundred. */
const MOST_EAGER_DEFS = 40;

export interface EngineOptions {
  /** Handle values that hold exact numbers, more slowly. */
  exact: boolean;
  /** Report every error, verbosely. */
  thorough: boolean;
  /** Some key is named like a member that every object inherits. */
  ownProperties: boolean;
  /** Some schema has `unevaluatedItems` or `unevaluatedProperties`. */
  unevaluated: boolean;
}

/** An Ajv instance for one list of definitions. */
export class Engine {
  readonly ajv: Ajv2020;
  readonly defs: Schema[];
  /** From what `translate` gave, back to what it was given. */
  readonly sources = new WeakMap<object, Schema>();
  private readonly exact: boolean;
  private readonly lazy: boolean;
  /** The tests of wide unions, where only a verdict is wanted of them. */
  private readonly unions: Test[] | undefined;
  private readonly translations = new WeakMap<object, AnySchema>();
  /** From the containers that Ajv is shown back to those that hold the exact numbers. */
  private readonly originals = new WeakMap<object, Json>();
  /** The exact form of the value being validated. */
  subject: Json = null;

  constructor(defs: Schema[], { exact, thorough, ownProperties, unevaluated }: EngineOptions) {
    this.defs = defs;
    this.exact = exact;
    this.lazy = defs.length > MOST_EAGER_DEFS;
    this.ajv = new Ajv2020({
      strict: false,
      strictNumbers: true,
      meta: false,
      validateSchema: false,
      logger: false,
      messages: false,
      inlineRefs: 8,
      ownProperties,
      formats: FORMATS,
      code: { optimize: false, regExp: Object.assign((source: string) => patternOf(source), { code: 'patternOf' }) },
      allErrors: thorough,
      verbose: thorough,
    });
    // Ajv's record of evaluated keys throws when `patternProperties` follows a failed union, so it is kept only if read.
    this.ajv.opts.unevaluated = unevaluated;
    for (const [name, make] of Object.entries(EXACT_TESTS)) {
      const compile = (argument: string): ((data: Json, context?: DataValidationCxt) => boolean) => {
        const test = make(parseJson(argument));
        return exact ? (data, context) => test(this.original(data, context)) : test;
      };
      this.ajv.addKeyword({ keyword: EXACT + name, errors: false, compile });
    }
    this.unions = exact || thorough || unevaluated ? undefined : [];
    this.ajv.addKeyword({ keyword: 'union', errors: false, compile: (index: number) => this.unions?.[index] as Test });
    if (this.lazy) this.addLazyRef(defs);
    else if (defs.length > 0) {
      this.ajv.addSchema({ $defs: { ...defs.map((def) => this.translate(def)) } }, 'bundle');
    }
  }

  /** Stands in for `$ref`, and compiles a definition only when a value first reaches it. */
  private addLazyRef(defs: Schema[]): void {
    const compiled: ValidateFunction[] = [];
    // A boolean schema's function has no record of evaluated keys, so each is wrapped in an object.
    const validatorAt = (index: number): ValidateFunction =>
      (compiled[index] ??= this.ajv.compile({ allOf: [this.translate(defs[index] as Schema)] }));
    const code = (cxt: KeywordCxt): void => {
      const lookUp = cxt.gen.scopeValue('func', { ref: validatorAt });
      callRef(cxt, cxt.gen.const('target', _`${lookUp}(${cxt.schema as number})`));
    };
    this.ajv.addKeyword({ keyword: 'lazyRef', before: '$ref', code });
  }

  /** The value as Ajv should see it. */
  present(value: Json): unknown {
    if (!this.exact) return value;
    this.subject = value;
    const shown = (original: Json): unknown => {
      if (original instanceof Exact) return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(original)));
      if (typeof original !== 'object' || original === null) return original;
      const container = Array.isArray(original)
        ? original.map(shown)
        : Object.fromEntries(Object.entries(original).map(([key, child]) => [key, shown(child)]));
      this.originals.set(container, original);
      return container;
    };
    return shown(value);
  }

  private original(data: Json, context: DataValidationCxt | undefined): Json {
    if (typeof data === 'object' && data !== null) return this.originals.get(data) ?? data;
    if (typeof data !== 'number') return data;
    if (!context?.parentData) return this.subject;
    return childOf(this.originals.get(context.parentData), context.parentDataProperty) ?? data;
  }

  translate(schema: Schema): AnySchema {
    if (typeof schema === 'boolean') return schema;
    const known = this.translations.get(schema);
    if (known !== undefined) return known;
    const { ref, examples: _examples, default: _default, ...rest } = schema;
    const result: Record<string, unknown> = rest;
    if (ref !== undefined && this.lazy) result.lazyRef = ref;
    else if (ref !== undefined) result.$ref = `bundle#/$defs/${ref}`;
    for (const keyword of ONE_SCHEMA) {
      const inner = schema[keyword];
      if (inner !== undefined) result[keyword] = this.translate(inner);
    }
    for (const keyword of SCHEMA_LIST) result[keyword] &&= schema[keyword]?.map((inner) => this.translate(inner));
    const choice = schema.oneOf ? 'oneOf' : 'anyOf';
    const shortlist = this.unions && shortlistOf(schema[choice] ?? [], this.defs);
    if (this.unions && shortlist) {
      const test: Test = (value) => {
        const { length } = shortlist(value).filter((branch) => this.ajv.compile(this.translate(branch))(value));
        return choice === 'oneOf' ? length === 1 : length > 0;
      };
      [result[choice], result.union] = [undefined, this.unions.push(test) - 1];
    }
    for (const keyword of SCHEMA_MAP) {
      const entries = Object.entries(schema[keyword] ?? {});
      result[keyword] &&= Object.fromEntries(entries.map(([key, inner]) => [key, this.translate(inner)]));
    }
    // Ajv passes over a property of this name.
    const proto = own(schema.properties ?? {}, '__proto__');
    if (proto !== undefined) {
      result.patternProperties = { ...(result.patternProperties as object), '^__proto__$': this.translate(proto) };
    }
    for (const keyword in EXACT_TESTS) {
      const argument = result[keyword] as Json | undefined;
      if (argument === undefined || (keyword === 'format' && argument !== 'int64')) continue;
      if (keyword === 'type') {
        const wholeOnly = schema.type?.includes('integer') && !schema.type.includes('number');
        if (this.exact && wholeOnly) result[EXACT + keyword] = stringify(argument);
      } else if (this.exact || keyword === 'multipleOf' || schema.enum?.length === 0) {
        result[EXACT + keyword] = stringify(argument);
        delete result[keyword];
      } else result[keyword] = plainCopy(argument);
    }
    this.translations.set(schema, result);
    this.sources.set(result, schema);
    return result;
  }
}
