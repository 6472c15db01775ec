import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { nameOf } from '../files/read.js';
import { formatPath, type Location } from '../json/path.js';
import type { Json } from '../json/value.js';
import { FourcellError } from '../problems/error.js';
import { callExport, type Returned } from '../process/call-export.js';
import type { Issue } from './issues.js';
import type { SchemaExport } from './schema.js';

const OPTIONS = {
  target: 'draft-2020-12',
  // Zod would otherwise refuse a whole schema for one `z.coerce.date()`. Its `validate` still checks that value.
  libraryOptions: { unrepresentable: 'any' },
} satisfies StandardJSONSchemaV1.Options;

const NEEDED =
  'Export a Standard Schema that also gives JSON Schema: Zod 4.2 or later, ArkType, or Valibot through toStandardJsonSchema.';

/** The JSON Schema of what a Standard Schema takes as input. */
export function fetchInputSchema({ file, member }: SchemaExport): Json {
  let returned: Returned;
  try {
    returned = callExport({ file, member: [...member, '~standard', 'jsonSchema', 'input'], args: [OPTIONS] });
  } catch (thrown) {
    if (!(thrown instanceof FourcellError)) throw thrown;
    const wanted = member.length > 0 ? `named ${member.join('.')}` : 'as its default export';
    // The user named a schema, and knows nothing of the function in it that was looked for.
    const message = thrown.message.replace(/function named \S*~standard\S*$/, () => `Standard Schema ${wanted}`);
    throw new FourcellError(thrown.code, message, `${thrown.hint} ${NEEDED}`);
  }
  if (!('thrown' in returned)) return returned.value ?? null;
  throw new FourcellError('invalid-schema', `${nameOf(file)} gives no JSON Schema: ${returned.thrown}`, NEEDED);
}

function issueAt(location: Location, words: string): Issue {
  return { code: 'no-match', keyword: 'validate', location, message: `${formatPath(location)}: ${words}` };
}

/** What its own `validate` says is wrong with a value. */
export function runStandardValidate({ file, member }: SchemaExport, value: Json): Issue[] {
  const returned = callExport({
    file,
    member: [...member, '~standard', 'validate'],
    args: [value],
    pick: 'issues',
    mayWait: true,
  });
  if ('thrown' in returned) return [issueAt([], `validate threw: ${returned.thrown}`)];
  if (!returned.value) return [];
  const issues = Array.isArray(returned.value) ? (returned.value as unknown as StandardSchemaV1.Issue[]) : [];
  if (issues.length === 0) return [issueAt([], 'validate refused it')];
  return issues.map(({ message, path }) => {
    const keys = (Array.isArray(path) ? path : []).map((step) => step?.key ?? step);
    return issueAt(
      keys.map((key) => (typeof key === 'number' ? key : String(key))),
      message,
    );
  });
}

/** Of the JSON Schema's issues, which say more, those that `validate` bears out; and then what it alone found. */
export function mergeIssues(described: Issue[], own: Issue[]): Issue[] {
  const explains = (issue: Issue, { location }: Issue): boolean =>
    // Libraries report an unknown key at its object.
    (issue.location.length === location.length ||
      (issue.code === 'undeclared-key' && issue.location.length === location.length + 1)) &&
    location.every((key, i) => key === issue.location[i]);
  return [
    ...described.filter((issue) => own.some((one) => explains(issue, one))),
    ...own.filter((one) => !described.some((issue) => explains(issue, one))),
  ];
}
