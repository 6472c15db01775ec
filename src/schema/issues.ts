// Turns Ajv's errors into issues: plain statements that each name a place and say what was expected there.

import type { AnySchema, ErrorObject } from 'ajv/dist/2020.js';
import { getOrCreate, memoize, sumBy } from '../base/collections.js';
import { getValue, parsePointer } from '../base/json/access.js';
import { isWhole } from '../base/json/decimal.js';
import { formatPath, type Location } from '../base/json/path.js';
import { parseJson, show } from '../base/json/text.js';
import { getOwn, isNumeric, type Json, jsonType } from '../base/json/value.js';
import { formatCount, formatList } from '../base/problems/words.js';
import { findIntendedBranch, findPossibleBranches } from './branches.js';
import { EXACT_PREFIX, type SchemaCompiler, UNION_KEYWORDS } from './compiler.js';
import type { Schema, SchemaBundle } from './schema.js';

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

/** The wording for each keyword that sets a limit. */
const LIMITS: Readonly<Record<string, [code: IssueCode, relation: string, unit?: string]>> = {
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
  minProperties: ['wrong-length', 'at least', 'key'],
  maxProperties: ['wrong-length', 'at most', 'key'],
};

const measure = (value: Json): number => (typeof value === 'string' ? [...value] : Object.keys(value ?? {})).length;

function makeIssue(location: Location, code: IssueCode, keyword: string, words: string, allowed?: Json[]): Issue {
  return { code, keyword, location, message: `${formatPath(location)}: ${words}`, ...(allowed && { allowed }) };
}

function makeTypeIssue(location: Location, value: Json, types: Json[]): Issue {
  const got = isNumeric(value) && !isWhole(value) && types.includes('integer') ? show(value) : jsonType(value);
  return makeIssue(
    location,
    'wrong-type',
    'type',
    `expected ${formatList(types as string[], 'or')}, got ${got}`,
    types,
  );
}

function makeEnumIssue(location: Location, value: Json, values: Json[]): Issue {
  const shown = values.map((allowed) => show(allowed, 30));
  const words = `expected ${formatList(shown, 'or', 8) || 'no value'}, got ${show(value)}`;
  return makeIssue(location, 'not-allowed', 'enum', words, values);
}

function makeKeyIssue(code: 'missing-key' | 'undeclared-key', keyword: string, location: Location): Issue {
  const words = code === 'missing-key' ? 'missing required key' : 'undeclared key';
  return { code, keyword, location, message: `${words}: ${formatPath(location)}` };
}

function describeError(error: ErrorObject, location: Location, value: Json): Issue {
  const keyword = error.keyword.replace(EXACT_PREFIX, '');
  const argument = error.keyword === keyword ? (error.schema as Json) : parseJson(error.schema as string);
  const { params } = error;
  const limit = LIMITS[keyword];
  if (limit) {
    const [code, relation, noun] = limit;
    const wanted = noun ? formatCount(params.limit, noun) : show(argument);
    const got = noun ? measure(value) : show(value);
    return makeIssue(location, code, keyword, `expected ${relation} ${wanted}, got ${got}`);
  }
  const expected = (code: IssueCode, wanted: string): Issue =>
    makeIssue(location, code, keyword, `expected ${wanted}, got ${show(value)}`);
  switch (keyword) {
    case 'required':
    case 'dependentRequired':
      return makeKeyIssue('missing-key', keyword, [...location, params.missingProperty]);
    case 'additionalProperties':
    case 'unevaluatedProperties':
    case 'propertyNames': {
      const key = params.additionalProperty ?? params.key ?? params.propertyName;
      const allowed = Object.keys(error.parentSchema?.properties ?? {});
      return { ...makeKeyIssue('undeclared-key', keyword, [...location, key]), allowed };
    }
    case 'unevaluatedItems': {
      const words = `expected no item here, got ${show(getValue(value, [params.key]))}`;
      return makeIssue([...location, params.key], 'wrong-length', keyword, words);
    }
    case 'false schema':
      return typeof location.at(-1) === 'string'
        ? makeKeyIssue('undeclared-key', 'properties', location)
        : expected('not-allowed', 'no value');
    case 'type':
      return makeTypeIssue(location, value, [argument].flat() as Json[]);
    case 'enum':
      return makeEnumIssue(location, value, argument as Json[]);
    case 'pattern':
      return expected('wrong-format', `text that matches ${argument}`);
    case 'format':
      return expected('wrong-format', `the format ${argument}`);
    case 'uniqueItems':
      return expected('repeated-item', 'no item to be repeated');
    case 'contains':
      return expected('no-match', `the number of matching items that "contains" asks for`);
    default:
      return expected('no-match', `a value that "${keyword}" allows`);
  }
}

interface BranchIssues {
  schema: SchemaBundle;
  issues: Issue[];
}

/** Sums up why a value fails every branch of a union. Where it can, it gives only the issues of the intended branch. */
function summariseUnion(branches: BranchIssues[], location: Location, value: Json): Issue[] {
  /** `depth` is 0 for the value itself, and 1 for its keys. */
  const findRefusals = (among: BranchIssues[], keyword: string, depth: number): Issue[] =>
    among
      .flatMap(({ issues }) => issues)
      .filter((issue) => issue.keyword === keyword && issue.location.length === location.length + depth);
  const listAllowed = (issues: Issue[]): Json[] => [...new Set(issues.flatMap((issue) => issue.allowed ?? []))];

  const ofRightType = branches.filter((branch) => findRefusals([branch], 'type', 0).length === 0);
  if (ofRightType.length === 0) return [makeTypeIssue(location, value, listAllowed(findRefusals(branches, 'type', 0)))];
  const plausible = ofRightType.filter((branch) => findRefusals([branch], 'enum', 0).length === 0);
  if (plausible.length === 0)
    return [makeEnumIssue(location, value, listAllowed(findRefusals(ofRightType, 'enum', 0)))];

  const failed = plausible.map((branch) => {
    const refusedKeys = findRefusals([branch], 'enum', 1).flatMap((issue) => issue.location.slice(-1));
    return { schema: branch.schema, refusedKeys, issueCount: branch.issues.length };
  });
  const { index, isTagged } = findIntendedBranch(failed, value);
  // If every branch refuses the value of one key, that key is the tag, and the value has a tag that no branch has.
  const tag = failed[0]?.refusedKeys.find((key) => failed.every(({ refusedKeys }) => refusedKeys.includes(key)));
  if (isTagged || tag === undefined || plausible.length === 1) return plausible[index]?.issues ?? [];
  const allowed = listAllowed(findRefusals(plausible, 'enum', 1).filter((issue) => issue.location.at(-1) === tag));
  return [makeEnumIssue([...location, tag], getValue(value, [tag]) as Json, allowed)];
}

/** Keeps each message once. Where a value has the wrong type, nothing else is said about it. */
function removeRedundant(all: Issue[]): Issue[] {
  const issues = [...new Map(all.map((issue) => [issue.message, issue])).values()];
  const mistyped = new Set(issues.filter(({ code }) => code === 'wrong-type').map((i) => formatPath(i.location)));
  return issues.filter((issue) => issue.code === 'wrong-type' || !mistyped.has(formatPath(issue.location)));
}

/** Everything that is wrong with a value. `compiler` must have the option `allErrors`. */
export function findIssues(compiler: SchemaCompiler, schema: Schema, value: Json): Issue[] {
  const { defs } = compiler;
  /** Several branches of an outer union may lead to the same inner one, which is described once for each place. */
  const unionIssues = memoize((_union: Schema[]) => new Map<string, Issue[]>());

  function describeUnion(union: Schema[], data: Json, location: Location): Issue[] {
    const possible = findPossibleBranches(data, union, defs);
    const branches = (possible.length > 0 ? possible : union).map((root) => ({
      schema: { name: '', root, defs },
      issues: describeErrors(root, data, location),
    }));
    if (branches.every(({ issues }) => issues.length > 0)) return summariseUnion(branches, location, data);
    const words = `expected a value that fits only one of the alternatives, got ${show(data)}`;
    return [makeIssue(location, 'no-match', 'oneOf', words)];
  }

  /** `prefix` is the location of `part` in the whole value. */
  function describeErrors(partSchema: Schema, part: Json, prefix: Location): Issue[] {
    const errors = compiler.findErrors(compiler.translate(partSchema), part);
    const groups: Issue[][] = [];
    // Ajv lists the errors of the items that fail `contains` just before its own, so the list is read backwards.
    for (let error = errors.pop(); error; error = errors.pop()) {
      const { keyword, instancePath } = error;
      if (keyword === 'if' || (error.propertyName !== undefined && keyword !== 'propertyNames')) continue;
      const within = parsePointer(part, instancePath);
      const location = [...prefix, ...within];
      const data = getValue(part, within) as Json;
      if (keyword === 'contains') {
        let count = sumBy(data as Json[], (item) => compiler.findErrors(error.schema as AnySchema, item).length);
        while (count-- > 0 && errors.at(-1)?.instancePath.startsWith(instancePath)) errors.pop();
      }
      const unionKeyword = getOwn(UNION_KEYWORDS, keyword);
      const union = unionKeyword && compiler.sources.get(error.parentSchema as object)?.[unionKeyword];
      if (!union) groups.push([describeError(error, location, data)]);
      else
        groups.push(getOrCreate(unionIssues(union), formatPath(location), () => describeUnion(union, data, location)));
    }
    return removeRedundant(groups.reverse().flat());
  }

  return describeErrors(schema, value, []);
}
