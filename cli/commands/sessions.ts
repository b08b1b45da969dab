import type { CommandSpec } from '../command.ts';
import { SessionsDocument } from '../generated/graphql.ts';
import { type FilterOptions, filterOf, filterOptions, isNarrowed, limitOption } from '../options.ts';
import { dim } from '../output/text.ts';
import { collect } from '../service/pages.ts';
import { readSession } from '../service/sessions.ts';
import { printSession, printSessions } from '../views/session.ts';

export const sessions: CommandSpec<FilterOptions & { limit: number }> = {
  usage: 'sessions [session]',
  summary: "List sessions, or show one's turns",
  details:
    'A session is named by its key, or by any of its runs. Sub-agents stand under the turn that spawned them. ' +
    'The options that pick runs narrow the list to the sessions that have such a turn.',
  examples: ['ocdt sessions', 'ocdt sessions last', 'ocdt sessions agent:main:main -n 100'],
  options: () => [limitOption('the most sessions, or turns, to list').default(20), ...filterOptions()],
  async run({ service, out, err, flags }, [typed], options) {
    if (typed !== undefined) {
      const session = await readSession(service, typed, options.limit);
      if (flags.json) return void out.json(session);
      printSession(out, session);
      if (session.turns.totalCount > session.latest.length)
        err.block(dim('There are older turns: raise --limit to see them.'));
      return;
    }
    const filter = filterOf(options);
    const { items, more } = await collect(
      async (page) => (await service.request(SessionsDocument, { ...page, filter })).sessions,
      options.limit,
    );
    if (flags.json) return void out.json(items);
    printSessions(out, items);
    if (more) err.block(dim('There are older sessions: raise --limit to see them.'));
    if (items.length === 0) err.block(isNarrowed(filter) ? 'No session fits.' : 'No sessions yet.');
  },
};
