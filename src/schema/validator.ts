// The one way to validate a value against a loaded schema. A Standard Schema, such as Zod's, is asked through its own
// `validate`.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { memoize } from '../base/collections.js';
import { displayPath } from '../base/files/read.js';
import { equal } from '../base/json/compare.js';
import { formatPath, type Location } from '../base/json/path.js';
import { hasExact, type Json } from '../base/json/value.js';
import { FourcellError, getErrorMessage } from '../base/problems/error.js';
import { callExport, type ExportOutcome } from '../base/process/user-modules.js';
import { SchemaCompiler } from './compiler.js';
import { findIssues, type Issue } from './issues.js';
import type { Schema, SchemaBundle, SchemaExport } from './schema.js';

const OPTIONS = {
  target: 'draft-2020-12',
  // Zod would otherwise refuse a whole schema for one `z.coerce.date()`. Its `validate` still checks that value.
  libraryOptions: { unrepresentable: 'any' },
} satisfies StandardJSONSchemaV1.Options;

const WHAT_TO_EXPORT =
  'Export a Standard Schema that also gives JSON Schema: Zod 4.2 or later, ArkType, or Valibot through toStandardJsonSchema.';

/** The JSON Schema of what a Standard Schema takes as input. */
export function fetchInputSchema({ file, member }: SchemaExport): Json {
  let returned: ExportOutcome;
  try {
    returned = callExport({ file, member: [...member, '~standard', 'jsonSchema', 'input'], args: [OPTIONS] });
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    const wanted = member.length > 0 ? `named ${member.join('.')}` : 'as its default export';
    // The message names `~standard.jsonSchema.input`, which means nothing to the user, who named a schema.
    const message = thrown.message.replace(/function named \S*~standard\S*$/, () => `Standard Schema ${wanted}`);
    throw new FourcellError(thrown.code, message, `${thrown.hint} ${WHAT_TO_EXPORT}`);
  }
  if (!('thrown' in returned)) return returned.value ?? null;
  throw new FourcellError(
    'invalid-schema',
    `${displayPath(file)} gives no JSON Schema: ${returned.thrown}`,
    WHAT_TO_EXPORT,
  );
}

function makeIssue(location: Location, words: string): Issue {
  return { code: 'no-match', keyword: 'validate', location, message: `${formatPath(location)}: ${words}` };
}

/** What the schema's own `validate` says is wrong with a value. */
function runStandardValidate({ file, member }: SchemaExport, value: Json): Issue[] {
  const returned = callExport({
    file,
    member: [...member, '~standard', 'validate'],
    args: [value],
    pick: 'issues',
    allowsPromise: true,
  });
  if ('thrown' in returned) return [makeIssue([], `validate threw: ${returned.thrown}`)];
  if (!returned.value) return [];
  const issues = Array.isArray(returned.value) ? (returned.value as unknown as StandardSchemaV1.Issue[]) : [];
  if (issues.length === 0) return [makeIssue([], 'validate refused it')];
  return issues.map(({ message, path }) => {
    const keys = (Array.isArray(path) ? path : []).map((step) => step?.key ?? step);
    return makeIssue(
      keys.map((key) => (typeof key === 'number' ? key : String(key))),
      message,
    );
  });
}

/**
 * `validate` decides what is wrong, but the JSON Schema's issues have better words. This keeps those of them that
 * `validate` confirms, and adds what only `validate` found.
 */
function mergeIssues(fromJsonSchema: Issue[], fromValidate: Issue[]): Issue[] {
  const isSamePlace = (issue: Issue, { location }: Issue): boolean => {
    const extraSteps = issue.location.length - location.length;
    // Libraries report an unknown key at the object that holds it.
    const isSameDepth = extraSteps === 0 || (extraSteps === 1 && issue.code === 'undeclared-key');
    return isSameDepth && location.every((key, i) => key === issue.location[i]);
  };
  return [
    ...fromJsonSchema.filter((issue) => fromValidate.some((other) => isSamePlace(issue, other))),
    ...fromValidate.filter((other) => !fromJsonSchema.some((issue) => isSamePlace(issue, other))),
  ];
}

/** Bundles with one list of definitions share compilers, so that each definition is compiled once. */
const sharedByDefs = new WeakMap<Schema[], { ownProperties: boolean; compilers: Map<string, SchemaCompiler> }>();

/** Whether some key has the name of a member that every object inherits. */
function namesInheritedMember(schemas: Schema[]): boolean {
  return /"(constructor|toString|valueOf|hasOwnProperty|isPrototypeOf|__proto__)"/.test(JSON.stringify(schemas));
}

function getSharedCompiler({ root, defs }: SchemaBundle, exact: boolean, allErrors: boolean): SchemaCompiler {
  const shared = sharedByDefs.get(defs) ?? { ownProperties: namesInheritedMember(defs), compilers: new Map() };
  sharedByDefs.set(defs, shared);
  const options = { exact, allErrors, ownProperties: shared.ownProperties || namesInheritedMember([root]) };
  const key = JSON.stringify(options);
  if (!shared.compilers.has(key)) shared.compilers.set(key, new SchemaCompiler(defs, options));
  return shared.compilers.get(key);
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
  private readonly compilers: (SchemaCompiler | undefined)[] = [];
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
      if (exact || schema !== undefined)
        return this.getCompiler(exact, false).compile(schema ?? this.bundle.root)(value);
      this.testRoot ??= this.getCompiler(false, false).compile(this.bundle.root);
      return this.testRoot(value);
    } catch (thrown) {
      throw explainFailure(thrown, this.bundle.name);
    }
  }

  private findJsonSchemaIssues(value: Json, schema?: Schema): Issue[] {
    if (this.passesJsonSchema(value, schema)) return [];
    try {
      return findIssues(this.getCompiler(hasExact(value), true), schema ?? this.bundle.root, value);
    } catch (thrown) {
      throw explainFailure(thrown, this.bundle.name);
    }
  }

  private getCompiler(exact: boolean, allErrors: boolean): SchemaCompiler {
    const index = Number(exact) + 2 * Number(allErrors);
    this.compilers[index] ??= getSharedCompiler(this.bundle, exact, allErrors);
    return this.compilers[index];
  }
}

export type { Validator };

export const getValidator: (bundle: SchemaBundle) => Validator = memoize((bundle) => new Validator(bundle));
