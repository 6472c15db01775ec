// Runs normalised schemas with Ajv. It replaces those of Ajv's keywords that give a wrong or slow answer: comparisons
// of exact numbers, `unevaluated*`, unions, and long chains of references.

import { _, Ajv2020, type AnySchema, type ErrorObject, type KeywordCxt, type ValidateFunction } from 'ajv/dist/2020.js';
import { Type } from 'ajv/dist/compile/util.js';
import type { DataValidationCxt } from 'ajv/dist/types/index.js';
import { callRef } from 'ajv/dist/vocabularies/core/ref.js';
import { getOrCreate } from '../base/collections.js';
import { getChild } from '../base/json/access.js';
import { equal } from '../base/json/compare.js';
import { createDivisibilityTest, decimal, isWhole } from '../base/json/decimal.js';
import type { Key } from '../base/json/path.js';
import { parseJson, stringify } from '../base/json/text.js';
import {
  copyAsDoubles,
  Exact,
  getOwn,
  isNumeric,
  type Json,
  type JsonObject,
  type Numeric,
} from '../base/json/value.js';
import { findPossibleBranches, findUnevaluatedKeys, indexByTag } from './branches.js';
import { FORMATS, hasFormat } from './formats.js';
import { compilePattern } from './pattern.js';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP, type Schema, type SchemaNode } from './schema.js';

type Test = (value: Json) => boolean;
type KeywordTest = (data: Json, context?: DataValidationCxt) => boolean;

function makeBoundTest(limit: Json, holds: (order: number) => boolean): Test {
  return (value) => !isNumeric(value) || holds(decimal(value).cmp(decimal(limit as Numeric)));
}

/** Ajv computes in doubles. These tests replace its keywords wherever that could change the verdict. */
const EXACT_TESTS: Readonly<Record<string, (argument: Json) => Test>> = {
  multipleOf(step) {
    const isMultiple = createDivisibilityTest(step as Numeric);
    return (value) => !isNumeric(value) || isMultiple(value);
  },
  minimum: (limit) => makeBoundTest(limit, (order) => order >= 0),
  maximum: (limit) => makeBoundTest(limit, (order) => order <= 0),
  exclusiveMinimum: (limit) => makeBoundTest(limit, (order) => order > 0),
  exclusiveMaximum: (limit) => makeBoundTest(limit, (order) => order < 0),
  enum: (values) => (value) => (values as Json[]).some((allowed) => equal(allowed, value)),
  uniqueItems: () => (value) =>
    !Array.isArray(value) || value.every((item, i) => value.findIndex((other) => equal(item, other)) === i),
  format: (name) => (value) => hasFormat(value, name as string),
  // This runs beside Ajv's own `type`. It refuses a fraction that is too small for a double to show.
  type: () => (value) => !(value instanceof Exact) || isWhole(value) || !Number.isInteger(Number(value.text)),
};

/** The prefix of a keyword from `EXACT_TESTS`. Its argument is JSON text, which keeps exact numbers. */
export const EXACT_PREFIX = 'exact_';

/**
 * The keywords that replace `anyOf` and `oneOf`. Ajv tries every branch, so each level of a recursive union multiplies
 * its time. These try only the branches that the tag allows, and each once. They give no errors of the branches.
 */
export const UNION_KEYWORDS = { quickAnyOf: 'anyOf', quickOneOf: 'oneOf' } as const;

/** Ajv compiles a chain of references by recursion, which overflows the stack at a few hundred. */
const MAX_EAGER_DEFS = 40;

export interface CompilerOptions {
  /** Handle values that hold exact numbers. That is slower. */
  exact: boolean;
  /** Report every error, with the schema that caused it. */
  allErrors: boolean;
  /** Some key has the name of a member that every object inherits, such as `constructor`. */
  ownProperties: boolean;
}

/** An Ajv instance for one list of definitions. */
export class SchemaCompiler {
  /** Maps each result of `translate` back to the schema that it was made from. */
  readonly sources = new WeakMap<object, SchemaNode>();
  private readonly ajv: Ajv2020;
  private readonly translations = new WeakMap<object, AnySchema>();
  /** Maps each container that Ajv is given back to the original, which holds the exact numbers. */
  private readonly originals = new WeakMap<object, Json>();
  /** The original of the whole value that is being validated. */
  private originalRoot: Json = null;
  /** What `accepts` has answered in this validation. Without it, each level of a recursive schema would double the time. */
  private verdicts: Map<Schema, Map<Json, boolean>> | undefined;

  constructor(
    readonly defs: Schema[],
    private readonly options: CompilerOptions,
  ) {
    this.ajv = new Ajv2020({
      strict: false,
      strictNumbers: true,
      meta: false,
      validateSchema: false,
      logger: false,
      messages: false,
      inlineRefs: 8,
      ownProperties: options.ownProperties,
      formats: FORMATS,
      code: {
        optimize: false,
        regExp: Object.assign((source: string) => compilePattern(source), { code: 'patternOf' }),
      },
      allErrors: options.allErrors,
      verbose: options.allErrors,
    });
    // This turns off Ajv's own record of evaluated keys.
    this.ajv.opts.unevaluated = false;
    this.replaceUnevaluated('unevaluatedProperties', 'object');
    this.replaceUnevaluated('unevaluatedItems', 'array');
    for (const [name, makeTest] of Object.entries(EXACT_TESTS)) {
      const compile = (argument: string): KeywordTest => {
        const test = makeTest(parseJson(argument));
        return options.exact ? (data, context) => test(this.findOriginal(data, context)) : test;
      };
      this.ajv.addKeyword({ keyword: EXACT_PREFIX + name, errors: false, compile });
    }
    this.addUnionKeywords();
    if (defs.length > MAX_EAGER_DEFS) this.addLazyRef();
    else if (defs.length > 0) this.ajv.addSchema({ $defs: { ...defs.map((def) => this.translate(def)) } }, 'bundle');
  }

  compile(schema: Schema): Test {
    const validate = this.ajv.compile(this.translate(schema));
    return (value) => {
      this.verdicts = undefined;
      return validate(this.toDoubles(value)) as boolean;
    };
  }

  /** Ajv's errors for a value, against a schema that `translate` gave. */
  findErrors(schema: AnySchema, value: Json): ErrorObject[] {
    const validate = this.ajv.compile(schema);
    this.verdicts = undefined;
    return validate(this.toDoubles(value)) ? [] : [...(validate.errors ?? [])];
  }

  /** For keywords that need a verdict on a subschema in the middle of a validation. */
  private readonly accepts = (schema: Schema, value: Json): boolean => {
    this.verdicts ??= new Map();
    const known = getOrCreate(this.verdicts, schema, () => new Map<Json, boolean>());
    // Not `getOrCreate`, whose callback would add two stack frames for each level of a payload.
    const verdict = known.get(value) ?? (this.ajv.compile(this.translate(schema))(this.toDoubles(value)) as boolean);
    known.set(value, verdict);
    return verdict;
  };

  private addUnionKeywords(): void {
    for (const [keyword, original] of Object.entries(UNION_KEYWORDS)) {
      const compile = (_: true, owner: object): KeywordTest => {
        const union = this.sources.get(owner)?.[original] as Schema[];
        return (data, context) => {
          const value = this.findOriginal(data, context);
          // A plain loop, since with callbacks a payload of 1,000 levels would overflow the stack.
          let passed = 0;
          for (const branch of findPossibleBranches(value, union, this.defs)) {
            if (this.accepts(branch, value)) passed++;
            if (passed === 1 && original === 'anyOf') break;
          }
          return passed === 1;
        };
      };
      this.ajv.addKeyword({ keyword, before: 'allOf', errors: false, compile });
    }
  }

  private replaceUnevaluated(keyword: string, type: 'object' | 'array'): void {
    const code = (cxt: KeywordCxt): void => {
      const { gen, data, parentSchema, errsCount } = cxt;
      const owner = this.sources.get(parentSchema) as SchemaNode;
      const findKeys = (container: Json): Key[] =>
        findUnevaluatedKeys(owner, this.findOriginal(container) as JsonObject | Json[], this.defs, this.accepts);
      const listKeys = gen.scopeValue('func', { ref: findKeys });
      gen.forOf('key', _`${listKeys}(${data})`, (key) => {
        if (cxt.schema === false) cxt.error(false, { key });
        else {
          const dataPropType = type === 'array' ? Type.Num : Type.Str;
          cxt.subschema({ keyword, dataProp: key, dataPropType }, gen.name('valid'));
        }
      });
      cxt.ok(_`${errsCount} === errors`);
    };
    this.ajv.removeKeyword(keyword);
    const error = { message: '', params: ({ params }: Pick<KeywordCxt, 'params'>) => _`{ key: ${params.key} }` };
    this.ajv.addKeyword({ keyword, type, trackErrors: true, error, code });
  }

  /** Adds a replacement for `$ref` that compiles a definition only when a value first reaches it. */
  private addLazyRef(): void {
    const compiled: ValidateFunction[] = [];
    const compileDefinition = (index: number): ValidateFunction =>
      (compiled[index] ??= this.ajv.compile(this.translate(this.defs[index] as Schema)));
    const code = (cxt: KeywordCxt): void => {
      const lookUp = cxt.gen.scopeValue('func', { ref: compileDefinition });
      callRef(cxt, cxt.gen.const('target', _`${lookUp}(${cxt.schema as number})`));
    };
    this.ajv.addKeyword({ keyword: 'lazyRef', before: '$ref', code });
  }

  /** The value for Ajv: each exact number in it is replaced by the nearest finite double. */
  private toDoubles(value: Json): unknown {
    if (!this.options.exact) return value;
    this.originalRoot = value;
    const convert = (original: Json): unknown => {
      if (original instanceof Exact) return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(original)));
      if (typeof original !== 'object' || original === null) return original;
      const container = Array.isArray(original)
        ? original.map(convert)
        : Object.fromEntries(Object.entries(original).map(([key, child]) => [key, convert(child)]));
      this.originals.set(container, original);
      return container;
    };
    return convert(value);
  }

  /** Undoes `toDoubles` for the value that Ajv is looking at. */
  private findOriginal(data: Json, context?: DataValidationCxt): Json {
    if (!this.options.exact) return data;
    if (typeof data === 'object' && data !== null) return this.originals.get(data) ?? data;
    if (typeof data !== 'number') return data;
    if (!context?.parentData) return this.originalRoot;
    return getChild(this.originals.get(context.parentData), context.parentDataProperty) ?? data;
  }

  /** Rewrites a normalised schema into the one that Ajv compiles. */
  translate(schema: Schema): AnySchema {
    if (typeof schema === 'boolean') return schema;
    const known = this.translations.get(schema);
    if (known !== undefined) return known;
    const { ref, examples: _examples, default: _default, meaning: _meaning, ...keywords } = schema;
    const result: Record<string, unknown> = keywords;
    if (ref !== undefined && this.defs.length > MAX_EAGER_DEFS) result.lazyRef = ref;
    else if (ref !== undefined) result.$ref = `bundle#/$defs/${ref}`;
    for (const keyword of ONE_SCHEMA) {
      const inner = schema[keyword];
      if (inner !== undefined) result[keyword] = this.translate(inner);
    }
    // This goes first, so that a replaced union's branches are translated only if a value reaches them.
    this.useUnionKeywords(schema, result);
    for (const keyword of SCHEMA_LIST) result[keyword] &&= schema[keyword]?.map((inner) => this.translate(inner));
    for (const keyword of SCHEMA_MAP) {
      const entries = Object.entries(schema[keyword] ?? {});
      result[keyword] &&= Object.fromEntries(entries.map(([key, inner]) => [key, this.translate(inner)]));
    }
    // Ajv skips a property of this name.
    const proto = getOwn(schema.properties ?? {}, '__proto__');
    if (proto !== undefined) {
      result.patternProperties = { ...(result.patternProperties as object), '^__proto__$': this.translate(proto) };
    }
    // If a list is shorter than `prefixItems`, Ajv skips these two keywords, unless the tuple is checked apart from
    // them.
    if (schema.prefixItems && (schema.contains !== undefined || schema.uniqueItems)) {
      result.allOf = [...((result.allOf as AnySchema[] | undefined) ?? []), { prefixItems: result.prefixItems }];
      result.prefixItems = schema.prefixItems.map(() => true);
    }
    this.useExactKeywords(schema, result);
    this.translations.set(schema, result);
    this.sources.set(result, schema);
    return result;
  }

  /** For a verdict alone, Ajv's own keywords are kept where there is no tag to go by. */
  private useUnionKeywords(schema: SchemaNode, result: Record<string, unknown>): void {
    for (const [keyword, original] of Object.entries(UNION_KEYWORDS)) {
      const union = schema[original];
      if (!union?.length || (!this.options.allErrors && !indexByTag(union, this.defs))) continue;
      result[original] = undefined;
      result[keyword] = true;
    }
  }

  private useExactKeywords(schema: SchemaNode, result: Record<string, unknown>): void {
    const { exact } = this.options;
    for (const keyword in EXACT_TESTS) {
      const argument = result[keyword] as Json | undefined;
      if (argument === undefined || (keyword === 'format' && argument !== 'int64')) continue;
      if (keyword === 'type') {
        const isIntegerOnly = schema.type?.includes('integer') && !schema.type.includes('number');
        if (exact && isIntegerOnly) result[EXACT_PREFIX + keyword] = stringify(argument);
      } else if (exact || keyword === 'multipleOf' || schema.enum?.length === 0) {
        // In doubles 19.99 is no multiple of 0.01, and Ajv refuses to compile an empty enum.
        result[EXACT_PREFIX + keyword] = stringify(argument);
        delete result[keyword];
      } else result[keyword] = copyAsDoubles(argument);
    }
  }
}
