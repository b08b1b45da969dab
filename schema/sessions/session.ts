import { statsOf } from '../../src/app/lookups.ts';
import { listSessions, readBranchedFrom, turnAt } from '../../src/app/turns.ts';
import { type Session, sessionOf, turnsOf } from '../../src/sessions/session.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { offsetPage } from '../paging.ts';
import { NodeRef, RunConnection, RunRef } from '../refs.ts';
import { runPage } from '../run-pages.ts';
import { RunModeEnum } from '../types/enums.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';
import { UsageRef } from '../types/usage.ts';

const SessionRef = builder.objectRef<Session>('Session').implement({
  description: 'A conversation: the turns under one session key. Imported turns are apart from those recorded here.',
  interfaces: [NodeRef],
  fields: (t) => ({
    key: t.exposeString('key', {
      description: "The host's session key, or the session's id in a file that has no key.",
    }),
    mode: t.expose('mode', { type: RunModeEnum, description: 'Whether it was recorded here or imported.' }),
    turns: t.field({
      type: RunConnection,
      description: "Its runs, oldest first. Forks are not turns, and a sub-agent's runs are in `subagentRuns`.",
      args: pageArgs,
      resolve: (session, args, { loaders }) => runPage(loaders, args, turnsOf(session), 'oldest'),
    }),
    firstTurn: t.field({
      type: RunRef,
      nullable: true,
      description: 'Its oldest run. For a sub-agent, `spawnedBy` leads from there to the session above.',
      resolve: (session, _, context) => turnAt(context, session, 'oldest'),
    }),
    lastTurn: t.field({
      type: RunRef,
      nullable: true,
      description: 'Its newest run.',
      resolve: (session, _, context) => turnAt(context, session, 'newest'),
    }),
    usage: t.field({
      type: UsageRef,
      description: "The tokens of all its turns, without their sub-agents'.",
      extensions: { cost: 100 },
      resolve: async (session, _, context) => (await statsOf(context, turnsOf(session))).usage,
    }),
  }),
});

const SessionConnection = connectionOf(SessionRef, 'sessions');

builder.objectField(RunRef, 'session', (t) =>
  t.field({
    type: SessionRef,
    nullable: true,
    description: 'The conversation that it is a turn of. Null for a fork.',
    resolve: (run) => sessionOf(run),
  }),
);

builder.objectField(RunRef, 'branchedFrom', (t) =>
  t.field({
    type: RunRef,
    nullable: true,
    description: 'Set if the conversation was taken back: the earlier turn that went on from the same point.',
    extensions: { cost: 20 },
    resolve: (run, _, context) => readBranchedFrom(context, run),
  }),
);

builder.queryField('sessions', (t) =>
  t.field({
    type: SessionConnection,
    description: 'Sessions, the one with the newest turn first. A turn that arrives meanwhile can shift a page.',
    extensions: { cost: 1000 },
    args: { ...pageArgs, filter: t.arg({ type: RunFilterInput, description: 'Only sessions that have such a turn.' }) },
    async resolve(_, args, context) {
      const { count, read } = await listSessions(context, filterOf(args.filter));
      return offsetPage(args, count, read);
    },
  }),
);
