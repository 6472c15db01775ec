import { tryParseJson } from '../json/parse.js';
import { show } from '../json/stringify.js';
import { isObject, type Json, typeOf } from '../json/value.js';
import { shorten, suggest } from '../problems/words.js';
import { callFinder, type ToolCall } from './calls.js';
import { schemaIssues } from './schema-issues.js';
import { type ContractIssue, type Examine, wholeIssue } from './tally.js';
import { ALLOWLIST, SCHEMA_SUFFIX, type Toolbox } from './tools.js';

function cureForUnknown({ allowed, unlisted, isCutShort }: Toolbox, name: string): string {
  if (unlisted.includes(name)) return `It has a schema, but is not in ${ALLOWLIST}.`;
  if (isCutShort) return 'The tools/list answer has a nextCursor. Add its further pages to the file.';
  return suggest(shorten(name, 200), [...allowed.keys()]);
}

function issuesOf(toolbox: Toolbox, { name, value, form }: ToolCall): ContractIssue[] {
  if (form === 'partial') {
    return wholeIssue('partial-call', 'this is a piece of a streamed call', 'Record the message once it is assembled.');
  }
  if (name === undefined) return wholeIssue('unknown-tool', 'the call names no tool', 'Record the name under "name".');
  if (typeof name !== 'string') return wholeIssue('unknown-tool', `the name of the tool is ${show(name)}`);
  const load = toolbox.allowed.get(name);
  if (!load) return wholeIssue('unknown-tool', `unknown tool: ${shorten(name, 200)}`, cureForUnknown(toolbox, name));
  const schema = load();
  if (!schema) return wholeIssue('no-schema', 'the tool is allowed, but has no schema', `Add ${name}${SCHEMA_SUFFIX}.`);
  const given: Json | undefined = form === 'encoded' && typeof value === 'string' ? tryParseJson(value) : (value ?? {});
  if (given === undefined) return wholeIssue('not-json', `the arguments are not JSON: ${show(value)}`);
  if (form !== 'text' && !isObject(given)) return wholeIssue('wrong-type', `$: expected object, got ${typeOf(given)}`);
  return schemaIssues(schema, given);
}

/** Judges the tool calls in the documents of one input. */
export function asCalls(toolbox: Toolbox): Examine {
  const callsIn = callFinder();
  return (document) =>
    callsIn(document).map((call) => {
      const tool = typeof call.name === 'string' ? shorten(call.name, 200) : undefined;
      return { at: call.at, tool, issues: issuesOf(toolbox, call) };
    });
}
