import type { RunStats, ToolStats } from '../../src/store/contracts/reader.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';
import { UsageRef } from '../types/usage.ts';

const ToolStatsRef = builder.objectRef<ToolStats>('ToolStats').implement({
  description: 'The finished calls to one tool.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The tool's name." }),
    callCount: t.expose('calls', { type: 'Long', description: 'How many there were.' }),
    errorCount: t.expose('errors', { type: 'Long', description: 'How many failed.' }),
    errorRate: t.float({
      description: 'The share that failed, from 0 to 1.',
      resolve: ({ calls, errors }) => errors / calls,
    }),
    p50DurationMs: t.exposeFloat('p50Ms', { nullable: true, description: 'The median duration, by nearest rank.' }),
    p95DurationMs: t.exposeFloat('p95Ms', { nullable: true, description: 'The 95th percentile of the duration.' }),
  }),
});

const ToolStatsConnection = connectionOf(ToolStatsRef, 'tools');

const RunStatsRef = builder.objectRef<RunStats>('RunStats').implement({
  description: 'Totals over runs. Tokens and tool calls count only where they really happened, so a replay adds none.',
  fields: (t) => ({
    runCount: t.expose('runs', { type: 'Long', description: 'How many runs there are.' }),
    failureCount: t.expose('failures', { type: 'Long', description: 'How many of them failed.' }),
    usage: t.expose('usage', { type: UsageRef, description: 'Their tokens, and the cost where the host gave one.' }),
    tools: t.field({
      type: ToolStatsConnection,
      description: 'Their tools, most called first.',
      args: pageArgs,
      resolve: ({ tools }, args) => listPage(args, tools),
    }),
  }),
});

builder.queryField('stats', (t) =>
  t.field({
    type: RunStatsRef,
    description: 'Totals over the runs that a filter picks.',
    extensions: { cost: 5000 },
    args: { filter: t.arg({ type: RunFilterInput, description: 'Which runs.' }) },
    resolve: (_, { filter }, { services, gone }) => services.store.reader.stats(filterOf(filter), gone),
  }),
);
