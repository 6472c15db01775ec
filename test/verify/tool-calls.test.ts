import { describe, expect, it } from 'vitest';
import { jsonLines } from '../support/folder.js';
import { closed, record } from '../support/projects.js';
import { inside, placed, said, utf16 } from './support.js';

const schema = record({ city: { type: 'string' } }, closed);
const [good, bad] = [{ city: 'Oslo' }, { city: 'Oslo', days: 3 }];
const INVENTED = 'undeclared-key: undeclared key: days';
const name = 'forecast';
const mcpList = { tools: [{ name, inputSchema: schema }] };
const VERIFY = ['verify', '--tools', 'tools.json', 'calls.json'];

async function judge(calls, tools = mcpList) {
  const { stdout, stderr } = await inside({ 'tools.json': tools, 'calls.json': calls }).exec([...VERIFY, '--json']);
  const answer = JSON.parse(stdout || stderr);
  return answer.error ?? [answer.checked, ...said(answer)];
}

const chat = (text) => ({ role: 'assistant', tool_calls: [{ type: 'function', function: { name, arguments: text } }] });
const item = (args) => ({ type: 'function_call', call_id: 'c1', name, arguments: JSON.stringify(args) });

describe('calls', () => {
  it.each(
    Object.entries({
      plain: (args) => ({ name, arguments: args }),
      MCP: (args) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } }),
      'OpenAI chat': (args) => ({ choices: [{ message: chat(JSON.stringify(args)) }] }),
      'OpenAI function_call': (args) => ({ function_call: { name, arguments: JSON.stringify(args) } }),
      'OpenAI Responses': (args) => ({ output: [item(args)] }),
      Anthropic: (args) => ({ role: 'assistant', content: [{ type: 'tool_use', id: 't', name, input: args }] }),
      'a streamed Responses answer': (args) =>
        jsonLines([
          { type: 'response.output_item.added', item: { ...item(args), arguments: '' } },
          { type: 'response.output_item.done', item: item(args) },
          { type: 'response.completed', response: { output: [item(args)] } },
        ]),
    }),
  )('are found once, as %s', async (_, recorded) => {
    expect(await judge(recorded(good))).toEqual([1]);
    expect(await judge(recorded(bad))).toEqual([1, INVENTED]);
  });

  it.each([
    ['{"city":', 'not-json: the arguments are not JSON: "{\\"city\\":"'],
    ['', 'not-json: the arguments are not JSON: ""'],
    ['[]', 'wrong-type: $: expected object, got array'],
    ['null', 'wrong-type: $: expected object, got null'],
  ])('fail with the arguments %j', async (text, problem) => {
    expect(await judge(chat(text))).toEqual([1, problem]);
  });

  it('take absent arguments for none', async () => {
    const call = { method: 'tools/call', params: { name } };
    expect(await judge(call)).toEqual([1, 'missing-key: missing required key: city']);
    expect(await judge(call, { tools: [{ name, inputSchema: { type: 'object' } }] })).toEqual([1]);
  });

  it.each(['Forecast', 'constructor', '__proto__', '../forecast'])('may not name %s', async (other) => {
    expect(await judge({ name: other, arguments: good })).toEqual([1, `unknown-tool: unknown tool: ${other}`]);
  });

  it('are not confused with what only looks like one', async () => {
    const fake = { name: 'other', arguments: {} };
    const around = [
      { tools: [{ type: 'function', function: { name, parameters: { type: 'object', examples: [fake] } } }] },
      { tool_choice: { type: 'function', function: { name } } },
      { role: 'tool', content: [fake] },
      { type: 'tool_result', content: [fake] },
      { method: 'prompts/get', params: fake },
      { result: { prompts: [{ name: 'greet', arguments: [] }] } },
      { result: { structuredContent: fake } },
    ];
    expect(await judge(around)).toEqual([0, 'no-calls: there is no tool call']);
    expect(await judge({ name, arguments: { next: fake } }, [{ name, parameters: {} }])).toEqual([1]);
  });

  it.each([
    [{ name: null, arguments: good }, 'unknown-tool: the name of the tool is null'],
    [{ tool: name, arguments: good }, 'unknown-tool: the call names no tool'],
    [{ name }, 'missing-key: missing required key: city'],
  ])('are not passed over when damaged, as in %j', async (damaged, problem) => {
    const sound = { name, arguments: good };
    expect(await judge(jsonLines([sound, damaged]))).toEqual([2, problem]);
    expect(await judge({ arguments: ['--fast'], agent: { name: 'planner' }, calls: [sound] })).toEqual([1]);
  });

  it('do not pass in pieces', async () => {
    expect(await judge({ choices: [{ delta: chat('') }] })).toEqual([
      1,
      'partial-call: this is a piece of a streamed call',
    ]);
  });

  it('are placed by line, with their tool', async () => {
    const f = inside({ 'tools.json': mcpList, 'calls.json': [good, bad].map((args) => ({ name, arguments: args })) });
    expect((await f.answer(1, VERIFY)).problems).toEqual([
      {
        code: 'undeclared-key',
        path: 'days',
        message: 'undeclared key: days',
        source: 'calls.json',
        line: 12,
        tool: name,
      },
    ]);
  });

  it('need not be in every input, but one without any is named', async () => {
    const f = inside({ 'tools.json': mcpList, 'calls.json': { name, arguments: good }, 'talk.json': { role: 'user' } });
    expect(await f.exec([...VERIFY, 'talk.json'])).toEqual({
      code: 0,
      stdout: '✓ 1 call fits tools.json.\n',
      stderr: 'warning: no tool call was found in talk.json\n',
    });
  });

  it('each get a JUnit case of their own, though they share a line', async () => {
    const call = { name, arguments: good };
    const f = inside({ 'tools.json': mcpList, 'calls.json': JSON.stringify([call, call]) });
    await f.answer(0, [...VERIFY, '--out', '.']);
    expect([...f.read('verify.junit.xml').matchAll(/<testcase .* name="(.*)"/g)].map(([, text]) => text)).toEqual([
      'calls.json:1 forecast',
      'calls.json:1 forecast (2)',
    ]);
  });
});

describe('a list of tools', () => {
  const calls = [good, bad].map((args) => ({ name, arguments: args }));
  const page = (tools, nextCursor) => ({ jsonrpc: '2.0', result: { tools, nextCursor } });

  it.each([
    ['an MCP answer', page(mcpList.tools)],
    ['MCP pages', jsonLines([page([{ name: 'other', inputSchema: {} }], 'p2'), page(mcpList.tools)])],
    ['an OpenAI array', [{ type: 'function', function: { name, parameters: schema } }]],
    ['a Responses array', [{ type: 'web_search' }, { type: 'function', name, parameters: schema }]],
    ['an Anthropic array', [{ name, input_schema: schema }]],
    ['a whole request', { model: 'm', tools: [{ name, input_schema: schema }] }],
    ['UTF-16', utf16(JSON.stringify(mcpList))],
  ])('is read from %s', async (_, tools) => {
    expect(await judge(calls, tools)).toEqual([2, INVENTED]);
  });

  it('gives a function without parameters no arguments', async () => {
    const tools = [{ type: 'function', function: { name } }];
    expect(await judge([chat('{}'), chat('{"days":1}')], tools)).toEqual([2, INVENTED]);
  });

  it.each([
    [[], 'tools.json defines no tool'],
    [schema, 'tools.json defines no tool'],
    [{ ...schema, examples: [mcpList] }, 'tools.json defines no tool'],
    [[{ name: 'Ann', age: 3 }], 'tools.json defines no tool'],
    [[...mcpList.tools, { name, inputSchema: {} }], 'tools.json gives forecast two different schemas'],
  ])('is refused if it is %j', async (tools, error) => {
    expect(await judge(calls, tools)).toBe(error);
  });

  it('points to its missing pages', async () => {
    const f = inside({ 'tools.json': page(mcpList.tools, 'p2'), 'calls.json': { name: 'later', arguments: {} } });
    expect((await f.answer(1, VERIFY)).problems.map(({ hint }) => hint)).toEqual([
      'The tools/list answer has a nextCursor. Add its further pages to the file.',
    ]);
  });
});

describe('results', () => {
  const tools = {
    tools: [
      { name, inputSchema: {}, outputSchema: schema },
      { name: 'ping', inputSchema: {} },
    ],
  };
  const WRONG = 'undeclared-key: result: undeclared key: days';
  const ask = (id, tool = name) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: tool } });
  const reply = (id, result) => ({ jsonrpc: '2.0', id, result });
  const carrying = (data) => ({ content: [], structuredContent: data });
  const about = (id, method) => ({ jsonrpc: '2.0', id, method, params: { taskId: 't' } });
  const text = JSON.stringify;

  it.each(
    Object.entries({
      MCP: (data) => [ask(1), reply(1, carrying(data))],
      'MCP, around a request of the server': (data) => [
        ask(1),
        { id: 1, method: 'sampling/createMessage' },
        reply(1, { role: 'assistant', content: [] }),
        reply(1, carrying(data)),
      ],
      'tasks/result': (data) => [
        ask(1),
        reply(1, { task: { taskId: 't' } }),
        about(2, 'tasks/get'),
        reply(2, { taskId: 't', status: 'working' }),
        about(3, 'tasks/result'),
        reply(3, carrying(data)),
      ],
      'tasks/get': (data) => [
        ask(1),
        reply(1, { resultType: 'task', taskId: 't' }),
        about(2, 'tasks/get'),
        reply(2, { taskId: 't', status: 'completed', result: carrying(data) }),
      ],
      'OpenAI Responses': (data) => [item({}), { type: 'function_call_output', call_id: 'c1', output: text(data) }],
      mcp_call: (data) => [{ type: 'mcp_call', server_label: 's', name, arguments: '{}', output: text(data) }],
      Anthropic: (data) => [
        { type: 'tool_use', id: 't', name, input: {} },
        { type: 'tool_result', tool_use_id: 't', status: 'running', content: '{}' },
        { type: 'tool_result', tool_use_id: 't', content: [{ type: 'text', text: text(data) }] },
      ],
    }),
  )('are checked in %s', async (_, recorded) => {
    expect(await judge(jsonLines(recorded(good)), tools)).toEqual([1]);
    expect(await judge(jsonLines(recorded(bad)), tools)).toEqual([1, WRONG]);
  });

  it('must be structured, unless they are errors or ask for input', async () => {
    const results = [{ content: [] }, { content: [], isError: true }, { resultType: 'input_required' }];
    const messages = results.flatMap((result, id) => [ask(id), reply(id, result)]);
    expect(await judge([...messages, ask(9), { id: 9, error: {} }], tools)).toEqual([
      4,
      'missing-key: result: missing required key: structuredContent',
    ]);
  });

  it('are paired within their connection, and never by guessing', async () => {
    const messages = [ask(1), ask(1, 'ping'), reply(1, carrying(good)), reply(1, carrying(bad))];
    const over = (sessions) => messages.map((message, i) => ({ sessionId: sessions[i], message }));
    expect(await judge(over('abab'), tools)).toEqual([2]);
    expect(await judge(over('abba'), tools)).toEqual([2, WRONG]);
    expect(await judge(messages, tools)).toEqual([
      2,
      'untested: result: it may answer forecast or ping, which have one id',
    ]);
  });

  it('fail their call once, and are named when they go unchecked', async () => {
    const call = { ...ask(1), params: { name, arguments: [] } };
    const f = inside({
      'tools.json': tools,
      'calls.json': jsonLines([call, reply(1, carrying(bad)), reply(2, carrying(bad))]),
    });
    const answer = await f.answer(1, VERIFY);
    expect([answer.checked, answer.failed, placed(answer)]).toEqual([
      1,
      1,
      ['calls.json:1 wrong-type', 'calls.json:2 undeclared-key'],
    ]);
    expect((await f.exec(VERIFY)).stderr).toBe('warning: 1 result had no call or no JSON object, and went unchecked\n');
  });
});

describe('groups of tools', () => {
  const UNKNOWN = 'unknown-tool: unknown tool: ';
  const defined = (parameters) => ({ type: 'function', name, parameters });

  it('keep namespaces apart, and take tool search', async () => {
    const tools = [
      { type: 'namespace', name: 'strict', tools: [defined(schema)] },
      { type: 'namespace', name: 'loose', tools: [defined({})] },
      { type: 'tool_search', execution: 'client', parameters: schema },
    ];
    const calls = [
      { type: 'tool_search_call', execution: 'server', arguments: { paths: ['loose'] } },
      { type: 'tool_search_call', execution: 'client', arguments: good },
      { type: 'tool_search_output', tools },
      ...['loose', 'strict', 'other', undefined].map((namespace) => ({ ...item(bad), namespace })),
    ];
    expect(await judge(jsonLines(calls), tools)).toEqual([5, INVENTED, `${UNKNOWN}other.forecast`, UNKNOWN + name]);
    expect(await judge({ ...item(good), namespace: name })).toEqual([1]);
  });

  it('keep MCP servers apart', async () => {
    const listed = (server_label, input_schema) => ({
      type: 'mcp_list_tools',
      server_label,
      tools: [{ name, input_schema }],
    });
    const calls = ['a', 'b', 'c'].map((server_label) => ({ ...item(bad), type: 'mcp_call', server_label }));
    expect(await judge(calls, { output: [listed('a', {}), listed('b', schema)] })).toEqual([
      3,
      INVENTED,
      UNKNOWN + name,
    ]);
  });

  const listing = [{ name, input_schema: schema }];
  const remoteCall = (input) => ({ type: 'mcp_tool_use', server_name: 's', name, input });
  const addition = (definition) => ({ type: 'tool_addition', tool: { type: 'tool_definition', definition } });

  it.each(
    Object.entries({
      mcp_list_tools: (args) => ({
        tools: [{ type: 'mcp', server_label: 's' }],
        output: [
          { type: 'mcp_list_tools', server_label: 's', tools: listing },
          { ...item(args), type: 'mcp_call', server_label: 's' },
        ],
      }),
      additional_tools: (args) => ({
        tools: [],
        tool_choice: { type: 'allowed_tools', tools: [{ type: 'function', name }] },
        input: [{ type: 'additional_tools', role: 'tool', tools: [defined(schema)] }, item(args)],
      }),
      tool_search_output: (args) => ({
        tools: [{ type: 'tool_search' }],
        output: [{ type: 'tool_search_output', tools: [defined(schema)] }, item(args)],
      }),
      mcp_tool_listing: (args) => ({
        tools: [{ type: 'mcp_toolset', mcp_server_name: 's' }],
        messages: [{ content: [{ type: 'mcp_tool_listing', mcp_server_name: 's', tools: listing }, remoteCall(args)] }],
      }),
      tool_addition: (input) => ({
        tools: [{ name: 'other', input_schema: {} }],
        messages: [
          { content: [addition(listing[0]), { type: 'tool_use', name, input }] },
          { content: [{ type: 'tool_result', content: { tools: [{ name, input_schema: {} }] } }] },
        ],
      }),
    }),
  )("are found in %s, beside a request's own", async (_, recorded) => {
    expect(await judge(recorded(good), recorded(good))).toEqual([1]);
    expect(await judge(recorded(bad), recorded(bad))).toEqual([1, INVENTED]);
  });

  it("stay disabled though their server's listing has them", async () => {
    const content = [{ type: 'mcp_tool_listing', mcp_server_name: 's', tools: listing }];
    const disabled = { type: 'mcp_toolset', mcp_server_name: 's', configs: { [name]: { enabled: false } } };
    const server = { type: 'url', name: 's', tool_configuration: { allowed_tools: ['other'] } };
    expect(await judge(remoteCall(good), { tools: [disabled], content })).toEqual([1, UNKNOWN + name]);
    expect(await judge(remoteCall(good), { mcp_servers: [server], content })).toEqual([1, UNKNOWN + name]);
    const enabledLater = [...content, addition({ type: 'mcp_toolset', mcp_server_name: 's' })];
    expect(await judge(remoteCall(good), { tools: [disabled], content: enabledLater })).toEqual([1]);
  });

  it('allow only the members that are enabled', async () => {
    const tools = [
      { type: 'computer_toolset_20260801', configs: { zoom: { enabled: false } } },
      {
        type: 'mcp_toolset',
        mcp_server_name: 'a',
        default_config: { enabled: false },
        configs: { on: { enabled: true } },
      },
      { type: 'mcp_toolset', mcp_server_name: 'b', tools: [{ name, input_schema: schema }] },
      { type: 'mcp', server_label: 'c', allowed_tools: ['on'] },
    ];
    const member = (tool, toolset_name) => ({ type: 'tool_use', name: tool, toolset_name, input: {} });
    const remote = (tool, server_name) => ({ type: 'mcp_tool_use', name: tool, server_name, input: bad });
    const allowed = [member('key', 'computer'), remote('on', 'a'), remote('on', 'c')];
    const refused = [
      member('zoom', 'computer'),
      member('find', 'browser'),
      ...[...'abc'].map((server) => remote('off', server)),
    ];
    expect(await judge([...allowed, ...refused, remote(name, 'b')], tools)).toEqual([
      9,
      ...['zoom', 'find', 'off', 'off', 'off'].map((tool) => UNKNOWN + tool),
      INVENTED,
    ]);
    expect((await inside({ 'tools.json': tools, 'calls.json': allowed }).exec(VERIFY)).stderr).toBe(
      'warning: the tools of computer, a and c are not listed, so their arguments were not checked\n',
    );
  });
});

describe('a folder of tools', () => {
  const files = {
    'tools/forecast.schema.json': { ...schema, examples: [{ name: 'sample', arguments: {} }] },
    'tools/erase.schema.json': {},
    'calls.jsonl': jsonLines([name, 'erase', 'ping'].map((tool) => ({ name: tool, arguments: good }))),
  };
  const verify = (allowlist) =>
    inside({ ...files, 'tools/ALLOWLIST.txt': allowlist }).answer(1, ['verify', '--tools', 'tools', '.']);

  it.each(['forecast', '# erase\n\n  forecast  # reviewed\n', '\ufeffforecast\r\n#erase\r\n', utf16('forecast\r\n')])(
    'allows only what %j lists',
    async (allowlist) => {
      const answer = await verify(allowlist);
      expect([answer.checked, placed(answer)]).toEqual([
        3,
        ['calls.jsonl:2 unknown-tool', 'calls.jsonl:3 unknown-tool'],
      ]);
      expect(answer.problems[0].hint).toBe('It has a schema, but is not in ALLOWLIST.txt.');
    },
  );

  it('allows nothing with an empty allowlist', async () => {
    expect((await verify('# none yet\n')).failed).toBe(3);
  });

  it('fails a call to a listed tool that has no schema', async () => {
    expect(placed(await verify('forecast\nerase\nping\n'))).toEqual(['calls.jsonl:3 no-schema']);
  });

  it('fails a listed tool that has no schema, though nothing calls it', async () => {
    expect(said(await verify('forecast\nerase\nidle\n'))).toEqual([
      'unknown-tool: unknown tool: ping',
      'no-schema: idle is allowed, but has no schema',
    ]);
  });

  it('needs its allowlist', async () => {
    const { error } = await inside(files).failure(4, ['verify', '--tools', 'tools', 'calls.jsonl']);
    expect(error).toBe('tools/ALLOWLIST.txt does not exist');
  });
});
