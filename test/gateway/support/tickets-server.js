// An MCP server on stdio. It notes its start and each call in the file named by its first argument.
// A second is added to the description of its search.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const note = (entry) => appendFileSync(process.argv[2], `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const taking = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });
let opened = 0;

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'tickets', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: [
      { name: 'open', description: 'Opens a ticket.', inputSchema: taking('title') },
      { name: 'search', description: `Finds tickets. ${process.argv[3] ?? ''}`.trim(), inputSchema: taking('query') },
    ],
  }),
  'tools/call': ({ name, arguments: { title, query } }) => {
    note({ title, query });
    const text = name === 'open' ? `Opened ticket ${++opened}: ${title}` : `No ticket is about ${query}.`;
    return { content: [{ type: 'text', text }] };
  },
};

note({ started: true });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
}
