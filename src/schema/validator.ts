import type { ValidateFunction } from 'ajv/dist/2020.js';
import { equal } from '../json/equal.js';
import { hasExact, type Json } from '../json/value.js';
import { FourcellError, messageOf } from '../problems/error.js';
import { Engine } from './engine.js';
import { findIssues, type Issue } from './issues.js';
import type { Schema, SchemaBundle } from './schema.js';
import { borneOut, ownIssuesOf } from './standard-schema.js';

/** Bundles with one list of definitions share engines, so that each definition is compiled once. */
const shared = new WeakMap<Schema[], { needs: Needs; engines: Map<string, Engine> }>();

type Needs = { ownProperties: boolean; unevaluated: boolean };

function needsOf(schemas: Schema[]): Needs {
  const text = JSON.stringify(schemas);
  return {
    ownProperties: /"(constructor|toString|valueOf|hasOwnProperty|isPrototypeOf|__proto__)"/.test(text),
    unevaluated: /"unevaluated(Items|Properties)"/.test(text),
  };
}

function engineFor({ root, defs }: SchemaBundle, exact: boolean, thorough: boolean): Engine {
  const { needs, engines } = shared.get(defs) ?? { needs: needsOf(defs), engines: new Map<string, Engine>() };
  shared.set(defs, { needs, engines });
  const more = needsOf([root]);
  const ownProperties = needs.ownProperties || more.ownProperties;
  const options = { exact, thorough, ownProperties, unevaluated: needs.unevaluated || more.unevaluated };
  const key = JSON.stringify(options);
  if (!engines.has(key)) engines.set(key, new Engine(defs, options));
  return engines.get(key) as Engine;
}

/** Validates against a bundle's root, or against any schema that lies in it. Each is compiled on first use. */
class Validator {
  private readonly bundle: SchemaBundle;
  private readonly engines: (Engine | undefined)[] = [];
  /** More has been asked of the root than the Standard Schema behind it knows of. */
  private readonly isNarrowed: boolean;
  private root: ValidateFunction | undefined;

  constructor(bundle: SchemaBundle) {
    this.bundle = bundle;
    this.isNarrowed = bundle.standard !== undefined && !equal(bundle.standard.root as Json, bundle.root as Json);
  }

  accepts(value: Json, schema?: Schema): boolean {
    const { standard } = this.bundle;
    if (!standard || schema !== undefined) return this.fits(value, schema);
    return (!this.isNarrowed || this.fits(value)) && ownIssuesOf(standard, value).length === 0;
  }

  /** Why a value is refused; empty if it is accepted. */
  issues(value: Json, schema?: Schema): Issue[] {
    const { standard } = this.bundle;
    if (!standard || schema !== undefined) return this.misfits(value, schema);
    const own = ownIssuesOf(standard, value);
    if (own.length > 0) return borneOut(this.misfits(value), own);
    return this.isNarrowed ? this.misfits(value) : [];
  }

  private fits(value: Json, schema?: Schema): boolean {
    try {
      const exact = hasExact(value);
      if (this.root && !exact && schema === undefined) return this.root(value);
      const engine = this.engine(exact, false);
      const validate = engine.ajv.compile(engine.translate(schema ?? this.bundle.root));
      if (!exact && schema === undefined) this.root = validate;
      return validate(engine.present(value)) as boolean;
    } catch (thrown) {
      throw this.unusable(thrown);
    }
  }

  private misfits(value: Json, schema?: Schema): Issue[] {
    if (this.fits(value, schema)) return [];
    try {
      const engine = this.engine(hasExact(value), true);
      return findIssues(engine, engine.translate(schema ?? this.bundle.root), value);
    } catch (thrown) {
      throw this.unusable(thrown);
    }
  }

  private engine(exact: boolean, thorough: boolean): Engine {
    const index = Number(exact) + 2 * Number(thorough);
    this.engines[index] ??= engineFor(this.bundle, exact, thorough);
    return this.engines[index];
  }

  private unusable(thrown: unknown): FourcellError {
    const { name } = this.bundle;
    if (thrown instanceof FourcellError)
      return new FourcellError(thrown.code, `${name}: ${thrown.message}`, thrown.hint);
    if (thrown instanceof URIError)
      return new FourcellError(
        'invalid-schema',
        `a key in ${name} holds a lone surrogate, which is no character`,
        'Correct that key.',
      );
    return thrown instanceof RangeError
      ? new FourcellError(
          'invalid-schema',
          `${name} cannot be run: it refers to itself without end, or is nested too deeply`,
          'A $ref that loops must pass through properties or items.',
        )
      : new FourcellError('invalid-schema', `${name} cannot be compiled: ${messageOf(thrown)}`, 'Correct the schema.');
  }
}

export type { Validator };

const validators = new WeakMap<SchemaBundle, Validator>();

export function validatorOf(bundle: SchemaBundle): Validator {
  let validator = validators.get(bundle);
  if (!validator) {
    validator = new Validator(bundle);
    validators.set(bundle, validator);
  }
  return validator;
}
