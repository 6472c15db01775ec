import { nameOf } from '../files/read.js';
import { tryParseJson } from '../json/parse.js';
import { show } from '../json/stringify.js';
import { isObject, type Json, typeOf } from '../json/value.js';
import { counted, list, shorten, suggest } from '../problems/words.js';
import { schemaFromValue } from '../schema/load.js';
import type { SchemaBundle } from '../schema/schema.js';
import type { ToolDefinition } from '../schema/tool-list.js';
import { ALLOWLIST, SCHEMA_SUFFIX, type ToolSet } from '../schema/tool-set.js';
import { callFinder } from './calls.js';
import type { ToolCall, ToolResult } from './results.js';
import { schemaIssues } from './schema-issues.js';
import { type ContractIssue, type Examine, type Examined, type ProblemTally, wholeIssue } from './tally.js';

const LONGEST_NAME = 200;

/** Checks recorded calls, and their results, against a tool set. */
export class ToolChecks {
  private readonly byName: Map<string, ToolDefinition>;
  private readonly listedServers: Set<string | undefined>;
  private readonly bundles = new Map<Json, SchemaBundle>();
  private readonly called = new Set<ToolDefinition>();
  private readonly failed = new WeakSet<ToolCall>();
  private readonly toolsetsUsed = new Set<string>();
  private uncheckedResults = 0;

  constructor(
    private readonly set: ToolSet,
    private readonly warn: (text: string) => void,
  ) {
    this.byName = new Map(set.tools.map((tool) => [tool.name, tool]));
    this.listedServers = new Set(set.tools.map(({ server }) => server));
    // A folder's schemas are the user's own files, so a mistake in one is reported whether or not it is called.
    for (const tool of set.unlisted ? set.tools : []) if (tool.inputSchema) this.issuesIn(tool, tool.inputSchema, {});
  }

  /** Starts on one input. */
  open(): Examine {
    const find = callFinder();
    return (document) => find(document).flatMap((found) => ('calls' in found ? this.result(found) : this.call(found)));
  }

  /** Reports what only the end of all inputs shows. */
  close(tally: ProblemTally): void {
    for (const { name } of this.set.tools.filter((tool) => tool.inputSchema === undefined && !this.called.has(tool))) {
      const source = nameOf(this.set.files[0] as string);
      tally.flag(source, 'no-schema', `${name} is allowed, but has no schema`, this.cureForNoSchema(name));
    }
    if (this.toolsetsUsed.size > 0) {
      this.warn(`the tools of ${list([...this.toolsetsUsed])} are not listed, so their arguments were not checked`);
    }
    if (this.uncheckedResults > 0 && this.set.tools.some(({ outputSchema }) => outputSchema !== undefined)) {
      this.warn(`${counted(this.uncheckedResults, 'result')} had no call or no JSON object, and went unchecked`);
    }
  }

  private issuesIn({ source }: ToolDefinition, schema: Json, value: Json): ContractIssue[] {
    if (!this.bundles.has(schema)) {
      const { bundle, warnings } = schemaFromValue(schema, source);
      for (const warning of warnings) this.warn(warning);
      this.bundles.set(schema, bundle);
    }
    return schemaIssues(this.bundles.get(schema) as SchemaBundle, value);
  }

  private toolOf({ name, server, toolset }: ToolCall): ToolDefinition | undefined {
    if (typeof name !== 'string') return undefined;
    if (toolset !== undefined) return this.byName.get(`${toolset}.${name}`);
    if (server === undefined) return this.byName.get(name);
    const tool = this.byName.get(`${server}.${name}`) ?? this.byName.get(name);
    return (tool?.server ?? server) === server ? tool : undefined;
  }

  private cureForNoSchema(name: string): string {
    return this.set.unlisted ? `Add ${name}${SCHEMA_SUFFIX}.` : 'Give it an input schema.';
  }

  private cureForUnknown(name: string): string {
    if (this.set.unlisted?.includes(name)) return `It has a schema, but is not in ${ALLOWLIST}.`;
    if (this.set.isCutShort) return 'The tools/list answer has a nextCursor. Add its further pages to the file.';
    return suggest(shorten(name, LONGEST_NAME), [...this.byName.keys()]);
  }

  private callIssues(call: ToolCall): ContractIssue[] {
    const { name, value, form, server, toolset = server } = call;
    if (form === 'partial') {
      return wholeIssue(
        'partial-call',
        'this is a piece of a streamed call',
        'Record the message once it is assembled.',
      );
    }
    if (name === undefined)
      return wholeIssue('unknown-tool', 'the call names no tool', 'Record the name under "name".');
    if (typeof name !== 'string') return wholeIssue('unknown-tool', `the name of the tool is ${show(name)}`);
    const unknown = (hint: string): ContractIssue[] =>
      wholeIssue('unknown-tool', `unknown tool: ${shorten(name, LONGEST_NAME)}`, hint);
    const enabled = toolset === undefined ? undefined : this.set.toolsets.get(toolset);
    if (enabled && enabled.exceptions.includes(name) === enabled.byDefault)
      return unknown(`It is not among the tools that are enabled for ${toolset}.`);
    const tool = this.toolOf(call);
    if (tool) this.called.add(tool);
    else if (enabled && !this.listedServers.has(toolset)) this.toolsetsUsed.add(toolset as string);
    else if (call.toolset !== undefined) return unknown(`Add the toolset ${toolset} to the tools.`);
    else return unknown(this.cureForUnknown(name));
    if (tool && tool.inputSchema === undefined) {
      return wholeIssue('no-schema', 'the tool is allowed, but has no schema', this.cureForNoSchema(name));
    }
    const given = form === 'encoded' && typeof value === 'string' ? tryParseJson(value) : (value ?? {});
    if (given === undefined) return wholeIssue('not-json', `the arguments are not JSON: ${show(value)}`);
    if (form !== 'text' && !isObject(given))
      return wholeIssue('wrong-type', `$: expected object, got ${typeOf(given)}`);
    return tool ? this.issuesIn(tool, tool.inputSchema as Json, given) : [];
  }

  private call(call: ToolCall): Examined[] {
    const issues = this.callIssues(call);
    if (issues.length > 0) this.failed.add(call);
    return [
      { at: call.at, tool: typeof call.name === 'string' ? shorten(call.name, LONGEST_NAME) : undefined, issues },
    ];
  }

  private resultIssues(tool: ToolDefinition | undefined, { value, form }: ToolResult): ContractIssue[] {
    if (tool?.outputSchema === undefined) return [];
    if (value === undefined && form === 'data') {
      return wholeIssue(
        'missing-key',
        'missing required key: structuredContent',
        'A tool with an outputSchema must send it.',
      );
    }
    const given = form !== 'data' && typeof value === 'string' ? tryParseJson(value) : value;
    if (form === 'text' && !isObject(given)) {
      this.uncheckedResults++;
      return [];
    }
    return given === undefined
      ? wholeIssue('not-json', `it is not JSON: ${show(value)}`)
      : this.issuesIn(tool, tool.outputSchema, given);
  }

  private result(result: ToolResult): Examined[] {
    const [call] = result.calls;
    if (!call) this.uncheckedResults++;
    const tools = result.calls.map((candidate) => this.toolOf(candidate));
    if (!call || tools.every((tool) => tool?.outputSchema === undefined)) return [];
    const verdicts = tools.map((tool) => this.resultIssues(tool, result));
    const names = result.calls.map(({ name }) => shorten(String(name), LONGEST_NAME));
    // Where it may answer any of several calls, a verdict stands only if it is the same for all.
    const issues =
      verdicts.every(({ length }) => length > 0) || verdicts.every(({ length }) => length === 0)
        ? (verdicts[0] as ContractIssue[])
        : wholeIssue(
            'untested',
            `it may answer ${list(names, 'or', 5)}, which have one id`,
            'Record a sessionId beside each message, or a file for each connection.',
          );
    const worded = issues.map((issue) => ({ ...issue, message: `result: ${issue.message}` }));
    const counts = { checked: 0, failed: Number(issues.length > 0 && !this.failed.has(call)) };
    if (issues.length > 0) this.failed.add(call);
    return [{ at: result.at, tool: names.length === 1 ? names[0] : undefined, issues: worded, counts }];
  }
}
