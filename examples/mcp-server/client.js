// Usage: node client.js 7
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { triage } from './triage.js';

const server = fileURLToPath(new URL('server.js', import.meta.url));
const client = new Client({ name: 'triage', version: '1.0.0' });
await client.connect(new StdioClientTransport({ command: process.execPath, args: [server] }));
const result = await client.callTool({ name: 'get_ticket', arguments: { id: Number(process.argv[2]) } });
await client.close();
console.log(JSON.stringify(triage(result)));
