// An MCP server on stdio. It notes its start and each call in the file named by its argument.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const note = (entry) => appendFileSync(process.argv[2], `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const inputSchema = { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] };
let opened = 0;

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'tickets', version: '1.0.0' },
  }),
  'tools/list': () => ({ tools: [{ name: 'open', description: 'Opens a ticket.', inputSchema }] }),
  'tools/call': ({ arguments: { title } }) => {
    note({ title });
    return { content: [{ type: 'text', text: `Opened ticket ${++opened}: ${title}` }] };
  },
};

note({ started: true });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
}
