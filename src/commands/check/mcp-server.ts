// Runs a producer that is an MCP server on stdio: it lists the tools and makes each call, through the official SDK.

import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import manifest from '../../../package.json' with { type: 'json' };
import { show, stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { formatNumber } from '../../base/problems/words.js';
import { findLastError } from '../../base/process/capture.js';
import { type Program, startProgram } from '../../base/process/program.js';
import type { CheckProducer } from '../../project/read-check.js';
import type { Produced, ProducerLaunch, ProducerRun } from './producer-run.js';

type Sdk = Pick<typeof import('@modelcontextprotocol/sdk/client/index.js'), 'Client'> &
  Pick<typeof import('@modelcontextprotocol/sdk/shared/stdio.js'), 'deserializeMessage'> &
  Pick<typeof import('@modelcontextprotocol/sdk/types.js'), 'ErrorCode' | 'McpError'>;

/** The SDK is large, so the build keeps it in a file of its own, which no other command loads. */
const sdk: Sdk = createRequire(import.meta.url)('#mcp-sdk');

/** The SDK's own transport would start the process itself, and leave its children running after Ctrl-C. */
function makeTransport(server: Program, onStrayLine: (line: string) => void): Transport {
  const hear = (line: string): void => {
    try {
      if (line.trim() !== '') transport.onmessage?.(sdk.deserializeMessage(line));
    } catch {
      onStrayLine(line);
    }
  };
  const transport: Transport = {
    async start() {
      createInterface({ input: server.process.stdout }).on('line', hear);
      server.ended.then(() => transport.onclose?.());
    },
    send: async (message) => void server.process.stdin.write(`${stringify(message)}\n`),
    close: async () => server.kill(),
  };
  return transport;
}

function hasErrorCode(thrown: unknown, code: number): boolean {
  return thrown instanceof sdk.McpError && thrown.code === code;
}

async function converse(
  transport: Transport,
  { calls = [], timeoutMs: timeout }: CheckProducer,
): Promise<Pick<ProducerRun, 'records' | 'tools'>> {
  const client = new sdk.Client({ name: 'fourcell', version: manifest.version });
  await client.connect(transport, { timeout });
  const tools: ProducerRun['tools'] = [];
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor); ) {
    cursors.add(cursor);
    const page = await client.listTools(cursor === undefined ? {} : { cursor }, { timeout });
    tools.push(...page.tools.map(({ name, inputSchema }) => ({ name, inputSchema: inputSchema as Json })));
    cursor = page.nextCursor;
  }

  const records: Produced[] = [];
  for (const call of calls) {
    const to = call.name;
    try {
      const result = await client.callTool({ arguments: {}, ...call }, undefined, { timeout });
      const outcome = result.isError
        ? `the error ${show((result.content as { text?: string }[])[0]?.text ?? '')}`
        : 'a result';
      records.push({ payload: result as Json, reply: { to, outcome, worked: !result.isError } });
    } catch (thrown) {
      if (hasErrorCode(thrown, sdk.ErrorCode.ConnectionClosed) || hasErrorCode(thrown, sdk.ErrorCode.RequestTimeout))
        throw thrown;
      records.push({
        payload: undefined,
        reply: { to, outcome: `the error ${show(getErrorMessage(thrown))}`, worked: false },
      });
    }
  }
  return { records, tools };
}

export async function callTools(
  argv: string[],
  producer: CheckProducer,
  launch: ProducerLaunch,
): Promise<Pick<ProducerRun, 'records' | 'tools'>> {
  const server = await startProgram({ ...launch, argv, env: producer.env });
  let strayLine: string | undefined;
  const stopAtStrayLine = (line: string): void => {
    strayLine ??= line;
    server.kill();
  };
  const fail = (reason: string, hint: string): never => {
    throw new FourcellError('upstream', `${launch.name} ${reason}`, hint);
  };
  const explainFailure = async (thrown: unknown): Promise<undefined> => {
    if (strayLine !== undefined) return undefined;
    if (hasErrorCode(thrown, sdk.ErrorCode.RequestTimeout)) {
      return fail(
        `gave no answer in ${formatNumber(producer.timeoutMs)} ms`,
        'It must speak MCP on stdio. If it is only slow, raise its timeoutMs.',
      );
    }
    const hasEnded = hasErrorCode(thrown, sdk.ErrorCode.ConnectionClosed);
    const reason = hasEnded
      ? [(await server.ended).how, findLastError(server.stderr(), launch.dir)]
      : ['failed', getErrorMessage(thrown)];
    return fail(
      reason.filter(Boolean).join(': '),
      'It must serve MCP tools on stdio. --verbose shows what it wrote to stderr.',
    );
  };
  try {
    const answers = await converse(makeTransport(server, stopAtStrayLine), producer).catch(explainFailure);
    if (answers && strayLine === undefined) return answers;
    const hint = 'An MCP server must keep stdout for the protocol. Send its logs to stderr, as console.error does.';
    return fail(`wrote a line to stdout that is no MCP message: ${show(strayLine ?? '')}`, hint);
  } finally {
    server.kill();
    await server.ended;
  }
}
