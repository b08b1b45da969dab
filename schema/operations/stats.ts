import { statsOf } from '../../src/app/lookups.ts';
import { groupStats, readSpend } from '../../src/app/spend.ts';
import { FINDING_KINDS, type FindingKind } from '../../src/model/finding.ts';
import type { RunFilter } from '../../src/store/contracts/filter.ts';
import type { RunStats, ToolStats } from '../../src/store/contracts/reader.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { FindingKindEnum } from '../findings/kind.ts';
import { listPage, once } from '../paging.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';
import { UsageRef } from '../types/usage.ts';
import { GroupConnection, GroupingEnum, SpendReportRef } from './spend.ts';

const ToolStatsRef = builder.objectRef<ToolStats>('ToolStats').implement({
  description: 'The finished calls to one tool.',
  fields: (t) => ({
    name: t.exposeString('name', { description: "The tool's name." }),
    callCount: t.expose('calls', { type: 'Long', description: 'How many there were.' }),
    errorCount: t.expose('errors', {
      type: 'Long',
      description: 'How many gave an error, or an exit code other than 0.',
    }),
    errorRate: t.float({
      description: 'The share that failed, from 0 to 1.',
      resolve: ({ calls, errors }) => errors / calls,
    }),
    p50DurationMs: t.exposeFloat('p50Ms', { nullable: true, description: 'The median duration, by nearest rank.' }),
    p95DurationMs: t.exposeFloat('p95Ms', { nullable: true, description: 'The 95th percentile of the duration.' }),
  }),
});

const ToolStatsConnection = connectionOf(ToolStatsRef, 'tools');

interface FindingCount {
  kind: FindingKind;
  runs: number;
}

/** A later release may have marked runs with kinds that this one does not know. */
const isKnown = (count: RunStats['findings'][number]): count is FindingCount =>
  FINDING_KINDS.some((kind) => kind === count.kind);

const FindingStatsRef = builder.objectRef<FindingCount>('FindingStats').implement({
  description: 'The runs with one kind of finding.',
  fields: (t) => ({
    kind: t.expose('kind', { type: FindingKindEnum, description: 'The kind.' }),
    runCount: t.expose('runs', { type: 'Long', description: 'How many runs have it.' }),
  }),
});

const RunStatsRef = builder.objectRef<{ filter: RunFilter; totals(): Promise<RunStats> }>('RunStats').implement({
  description: 'Totals over runs. Tokens and tool calls count only where they really happened, so a replay adds none.',
  fields: (t) => ({
    runCount: t.field({
      type: 'Long',
      description: 'How many runs there are.',
      resolve: async ({ totals }) => (await totals()).runs,
    }),
    failureCount: t.field({
      type: 'Long',
      description: 'How many of them failed.',
      resolve: async ({ totals }) => (await totals()).failures,
    }),
    usage: t.field({
      type: UsageRef,
      description: 'Their tokens, and the cost where the host gave one.',
      resolve: async ({ totals }) => (await totals()).usage,
    }),
    findings: t.field({
      type: [FindingStatsRef],
      description: 'The kinds of finding that they have, the commonest first.',
      resolve: async ({ totals }) => (await totals()).findings.filter(isKnown),
    }),
    spend: t.field({
      type: SpendReportRef,
      description: "The agent's spend apart from the debugger's, and what of it was wasted.",
      extensions: { cost: 2500 },
      resolve: ({ filter }, _, context) => readSpend(context, filter),
    }),
    groups: t.field({
      type: GroupConnection,
      description: 'The same totals for each group of them. Days come in order, and others with the dearest first.',
      extensions: { cost: 2500 },
      args: {
        ...pageArgs,
        by: t.arg({ type: GroupingEnum, required: true, description: 'What the runs of a group share.' }),
        timeZone: t.arg.string({ description: 'Where days begin, such as `Europe/Paris`. The default is UTC.' }),
      },
      resolve: async ({ filter }, args, context) =>
        listPage(args, await groupStats(context, filter, args.by, args.timeZone ?? 'UTC')),
    }),
    tools: t.field({
      type: ToolStatsConnection,
      description: 'Their tools, most called first.',
      args: pageArgs,
      resolve: async ({ totals }, args) => listPage(args, (await totals()).tools),
    }),
  }),
});

builder.queryField('stats', (t) =>
  t.field({
    type: RunStatsRef,
    description: 'Totals over the runs that a filter picks.',
    extensions: { cost: 5000 },
    args: { filter: t.arg({ type: RunFilterInput, description: 'Which runs.' }) },
    resolve(_, args, context) {
      const filter = filterOf(args.filter);
      return { filter, totals: once(() => statsOf(context, filter)) };
    },
  }),
);
