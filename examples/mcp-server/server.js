import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const TICKETS = new Map([
  [7, { title: 'Checkout times out', state: 'open', assignee: null }],
  [8, { title: 'Wrong VAT in Norway', state: 'closed', assignee: 'mira' }],
]);

const server = new McpServer({ name: 'tracker', version: '1.0.0' });

server.registerTool('get_ticket', { description: 'Fetch one ticket', inputSchema: { id: z.number() } }, ({ id }) => {
  const ticket = TICKETS.get(id);
  if (!ticket) return { isError: true, content: [{ type: 'text', text: `There is no ticket ${id}` }] };
  const text = JSON.stringify({ id, ...ticket, fetched_at: new Date().toISOString() });
  return { content: [{ type: 'text', text }] };
});

await server.connect(new StdioServerTransport());
