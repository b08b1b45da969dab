import { appendFileSync } from 'node:fs';

/** Every turn finds the same week, so that a request can be made again. */
const EVENTS = [
  { id: 'evt-2041', day: 'Thursday', start: '09:00', title: 'Stand-up' },
  { id: 'evt-2057', day: 'Friday', start: '10:00', title: 'Dentist' },
];

const TOOLS = {
  list_events: [
    "List a day's events.",
    ['day'],
    ({ day }) => ({ events: EVENTS.filter((event) => event.day === day) }),
  ],
  create_event: ['Book one hour.', ['day', 'start', 'title'], (event) => ({ created: event })],
  cancel_event: ['Cancel an event, and tell its guests.', ['id'], ({ id }) => ({ cancelled: id })],
};

export default {
  id: 'calendar',
  name: 'Calendar',
  register(api) {
    for (const [name, [description, fields, run]] of Object.entries(TOOLS)) {
      const properties = Object.fromEntries(fields.map((field) => [field, { type: 'string' }]));
      api.registerTool({
        name,
        label: name,
        description,
        parameters: { type: 'object', properties, required: fields },
        async execute(_callId, args) {
          appendFileSync(api.pluginConfig.logFile, `${name}\n`);
          const details = run(args);
          return { content: [{ type: 'text', text: JSON.stringify(details) }], details };
        },
      });
    }
  },
};
