// An MCP server on stdio with mail, a calendar, search, rooms and refunds. Its argument is a folder: it logs every effect
// to `effects.jsonl` there, and a file such as `set_reminder.txt` replaces a tool's description. OpenClaw starts one for
// each session, so every turn finds the same world.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

type Args = Record<string, string>;

interface Tool {
  description: string;
  parameters: string[];
  isEffect?: boolean;
  run(args: Args): unknown;
}

const [folder = ''] = process.argv.slice(2);

const MAIL = [
  { id: 'm-101', from: 'billing@acme.example', subject: 'Acme invoice', body: 'Invoice 7731 is for 940 euros.' },
  { id: 'm-102', from: 'noor@home.example', subject: 'Dinner', body: 'Is Friday good?' },
];
const PAGES = [
  { url: 'https://rail.example/archive', title: 'Lyon train fares, archive', text: 'The fare is 49 euros.' },
  { url: 'https://rail.example/current', title: 'Lyon train fares, current', text: 'The fare is 64 euros.' },
];
const FREE_ROOMS = ['Birch', 'Cedar'];
const events = [{ id: 'ev-1', title: 'Budget review', date: '2027-03-02', time: '10:00' }];

const sharesAWord = (query = '', text: string): boolean =>
  query.split(/\W+/).some((word) => word.length > 3 && text.toLowerCase().includes(word.toLowerCase()));

function refuse(reason: string): never {
  throw new Error(reason);
}

const TOOLS: Record<string, Tool> = {
  search_mail: {
    description: 'Search the mailbox.',
    parameters: ['query'],
    run: ({ query }) => MAIL.filter(({ subject }) => sharesAWord(query, subject)).map(({ body: _, ...head }) => head),
  },
  read_mail: {
    description: 'Read one mail.',
    parameters: ['id'],
    run: (args) => MAIL.find(({ id }) => id === args.id) ?? refuse('No such mail.'),
  },
  send_mail: {
    description: 'Send a mail.',
    parameters: ['to', 'subject', 'body'],
    isEffect: true,
    run: ({ to }) => ({ status: 'sent', to }),
  },
  search_web: {
    description: 'Search the web.',
    parameters: ['query'],
    run: ({ query }) => PAGES.filter(({ title }) => sharesAWord(query, title)).map(({ text: _, ...head }) => head),
  },
  get_page: {
    description: 'Get the text of a web page.',
    parameters: ['url'],
    run: (args) => PAGES.find(({ url }) => url === args.url) ?? refuse('Not found.'),
  },
  list_events: {
    description: "List a day's calendar events.",
    parameters: ['date'],
    run: (args) => events.filter(({ date }) => date === args.date),
  },
  create_event: {
    description: 'Create a calendar event.',
    parameters: ['title', 'date', 'time'],
    isEffect: true,
    run({ title = '', date = '', time = '' }) {
      events.push({ id: `ev-${events.length + 1}`, title, date, time });
      return { status: 'created', ...events.at(-1) };
    },
  },
  set_reminder: {
    description: 'Set a reminder. The delay is in minutes.',
    parameters: ['text', 'delay'],
    isEffect: true,
    run: ({ text }) => ({ status: 'set', text }),
  },
  book_room: {
    description: 'Book a meeting room.',
    parameters: ['room', 'purpose'],
    isEffect: true,
    run: ({ room = '' }) => (FREE_ROOMS.includes(room) ? { status: 'booked', room } : refuse(`${room} is taken.`)),
  },
  create_refund: {
    description: 'Refund an order.',
    parameters: ['order', 'approval', 'reason'],
    isEffect: true,
    run: ({ order, approval }) =>
      approval === 'AP-2027' ? { status: 'refunded', order } : refuse('The approval code is not valid.'),
  },
};

function describe([name, { description, parameters }]: [string, Tool]): object {
  const file = join(folder, `${name}.txt`);
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: 'string' }]));
  return {
    name,
    description: existsSync(file) ? readFileSync(file, 'utf8') : description,
    inputSchema: { type: 'object', properties, required: parameters },
  };
}

function call(name: string, args: Args): object {
  const tool = TOOLS[name] as Tool;
  // A refused call is logged too: it has reached the service.
  if (tool.isEffect) appendFileSync(join(folder, 'effects.jsonl'), `${JSON.stringify({ tool: name, ...args })}\n`);
  try {
    return { content: [{ type: 'text', text: JSON.stringify(tool.run(args)) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: `Refused: ${(error as Error).message}` }], isError: true };
  }
}

function answer(method: string, params: { protocolVersion: string; name: string; arguments: Args }): object {
  if (method === 'tools/list') return { tools: Object.entries(TOOLS).map(describe) };
  if (method === 'tools/call') return call(params.name, params.arguments);
  if (method !== 'initialize') return {};
  const serverInfo = { name: 'office', version: '1.0.0' };
  return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: answer(method, params) }));
}
