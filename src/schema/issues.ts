import type { AnySchema, ErrorObject } from 'ajv/dist/2020.js';
import { getAt, locationOfPointer } from '../json/access.js';
import { isWhole } from '../json/decimal.js';
import { parseJson } from '../json/parse.js';
import { formatPath, type Location } from '../json/path.js';
import { show } from '../json/stringify.js';
import { isNumeric, type Json, typeOf } from '../json/value.js';
import { counted, list } from '../problems/words.js';
import { type Engine, EXACT } from './engine.js';
import { likeliest } from './likeliest.js';
import type { SchemaBundle } from './schema.js';

export type IssueCode =
  | 'missing-key'
  | 'undeclared-key'
  | 'wrong-type'
  | 'not-allowed'
  | 'out-of-range'
  | 'wrong-length'
  | 'wrong-format'
  | 'repeated-item'
  | 'no-match';

/** One way in which a value fails its schema. */
export interface Issue {
  code: IssueCode;
  /** The JSON Schema keyword that refused it. */
  keyword: string;
  /** The value at fault. For a missing or undeclared key, the key itself. */
  location: Location;
  /** A whole statement that names the place: `bytes: expected integer, got string`. */
  message: string;
  /** What would have been accepted: declared keys, enum values or types. */
  allowed?: Json[];
}

const LIMITS: Readonly<Record<string, [IssueCode, string, string?]>> = {
  minimum: ['out-of-range', 'at least'],
  maximum: ['out-of-range', 'at most'],
  exclusiveMinimum: ['out-of-range', 'more than'],
  exclusiveMaximum: ['out-of-range', 'less than'],
  multipleOf: ['out-of-range', 'a multiple of'],
  minLength: ['wrong-length', 'at least', 'character'],
  maxLength: ['wrong-length', 'at most', 'character'],
  minItems: ['wrong-length', 'at least', 'item'],
  maxItems: ['wrong-length', 'at most', 'item'],
  items: ['wrong-length', 'at most', 'item'],
  unevaluatedItems: ['wrong-length', 'at most', 'item'],
  minProperties: ['wrong-length', 'at least', 'key'],
  maxProperties: ['wrong-length', 'at most', 'key'],
};

const sizeOf = (value: Json): number => (typeof value === 'string' ? [...value] : Object.keys(value ?? {})).length;

function issueAt(location: Location, code: IssueCode, keyword: string, words: string, allowed?: Json[]): Issue {
  return { code, keyword, location, message: `${formatPath(location)}: ${words}`, ...(allowed && { allowed }) };
}

function wrongType(location: Location, value: Json, types: Json[]): Issue {
  const got = isNumeric(value) && !isWhole(value) && types.includes('integer') ? show(value) : typeOf(value);
  return issueAt(location, 'wrong-type', 'type', `expected ${list(types as string[], 'or')}, got ${got}`, types);
}

function notAllowed(location: Location, value: Json, values: Json[]): Issue {
  const shown = values.map((allowed) => show(allowed, 30));
  const words = `expected ${list(shown, 'or', 8) || 'no value'}, got ${show(value)}`;
  return issueAt(location, 'not-allowed', 'enum', words, values);
}

function keyIssue(code: 'missing-key' | 'undeclared-key', keyword: string, location: Location): Issue {
  const words = code === 'missing-key' ? 'missing required key' : 'undeclared key';
  return { code, keyword, location, message: `${words}: ${formatPath(location)}` };
}

function translate(error: ErrorObject, location: Location, value: Json): Issue {
  const keyword = error.keyword.replace(EXACT, '');
  const argument = error.keyword === keyword ? (error.schema as Json) : parseJson(error.schema as string);
  const { params } = error;
  const limit = LIMITS[keyword];
  if (limit) {
    const [code, relation, noun] = limit;
    const wanted = noun ? counted(params.limit, noun) : show(argument);
    const got = noun ? sizeOf(value) : show(value);
    return issueAt(location, code, keyword, `expected ${relation} ${wanted}, got ${got}`);
  }
  const unlike = (code: IssueCode, wanted: string): Issue =>
    issueAt(location, code, keyword, `expected ${wanted}, got ${show(value)}`);
  switch (keyword) {
    case 'required':
    case 'dependentRequired':
      return keyIssue('missing-key', keyword, [...location, params.missingProperty]);
    case 'additionalProperties':
    case 'unevaluatedProperties':
    case 'propertyNames': {
      const key = params.additionalProperty ?? params.unevaluatedProperty ?? params.propertyName;
      const allowed = Object.keys(error.parentSchema?.properties ?? {});
      return { ...keyIssue('undeclared-key', keyword, [...location, key]), allowed };
    }
    case 'false schema':
      return typeof location.at(-1) === 'string'
        ? keyIssue('undeclared-key', 'properties', location)
        : unlike('not-allowed', 'no value');
    case 'type':
      return wrongType(location, value, [argument].flat() as Json[]);
    case 'enum':
      return notAllowed(location, value, argument as Json[]);
    case 'pattern':
      return unlike('wrong-format', `text that matches ${argument}`);
    case 'format':
      return unlike('wrong-format', `the format ${argument}`);
    case 'uniqueItems':
      return unlike('repeated-item', 'no item to be repeated');
    case 'contains':
      return unlike('no-match', `the number of matching items that "contains" asks for`);
    case 'oneOf':
      return unlike('no-match', 'a value that fits only one of the alternatives');
    default:
      return unlike('no-match', `a value that "${keyword}" allows`);
  }
}

/** Of a union's complaints, those of the alternative that the value was meant to be. */
function unionIssues(branches: { schema: SchemaBundle; issues: Issue[] }[], location: Location, value: Json): Issue[] {
  const refusals = (among: typeof branches, keyword: string, depth: number): Issue[] =>
    among
      .flatMap(({ issues }) => issues)
      .filter((issue) => issue.keyword === keyword && issue.location.length === location.length + depth);
  const allowedBy = (issues: Issue[]): Json[] => [...new Set(issues.flatMap((issue) => issue.allowed ?? []))];
  const typed = branches.filter((branch) => refusals([branch], 'type', 0).length === 0);
  if (typed.length === 0) return [wrongType(location, value, allowedBy(refusals(branches, 'type', 0)))];
  const open = typed.filter((branch) => refusals([branch], 'enum', 0).length === 0);
  if (open.length === 0) return [notAllowed(location, value, allowedBy(refusals(typed, 'enum', 0)))];
  const alternatives = open.map((branch) => {
    const refusedKeys = refusals([branch], 'enum', 1).flatMap((issue) => issue.location.slice(-1));
    return { schema: branch.schema, refusedKeys, issueCount: branch.issues.length };
  });
  const { index, isTagged } = likeliest(alternatives, value);
  const tag = alternatives[0]?.refusedKeys.find((key) => alternatives.every((one) => one.refusedKeys.includes(key)));
  if (isTagged || tag === undefined || open.length === 1) return open[index]?.issues ?? [];
  const allowed = allowedBy(refusals(open, 'enum', 1).filter((issue) => issue.location.at(-1) === tag));
  return [notAllowed([...location, tag], getAt(value, [tag]) as Json, allowed)];
}

function errorsOf(engine: Engine, schema: AnySchema, value: Json): ErrorObject[] {
  const validate = engine.ajv.compile(schema);
  return validate(engine.present(value)) ? [] : [...(validate.errors ?? [])];
}

/** Everything wrong with a value, in plain words. `engine` must report all errors, verbosely. */
export function findIssues(engine: Engine, schema: AnySchema, value: Json): Issue[] {
  return issuesFrom(engine, errorsOf(engine, schema, value), value, []);
}

/** It uses `errors` up. */
function issuesFrom(engine: Engine, errors: ErrorObject[], value: Json, prefix: Location): Issue[] {
  const groups: Issue[][] = [];
  // Ajv lists the complaints of a union's alternatives just before the union's own, so the list is read backwards.
  for (let error = errors.pop(); error; error = errors.pop()) {
    if (error.keyword === 'if' || (error.propertyName !== undefined && error.keyword !== 'propertyNames')) continue;
    const within = locationOfPointer(value, error.instancePath);
    const [location, data] = [[...prefix, ...within], getAt(value, within) as Json];
    const isUnion = error.keyword === 'anyOf' || error.keyword === 'oneOf';
    const second: number | undefined = error.params.passingSchemas?.[1];
    const branches = isUnion ? (error.schema as AnySchema[]).slice(0, second) : [];
    const inner =
      error.keyword === 'contains'
        ? (data as Json[]).map((item) => errorsOf(engine, error.schema as AnySchema, item))
        : branches.map((branch) => errorsOf(engine, branch, data));
    for (let n = inner.flat().length; n > 0 && errors.at(-1)?.instancePath.startsWith(error.instancePath); n--)
      errors.pop();
    if (branches.length > 0 && second === undefined) {
      const complaints = branches.map((branch, i) => ({
        schema: { name: '', root: engine.sources.get(branch as object) ?? false, defs: engine.defs },
        issues: issuesFrom(engine, inner[i] as ErrorObject[], data, location),
      }));
      groups.push(unionIssues(complaints, location, data));
    } else groups.push([translate(error, location, data)]);
  }
  const issues = [...new Map(groups.reverse().flatMap((group) => group.map((i) => [i.message, i] as const))).values()];
  const mistyped = new Set(issues.filter((i) => i.code === 'wrong-type').map((i) => formatPath(i.location)));
  return issues.filter((issue) => issue.code === 'wrong-type' || !mistyped.has(formatPath(issue.location)));
}
