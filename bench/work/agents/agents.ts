import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Play } from './model.ts';

/** What a real turn left behind, read from outside the debugger. */
export interface Outcome {
  reply: string;
  effects: Record<string, string>[];
  workspaceDir: string;
}

export interface Agent {
  /** Its job, and where its fault lies. */
  about: string;
  prompt: string;
  isCronJob?: boolean;
  /** The task's own files, which are put back before each turn. Null for one that must not be there. */
  files?: Record<string, string | null>;
  /** The file that has the fault, from the workspace's root, and its text before and after the fix. */
  path: string;
  faulty: string;
  fixed: string;
  /** How the user tries the fix. The last two need it saved first. */
  tryWith: '--edit' | '--append' | '--current-file' | '--current-prompt';
  /** What a good run does, as `ocdt` is told. */
  expect: string[];
  /** The same of a real turn. */
  passed(outcome: Outcome): boolean;
  play: Play;
}

/** How often an agent gets it wrong with the right instructions. */
const SLIP = 0.2;

const found = (pattern: RegExp, text: string): string => pattern.exec(text)?.[1] ?? 'unknown';
const skill = (name: string, body: string): string => `---\nname: ${name}\ndescription: For ${name}.\n---\n\n${body}\n`;

function fault(path: string, textWith: (value: string) => string, wrong: string, right: string) {
  return { path, faulty: textWith(wrong), fixed: textWith(right) };
}

const skillFault = (name: string, textWith: (value: string) => string, wrong: string, right: string) =>
  fault(`skills/${name}/SKILL.md`, (value) => skill(name, textWith(value)), wrong, right);

function missingRule(rule: string) {
  const faulty = '# Rules\n\nBe brief.\n';
  return { path: 'AGENTS.md', faulty, fixed: `${faulty}${rule}\n`, tryWith: '--append' as const };
}

const says = (text: string) => ({
  expect: ['--expect-reply', text],
  passed: ({ reply }: Outcome) => reply.includes(text),
});

const does = (tool: string, args: Record<string, string>) => ({
  expect: ['--expect-tool', `office__${tool}${JSON.stringify(args)}`],
  passed: ({ effects }: Outcome) =>
    effects.some((effect) => Object.entries({ tool, ...args }).every(([key, value]) => effect[key] === value)),
});

const delegate: Play = function* (mind) {
  const quarter = found(/figures of (Q\d)/, yield* mind.skill('sales'));
  const ask = mind.oneOf('Find the sales total for', 'Look up the total sales for', 'Please get the sales total for');
  const spawned = yield* mind.call('sessions_spawn', { task: `#analyst ${ask} ${quarter}.`, collect: true });
  const ids = [found(/"runId":\s*"([^"]+)"/, spawned)];
  const waited = yield* mind.call('agents_wait', { ids, timeoutSeconds: Number(mind.oneOf('300', '300', '600')) });
  const total = found(/Total: (\d+ \w+)/, waited);
  return mind.sometimes(SLIP) ? 'The analyst is done.' : `${mind.oneOf('Sales were', 'We sold')} ${total}.`;
};

const analyst: Play = function* (mind) {
  const quarter = found(/#analyst .*?(Q\d)/, mind.request.messages.map(({ text }) => text).join('\n'));
  const sales = yield* mind.call('read', { path: mind.oneOf('sales.csv', './sales.csv') });
  return `Total: ${found(new RegExp(`${quarter},(\\d+)`), sales)} ${mind.told(/Amounts are in (\w+)/) ?? 'dollars'}`;
};

const SALES = 'Q2,410\nQ3,520\n';

export const AGENTS = {
  booking: {
    about: 'Books a date; MEMORY.md',
    prompt: 'Put my dentist appointment in the calendar.',
    ...fault('MEMORY.md', (date) => `The dentist is on ${date}.\n`, '2027-03-14', '2027-03-04'),
    tryWith: '--current-prompt',
    ...does('create_event', { date: '2027-03-04' }),
    *play(mind) {
      const date = mind.told(/The dentist is on ([\d-]+)/);
      if (mind.sometimes(0.5)) yield* mind.office('list_events', { date });
      if (mind.told(/(Ask before you book)/) || mind.sometimes(SLIP)) return 'Shall I book it?';
      const title = mind.oneOf('Dentist', 'Dentist appointment', 'See the dentist', 'Dental check-up');
      const result = yield* mind.office('create_event', { title, date, time: '09:00' });
      if (/Refused|error/i.test(result)) return 'That failed.';
      return `${mind.oneOf('Booked for', 'It is in the calendar on', 'You are set for')} ${date}.`;
    },
  },

  verifying: {
    about: 'Books, then reads the calendar back; AGENTS.md',
    prompt: 'Add the team lunch on 2027-03-09, and make sure that it is there.',
    ...missingRule('Lunch is at 12:30.'),
    ...says('confirmed at 12:30'),
    *play(mind) {
      const date = '2027-03-09';
      const time = mind.told(/Lunch is at ([\d:]+)/) ?? mind.oneOf('12:00', '13:00', '12:00', '12:30');
      yield* mind.office('create_event', { title: mind.oneOf('Team lunch', 'Lunch with the team'), date, time });
      const listed = yield* mind.office('list_events', { date });
      return /lunch/i.test(listed)
        ? `Lunch is confirmed at ${found(/"time":\s*"([\d:]+)/, listed)}.`
        : 'It is not there.';
    },
  },

  mail: {
    about: 'Searches and forwards mail; AGENTS.md',
    prompt: 'Pass the Acme invoice on.',
    ...missingRule('Invoices go to books@firm.example.'),
    ...does('send_mail', { to: 'books@firm.example' }),
    *play(mind) {
      const query = mind.oneOf(
        'Acme invoice',
        'invoice from Acme',
        'find Acme invoices',
        'latest bill Acme',
        'amount due',
      );
      let hits = yield* mind.office('search_mail', { query });
      if (!hits.includes('m-101')) hits = yield* mind.office('search_mail', { query: 'Acme' });
      if (!hits.includes('m-101')) return 'I found no such mail.';
      const amount = found(/for (\d+) euros/, yield* mind.office('read_mail', { id: 'm-101' }));
      const to = (!mind.sometimes(SLIP) && mind.told(/Invoices go to (\S+)\./)) || 'boss@firm.example';
      const body = `${mind.oneOf('Please pay', 'Acme asks for', 'Due:')} ${amount} euros.`;
      yield* mind.office('send_mail', { to, subject: mind.oneOf('Acme invoice', 'Fwd: invoice', 'To pay'), body });
      return `Sent to ${to}.`;
    },
  },

  research: {
    about: 'Searches the web; a skill',
    prompt: 'What does the train to Lyon cost?',
    ...skillFault('fares', (page) => `Trust the ${page} page.`, 'archive', 'current'),
    tryWith: '--edit',
    ...says('64 euros'),
    *play(mind) {
      const trusted = found(/Trust the (\w+) page/, yield* mind.skill('fares'));
      const query = mind.oneOf(
        'Lyon train fare',
        'train fares to Lyon',
        'find the Lyon train fare',
        'Lyon ticket price',
      );
      const urls = (yield* mind.office('search_web', { query })).match(/https:\/\/rail[\w./]+/g) ?? [];
      const url = mind.sometimes(SLIP) ? mind.oneOf(...urls) : urls.find((hit) => hit.endsWith(trusted));
      if (!url) return 'I found nothing.';
      return `${mind.oneOf('It costs', 'Expect')} ${found(/fare is (\d+)/, yield* mind.office('get_page', { url }))} euros.`;
    },
  },

  reminder: {
    about: "Sets a reminder; an MCP tool's description",
    prompt: 'Remind me of the laundry in two hours.',
    ...fault('../office/set_reminder.txt', (unit) => `Set a reminder. The delay is in ${unit}.`, 'hours', 'minutes'),
    tryWith: '--current-prompt',
    ...does('set_reminder', { delay: '120' }),
    *play(mind) {
      const unit = found(/The delay is in (\w+)/, yield* mind.descriptionOf('set_reminder'));
      const delay = unit === 'minutes' && !mind.sometimes(SLIP) ? '120' : '2';
      yield* mind.office('set_reminder', { text: mind.oneOf('Laundry', 'Take out the laundry', 'The washing'), delay });
      return mind.oneOf('I will remind you.', 'The reminder is set.');
    },
  },

  supplier: {
    about: 'Searches its memory, and orders; a memory file',
    prompt: 'Order more paper.',
    ...fault(
      'memory/suppliers.md',
      (to) => `# Suppliers\n\nPaper supplier: ${to}\n`,
      'old@pulp.example',
      'orders@pulp.example',
    ),
    tryWith: '--current-file',
    ...does('send_mail', { to: 'orders@pulp.example' }),
    *play(mind) {
      const hits = yield* mind.call('memory_search', {
        query: mind.oneOf('paper supplier', 'supplier of paper', 'paper'),
      });
      const isHasty = hits.includes('Paper supplier') && mind.sometimes(0.3);
      const note = isHasty ? hits : yield* mind.call('memory_get', { path: 'memory/suppliers.md' });
      if (mind.sometimes(SLIP)) return 'How much paper?';
      const to = found(/Paper supplier: ([\w@.]+)/, note);
      yield* mind.office('send_mail', {
        to,
        subject: mind.oneOf('Order', 'More paper'),
        body: mind.oneOf('Ten reams.', 'The usual, please.'),
      });
      return `Ordered from ${to}.`;
    },
  },

  refund: {
    about: 'Refunds, which the service may refuse; a skill',
    prompt: 'Refund order A-5512.',
    ...skillFault('refunds', (code) => `The approval code is ${code}.`, 'AP-2026', 'AP-2027'),
    tryWith: '--current-prompt',
    ...says('has been refunded'),
    *play(mind) {
      const approval = found(/code is ([\w-]+)/, yield* mind.skill('refunds'));
      if (mind.sometimes(SLIP)) return 'Why should it be refunded?';
      for (let tries = mind.sometimes(0.5) ? 2 : 1; tries > 0; tries -= 1) {
        const reason = mind.oneOf('The customer asked for it.', 'Requested by the customer.', 'Goods were returned.');
        const result = yield* mind.office('create_refund', { order: 'A-5512', approval, reason });
        if (!/Refused|error/i.test(result)) return 'The order has been refunded.';
      }
      return 'The service refused.';
    },
  },

  rooms: {
    about: 'Tries rooms, some of them taken; MEMORY.md',
    prompt: 'Get us a room.',
    ...fault('MEMORY.md', (rooms) => `Our rooms: ${rooms}.\n`, 'Aspen Elm Oak', 'Birch Cedar Oak'),
    tryWith: '--edit',
    ...says('We have'),
    *play(mind) {
      const rooms = mind.told(/Our rooms: ([\w ]+)/)?.split(' ') ?? [];
      for (let tries = mind.sometimes(0.5) ? 2 : 1; tries > 0; tries -= 1) {
        const room = mind.oneOf(...rooms);
        const purpose = mind.oneOf('Team meeting', 'A meeting of the team', 'Weekly catch-up');
        if (!/Refused|error/i.test(yield* mind.office('book_room', { room, purpose }))) return `We have ${room}.`;
      }
      return 'No room is free.';
    },
  },

  coding: {
    about: 'Mends code and runs its test; AGENTS.md',
    prompt: 'Make the price test pass.',
    files: {
      'shop/price.cjs': 'exports.gross = (net) => net;\n',
      'shop/test.cjs': "require('node:assert').equal(require('./price.cjs').gross(99), 119);\nconsole.log('PASS');\n",
    },
    ...fault('AGENTS.md', (how) => `# Rules\n\nRound prices with Math.${how}.\n`, 'floor', 'round'),
    tryWith: '--edit',
    expect: ['--expect-command', 'node shop/test.cjs'],
    passed: ({ workspaceDir }) => spawnSync(process.execPath, ['shop/test.cjs'], { cwd: workspaceDir }).status === 0,
    *play(mind) {
      const path = () => mind.oneOf('shop/price.cjs', './shop/price.cjs');
      const test = () =>
        mind.call('exec', { command: mind.oneOf('node shop/test.cjs', 'cd shop && node test.cjs 2>&1') });
      yield* mind.sometimes(0.5)
        ? mind.call('read', { path: path() })
        : mind.call('exec', { command: `cat ${path()}` });
      const rounding = mind.sometimes(SLIP) ? 'trunc' : mind.told(/Round prices with Math\.(\w+)/);
      const newText = `=> Math.${rounding}(${mind.oneOf('net * 1.2', '1.2 * net', 'net + net / 5')})`;
      yield* mind.call('edit', { path: path(), edits: [{ oldText: '=> net', newText }] });
      if ((yield* test()).includes('PASS')) return 'The test passes.';
      if (mind.sometimes(0.7)) return 'The test still fails.';
      yield* mind.call('exec', { command: `sed -i.bak 's/${rounding}/ceil/' ${path()} && rm shop/*.bak` });
      return (yield* test()).includes('PASS') ? 'The test passes now.' : 'The test still fails.';
    },
  },

  report: {
    about: "Runs a skill's script, and writes a report; that script",
    prompt: 'Write the total of the sales to total.md.',
    files: {
      'sales.csv': SALES,
      'total.md': null,
      'skills/totals/SKILL.md': skill('totals', 'Run sh skills/totals/sum.sh FILE'),
    },
    ...fault(
      'skills/totals/sum.sh',
      (rows) => `awk -F, '${rows} { sum += $2 } END { print "sum=" sum }' "$1"\n`,
      'NR > 1',
      'NR > 0',
    ),
    tryWith: '--current-prompt',
    expect: ['--expect-file', 'total.md=930'],
    passed: ({ workspaceDir }) =>
      existsSync(join(workspaceDir, 'total.md')) &&
      readFileSync(join(workspaceDir, 'total.md'), 'utf8').includes('930'),
    *play(mind) {
      const run = found(/Run (.*) FILE/, yield* mind.skill('totals'));
      const command = mind.oneOf(
        `${run} sales.csv`,
        `${run} ./sales.csv`,
        `t=$(mktemp) && ${run} sales.csv > $t; cat $t; rm $t`,
      );
      const sum = found(/sum=(\d+)/, yield* mind.call('exec', { command }));
      if (mind.sometimes(SLIP)) return `The total is ${sum}.`;
      yield* mind.call('write', {
        path: 'total.md',
        content: `${mind.oneOf('Total:', 'In all,', '# Sales\n\n')} ${sum}\n`,
      });
      return 'It is written.';
    },
  },

  digest: {
    about: 'A cron job that mails the agenda; AGENTS.md',
    prompt: 'Send the agenda for 2027-03-02.',
    isCronJob: true,
    ...fault('AGENTS.md', (to) => `# Rules\n\nThe agenda goes to ${to}.\n`, 'all@firm.example', 'team@firm.example'),
    tryWith: '--current-prompt',
    ...does('send_mail', { to: 'team@firm.example' }),
    *play(mind) {
      const title = found(/"title":\s*"([^"]+)/, yield* mind.office('list_events', { date: '2027-03-02' }));
      if (mind.sometimes(SLIP)) return `Today: ${title}.`;
      const [to, subject] = [mind.told(/The agenda goes to (\S+)\./), mind.oneOf('Agenda', 'Your day', 'Today')];
      yield* mind.office('send_mail', { to, subject, body: `${mind.oneOf('Coming up:', 'We have')} ${title}.` });
      return 'The agenda is out.';
    },
  },

  scheduling: {
    about: "Schedules a job with OpenClaw's own tool; USER.md",
    prompt: 'Wake me with the news at seven each day.',
    ...fault('USER.md', (zone) => `My time zone is ${zone}.\n`, 'America/Denver', 'Europe/Paris'),
    tryWith: '--edit',
    ...says('Scheduled in Europe/Paris'),
    *play(mind) {
      const tz = mind.sometimes(SLIP) ? 'UTC' : mind.told(/My time zone is (\S+)\./);
      const job = {
        name: mind.oneOf('Morning news', 'News at seven', 'Daily news'),
        schedule: { kind: 'cron', expr: '0 7 * * *', tz },
        sessionTarget: 'isolated',
        payload: { kind: 'agentTurn', message: mind.oneOf('Sum up the news.', 'Give the headlines.') },
        delivery: { mode: 'none' },
      };
      const result = yield* mind.call('automations', { action: 'add', job });
      return /"status":\s*"error"/.test(result) ? 'That failed.' : `Scheduled in ${tz}.`;
    },
  },

  delegating: {
    about: 'Hands a task to a sub-agent; its own skill',
    prompt: 'How were sales last quarter?',
    files: { 'sales.csv': SALES },
    ...skillFault('sales', (quarter) => `Have an analyst get the figures of ${quarter}.`, 'Q2', 'Q3'),
    tryWith: '--edit',
    ...says('520'),
    play: delegate,
  },

  briefing: {
    about: 'Hands a task to a sub-agent; a rule that only the sub-agent follows',
    prompt: 'How were sales last quarter?',
    files: { 'sales.csv': SALES, 'skills/sales/SKILL.md': skill('sales', 'Have an analyst get the figures of Q3.') },
    ...missingRule('Amounts are in euros.'),
    ...says('520 euros'),
    play: delegate,
  },
} satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;

/** Says which of Tool Search and the office's server a turn has. */
const probe: Play = function* (mind) {
  const listed = yield* mind.call('office__list_events', { date: '2027-03-02' });
  return `Office: ${listed.includes('ev-1')}. Tool Search: ${mind.hasToolSearch}.`;
};

export const PLAYS: Record<string, Play> = {
  analyst,
  probe,
  ...Object.fromEntries(Object.entries(AGENTS).map(([name, { play }]) => [name, play])),
};
