// The one way to validate a value against a loaded schema: `getValidator(bundle).accepts(value)` or `.issues(value)`.
import { equal } from '../json/equal.js';
import { hasExact, type Json } from '../json/value.js';
import { FourcellError, getErrorMessage } from '../problems/error.js';
import { Engine } from './engine.js';
import { findIssues, type Issue } from './issues.js';
import type { Schema, SchemaBundle } from './schema.js';
import { mergeIssues, runStandardValidate } from './standard-schema.js';

/** Bundles with one list of definitions share engines, so that each definition is compiled once. */
const sharedByDefs = new WeakMap<Schema[], { ownProperties: boolean; engines: Map<string, Engine> }>();

/** Whether some key has the name of a member that every object inherits. */
function namesInheritedMember(schemas: Schema[]): boolean {
  return /"(constructor|toString|valueOf|hasOwnProperty|isPrototypeOf|__proto__)"/.test(JSON.stringify(schemas));
}

function getSharedEngine({ root, defs }: SchemaBundle, exact: boolean, allErrors: boolean): Engine {
  const shared = sharedByDefs.get(defs) ?? { ownProperties: namesInheritedMember(defs), engines: new Map() };
  sharedByDefs.set(defs, shared);
  const options = { exact, allErrors, ownProperties: shared.ownProperties || namesInheritedMember([root]) };
  const key = JSON.stringify(options);
  if (!shared.engines.has(key)) shared.engines.set(key, new Engine(defs, options));
  return shared.engines.get(key);
}

/** Turns what Ajv threw into an error that names the schema. */
function explainFailure(thrown: unknown, name: string): FourcellError {
  if (thrown instanceof FourcellError) return new FourcellError(thrown.code, `${name}: ${thrown.message}`, thrown.hint);
  if (thrown instanceof URIError) {
    const message = `a key in ${name} holds a lone surrogate, which is no character`;
    return new FourcellError('invalid-schema', message, 'Correct that key.');
  }
  if (thrown instanceof RangeError) {
    const message = `${name} cannot be run: it refers to itself without end, or is nested too deeply`;
    return new FourcellError('invalid-schema', message, 'A $ref that loops must pass through properties or items.');
  }
  return new FourcellError(
    'invalid-schema',
    `${name} cannot be compiled: ${getErrorMessage(thrown)}`,
    'Correct the schema.',
  );
}

/** Validates against a bundle's root, or against any schema in the bundle. Each is compiled on first use. */
class Validator {
  private readonly engines: (Engine | undefined)[] = [];
  /** The root has been given limits that the Standard Schema behind it does not have, so both must be asked. */
  private readonly isNarrowed: boolean;
  /** The compiled root, for values without exact numbers. Nearly all calls need only this. */
  private testRoot: ((value: Json) => boolean) | undefined;

  constructor(private readonly bundle: SchemaBundle) {
    this.isNarrowed = bundle.standard !== undefined && !equal(bundle.standard.root as Json, bundle.root as Json);
  }

  accepts(value: Json, schema?: Schema): boolean {
    const { standard } = this.bundle;
    if (!standard || schema !== undefined) return this.passesJsonSchema(value, schema);
    return (!this.isNarrowed || this.passesJsonSchema(value)) && runStandardValidate(standard, value).length === 0;
  }

  /** Why a value is refused. Empty if it is accepted. */
  issues(value: Json, schema?: Schema): Issue[] {
    const { standard } = this.bundle;
    if (!standard || schema !== undefined) return this.findJsonSchemaIssues(value, schema);
    const standardIssues = runStandardValidate(standard, value);
    if (standardIssues.length > 0) return mergeIssues(this.findJsonSchemaIssues(value), standardIssues);
    return this.isNarrowed ? this.findJsonSchemaIssues(value) : [];
  }

  private passesJsonSchema(value: Json, schema?: Schema): boolean {
    try {
      const exact = hasExact(value);
      if (exact || schema !== undefined) return this.getEngine(exact, false).compile(schema ?? this.bundle.root)(value);
      this.testRoot ??= this.getEngine(false, false).compile(this.bundle.root);
      return this.testRoot(value);
    } catch (thrown) {
      throw explainFailure(thrown, this.bundle.name);
    }
  }

  private findJsonSchemaIssues(value: Json, schema?: Schema): Issue[] {
    if (this.passesJsonSchema(value, schema)) return [];
    try {
      return findIssues(this.getEngine(hasExact(value), true), schema ?? this.bundle.root, value);
    } catch (thrown) {
      throw explainFailure(thrown, this.bundle.name);
    }
  }

  private getEngine(exact: boolean, allErrors: boolean): Engine {
    const index = Number(exact) + 2 * Number(allErrors);
    this.engines[index] ??= getSharedEngine(this.bundle, exact, allErrors);
    return this.engines[index];
  }
}

export type { Validator };

const validators = new WeakMap<SchemaBundle, Validator>();

export function getValidator(bundle: SchemaBundle): Validator {
  let validator = validators.get(bundle);
  if (!validator) {
    validator = new Validator(bundle);
    validators.set(bundle, validator);
  }
  return validator;
}
