// Runs a producer that is an MCP server on stdio: it lists the tools and makes each call, through the official SDK.

import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import manifest from '../../../package.json' with { type: 'json' };
import { show, stringify } from '../../base/json/text.js';
import type { Json } from '../../base/json/value.js';
import { FourcellError, getErrorMessage } from '../../base/problems/error.js';
import { formatNumber } from '../../base/problems/words.js';
import { appendLastError } from '../../base/process/capture.js';
import { type Program, startProgram } from '../../base/process/program.js';
import type { CheckProducer } from '../../project/read-check.js';
import type { Produced, ProducerLaunch, ProducerRun, ToolSchemas } from './produce-task.js';

type Sdk = Pick<typeof import('@modelcontextprotocol/sdk/client/index.js'), 'Client'> &
  Pick<typeof import('@modelcontextprotocol/sdk/shared/stdio.js'), 'deserializeMessage'> &
  Pick<typeof import('@modelcontextprotocol/sdk/types.js'), 'ErrorCode' | 'McpError'>;

/** The SDK is large, so the build keeps it in a file of its own, which no other command loads. */
const sdk: Sdk = createRequire(import.meta.url)('#mcp-sdk');

/** The SDK's own transport would start the process itself, and leave its children running after Ctrl-C. */
function makeTransport(server: Program, onStrayLine: (line: string) => void): Transport {
  const receive = (line: string): void => {
    try {
      if (line.trim() !== '') transport.onmessage?.(sdk.deserializeMessage(line));
    } catch {
      onStrayLine(line);
    }
  };
  const transport: Transport = {
    async start() {
      createInterface({ input: server.process.stdout }).on('line', receive);
      server.ended.then(() => transport.onclose?.());
    },
    send: async (message) => void server.process.stdin.write(`${stringify(message)}\n`),
    close: async () => server.kill(),
  };
  return transport;
}

const getErrorCode = (thrown: unknown): number | undefined =>
  thrown instanceof sdk.McpError ? thrown.code : undefined;
const hasEnded = (thrown: unknown): boolean => getErrorCode(thrown) === sdk.ErrorCode.ConnectionClosed;
const hasTimedOut = (thrown: unknown): boolean => getErrorCode(thrown) === sdk.ErrorCode.RequestTimeout;

async function converse(transport: Transport, { calls = [], timeoutMs: timeout }: CheckProducer): Promise<ProducerRun> {
  const client = new sdk.Client({ name: 'fourcell', version: manifest.version });
  await client.connect(transport, { timeout });
  const tools: ToolSchemas = new Map();
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor); ) {
    cursors.add(cursor);
    const page = await client.listTools(cursor === undefined ? {} : { cursor }, { timeout });
    for (const { name, inputSchema } of page.tools) tools.set(name, inputSchema as Json);
    cursor = page.nextCursor;
  }

  const records: Produced[] = [];
  for (const call of calls) {
    const record = (payload: Json | undefined, error: string | undefined): void => {
      const outcome = error === undefined ? 'a result' : `the error ${show(error)}`;
      records.push({ payload, reply: { to: call.name, outcome, worked: error === undefined } });
    };
    try {
      const result = await client.callTool({ arguments: {}, ...call }, undefined, { timeout });
      record(result as Json, result.isError ? ((result.content as { text?: string }[])[0]?.text ?? '') : undefined);
    } catch (thrown) {
      if (hasEnded(thrown) || hasTimedOut(thrown)) throw thrown;
      record(undefined, getErrorMessage(thrown));
    }
  }
  return { records, tools };
}

export async function callTools(argv: string[], producer: CheckProducer, launch: ProducerLaunch): Promise<ProducerRun> {
  const server = await startProgram({ ...launch, argv, env: producer.env });
  const makeError = (reason: string, hint: string): FourcellError =>
    new FourcellError('upstream', `${launch.name} ${reason}`, hint);
  let strayLineError: FourcellError | undefined;
  const transport = makeTransport(server, (line) => {
    const hint = 'An MCP server must keep stdout for the protocol. Send its logs to stderr, as console.error does.';
    strayLineError ??= makeError(`wrote a line to stdout that is no MCP message: ${show(line)}`, hint);
    server.kill();
  });
  try {
    const run = await converse(transport, producer);
    if (strayLineError) throw strayLineError;
    return run;
  } catch (thrown) {
    if (strayLineError) throw strayLineError;
    if (hasTimedOut(thrown)) {
      const hint = 'It must speak MCP on stdio. If it is only slow, raise its timeoutMs.';
      throw makeError(`gave no answer in ${formatNumber(producer.timeoutMs)} ms`, hint);
    }
    const reason = hasEnded(thrown)
      ? appendLastError((await server.ended).description, server.stderr(), launch.dir)
      : `failed: ${getErrorMessage(thrown)}`;
    throw makeError(reason, 'It must serve MCP tools on stdio. --verbose shows what it wrote to stderr.');
  } finally {
    server.kill();
    await server.ended;
  }
}
