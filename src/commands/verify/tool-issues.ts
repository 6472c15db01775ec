// Checks recorded tool calls against a tool set: the name of the tool, the arguments, and the result.
import { displayPath } from '../../base/files/read.js';
import { show, tryParseJson } from '../../base/json/text.js';
import { isObject, type Json, jsonType } from '../../base/json/value.js';
import { formatCount, formatList, shorten, suggestName } from '../../base/problems/words.js';
import { loadSchemaFromValue } from '../../schema/load.js';
import type { SchemaBundle } from '../../schema/schema.js';
import { ALLOWLIST, isEnabled, SCHEMA_SUFFIX, type ToolDefinition, type ToolSet } from '../../schema/tools.js';
import { CallFinder, type ToolCall, type ToolResult } from './calls.js';
import { findSchemaIssues } from './payload-issues.js';
import {
  type CheckedValue,
  type ContractIssue,
  type DocumentCheck,
  makeRootIssue,
  type ProblemTally,
} from './tally.js';

const MAX_NAME_LENGTH = 200;

export class ToolChecks {
  private readonly toolsByName: Map<string, ToolDefinition>;
  /** The MCP servers whose tools are listed with their schemas. */
  private readonly listedServers: Set<string | undefined>;
  private readonly loadedSchemas = new Map<Json, SchemaBundle>();
  private readonly calledTools = new Set<ToolDefinition>();
  private readonly failedCalls = new WeakSet<ToolCall>();
  /** The toolsets that were called though their tools are not listed. */
  private readonly uncheckedToolsets = new Set<string>();
  private uncheckedResults = 0;

  constructor(
    private readonly set: ToolSet,
    private readonly warn: (text: string) => void,
  ) {
    this.toolsByName = new Map(set.tools.map((tool) => [tool.name, tool]));
    this.listedServers = new Set(set.tools.map(({ server }) => server));
    if (!this.isFolder) return;
    // A folder's schemas are the user's own files, so a mistake in one is reported even if nothing calls the tool.
    for (const tool of set.tools) if (tool.inputSchema) this.checkValue(tool, tool.inputSchema, {});
  }

  private get isFolder(): boolean {
    return this.set.notAllowed !== undefined;
  }

  /** Returns the function that checks each document of one input. */
  startInput(): DocumentCheck {
    const finder = new CallFinder();
    return (document) =>
      finder.find(document).flatMap((found) => ('calls' in found ? this.checkResult(found) : this.checkCall(found)));
  }

  /** Reports what is known only after the last input. */
  finish(tally: ProblemTally): void {
    for (const tool of this.set.tools) {
      if (tool.inputSchema !== undefined || this.calledTools.has(tool)) continue;
      const source = displayPath(this.set.files[0] as string);
      tally.addProblem(
        source,
        'no-schema',
        `${tool.name} is allowed, but has no schema`,
        this.adviseOnNoSchema(tool.name),
      );
    }
    if (this.uncheckedToolsets.size > 0) {
      const names = formatList([...this.uncheckedToolsets]);
      this.warn(`the tools of ${names} are not listed, so their arguments were not checked`);
    }
    if (this.uncheckedResults > 0 && this.set.tools.some(({ outputSchema }) => outputSchema !== undefined)) {
      this.warn(`${formatCount(this.uncheckedResults, 'result')} had no call or no JSON object, and went unchecked`);
    }
  }

  private checkValue({ source }: ToolDefinition, schema: Json, value: Json): ContractIssue[] {
    if (!this.loadedSchemas.has(schema)) {
      const { bundle, warnings } = loadSchemaFromValue(schema, source);
      for (const warning of warnings) this.warn(warning);
      this.loadedSchemas.set(schema, bundle);
    }
    return findSchemaIssues(this.loadedSchemas.get(schema) as SchemaBundle, value);
  }

  private findTool({ name, server, toolset }: ToolCall): ToolDefinition | undefined {
    if (typeof name !== 'string') return undefined;
    if (toolset !== undefined) return this.toolsByName.get(`${toolset}.${name}`);
    if (server === undefined) return this.toolsByName.get(name);
    const tool = this.toolsByName.get(`${server}.${name}`) ?? this.toolsByName.get(name);
    if (tool?.server === server) return tool;
    // A `tools/list` answer names no server, so its tools may be those of any server that has no list of its own.
    return tool?.server === undefined && !this.listedServers.has(server) ? tool : undefined;
  }

  private adviseOnNoSchema(name: string): string {
    return this.isFolder ? `Add ${name}${SCHEMA_SUFFIX}.` : 'Give it an input schema.';
  }

  /** Undefined if the tool may be called. */
  private adviseOnUnknownTool(call: ToolCall, name: string): string | undefined {
    const group = call.toolset ?? call.server;
    const members = group === undefined ? undefined : this.set.toolsets.get(group);
    if (members && !isEnabled(members, name)) return `It is not among the tools that are enabled for ${group}.`;
    if (this.findTool(call) || (members && !this.listedServers.has(group))) return undefined;
    if (call.toolset !== undefined) return `Add the toolset ${group} to the tools.`;
    if (this.set.notAllowed?.includes(name)) return `It has a schema, but is not in ${ALLOWLIST}.`;
    return this.set.incomplete?.hint ?? suggestName(shorten(name, MAX_NAME_LENGTH), [...this.toolsByName.keys()]);
  }

  private findCallIssues(call: ToolCall): ContractIssue[] {
    const { name, value, form } = call;
    if (call.isPartial) {
      const hint = 'Record the message once it is assembled.';
      return makeRootIssue('partial-call', 'this is a piece of a streamed call', hint);
    }
    if (name === undefined) {
      return makeRootIssue('unknown-tool', 'the call names no tool', 'Record the name under "name".');
    }
    if (typeof name !== 'string') return makeRootIssue('unknown-tool', `the name of the tool is ${show(name)}`);
    const hint = this.adviseOnUnknownTool(call, name);
    if (hint !== undefined)
      return makeRootIssue('unknown-tool', `unknown tool: ${shorten(name, MAX_NAME_LENGTH)}`, hint);

    const tool = this.findTool(call);
    if (tool) this.calledTools.add(tool);
    else this.uncheckedToolsets.add((call.toolset ?? call.server) as string);
    if (tool && tool.inputSchema === undefined) {
      return makeRootIssue('no-schema', 'the tool is allowed, but has no schema', this.adviseOnNoSchema(name));
    }
    const given = form === 'encoded' && typeof value === 'string' ? tryParseJson(value) : (value ?? {});
    if (given === undefined) return makeRootIssue('not-json', `the arguments are not JSON: ${show(value)}`);
    if (form !== 'text' && !isObject(given)) {
      return makeRootIssue('wrong-type', `$: expected object, got ${jsonType(given)}`);
    }
    return tool ? this.checkValue(tool, tool.inputSchema as Json, given) : [];
  }

  private checkCall(call: ToolCall): CheckedValue[] {
    const issues = this.findCallIssues(call);
    if (issues.length > 0) this.failedCalls.add(call);
    const tool = typeof call.name === 'string' ? shorten(call.name, MAX_NAME_LENGTH) : undefined;
    return [{ at: call.at, tool, issues }];
  }

  private findResultIssues(tool: ToolDefinition | undefined, { value, form }: ToolResult): ContractIssue[] {
    if (tool?.outputSchema === undefined) return [];
    if (value === undefined && form === 'data') {
      const hint = 'A tool with an outputSchema must send it.';
      return makeRootIssue('missing-key', 'missing required key: structuredContent', hint);
    }
    const given = form !== 'data' && typeof value === 'string' ? tryParseJson(value) : value;
    if (form === 'text' && !isObject(given)) {
      this.uncheckedResults++;
      return [];
    }
    if (given === undefined) return makeRootIssue('not-json', `it is not JSON: ${show(value)}`);
    return this.checkValue(tool, tool.outputSchema, given);
  }

  private checkResult(result: ToolResult): CheckedValue[] {
    const [call] = result.calls;
    if (!call) this.uncheckedResults++;
    const tools = result.calls.map((candidate) => this.findTool(candidate));
    if (!call || tools.every((tool) => tool?.outputSchema === undefined)) return [];
    const names = result.calls.map(({ name }) => shorten(String(name), MAX_NAME_LENGTH));
    const issuesByTool = tools.map((tool) => this.findResultIssues(tool, result));
    let issues = issuesByTool[0] as ContractIssue[];
    // If the result may answer several calls, a verdict stands only if it is the same for all of them.
    if (new Set(issuesByTool.map(({ length }) => length === 0)).size > 1) {
      const hint = 'Record a sessionId beside each message, or a file for each connection.';
      issues = makeRootIssue('untested', `it may answer ${formatList(names, 'or', 5)}, which have one id`, hint);
    }
    const counts = { checked: 0, failed: Number(issues.length > 0 && !this.failedCalls.has(call)) };
    if (issues.length > 0) this.failedCalls.add(call);
    const labelled = issues.map((issue) => ({ ...issue, message: `result: ${issue.message}` }));
    return [{ at: result.at, tool: names.length === 1 ? names[0] : undefined, issues: labelled, counts }];
  }
}
