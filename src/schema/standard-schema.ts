// Uses a Standard Schema, such as Zod's, that a user's module exports. The module runs in the child process.
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { displayPath } from '../files/read.js';
import { formatPath, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { callExport, type ExportOutcome } from '../process/call-export.js';
import type { Issue } from './issues.js';
import type { SchemaExport } from './schema.js';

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
export function runStandardValidate({ file, member }: SchemaExport, value: Json): Issue[] {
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
export function mergeIssues(fromJsonSchema: Issue[], fromValidate: Issue[]): Issue[] {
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
