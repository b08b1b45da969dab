import type { SpendReport, StatsGroup, StatsGrouping } from '../../src/app/spend.ts';
import { builder } from '../builder.ts';
import { connectionOf } from '../connection.ts';
import { enumOf } from '../types/enums.ts';
import { SpendRef, UsageRef } from '../types/usage.ts';

export const GroupingEnum = enumOf<StatsGrouping>('StatsGrouping', 'What to group runs by.', {
  agent: 'Their agent.',
  model: 'The model of their last call.',
  trigger: 'What started them, such as `user`, `heartbeat` or `cron`.',
  day: 'The day on which they began.',
  gateway: "In a fleet's store: their gateway.",
});

const GroupRef = builder.objectRef<StatsGroup>('StatsGroup').implement({
  description: 'Totals over the runs that have one agent, model, trigger, day or gateway.',
  fields: (t) => ({
    key: t.exposeString('key', {
      nullable: true,
      description: 'Its name, or a day as `2026-09-30`. Null for the runs that have none.',
    }),
    runCount: t.expose('runs', { type: 'Long', description: 'How many runs there are.' }),
    failureCount: t.expose('failures', { type: 'Long', description: 'How many of them failed.' }),
    usage: t.expose('usage', { type: UsageRef, description: 'What they spent.' }),
    agentUsage: t.expose('agentUsage', { type: UsageRef, description: 'The same without forks and trials.' }),
  }),
});

export const GroupConnection = connectionOf(GroupRef, 'groups');

const WasteRef = builder.objectRef<SpendReport['idleHeartbeats']>('Waste').implement({
  description: "A part of the agent's spend that bought nothing.",
  fields: (t) => ({
    runCount: t.expose('runs', { type: 'Long', description: 'In how many runs.' }),
    tokens: t.expose('tokens', { type: 'Long', description: 'The tokens.' }),
    cost: t.exposeFloat('cost', { nullable: true, description: 'In US dollars. Null where the host gave no figure.' }),
  }),
});

export const SpendReportRef = builder.objectRef<SpendReport>('SpendReport').implement({
  description:
    "Who spent what. A filter's times apply to experiments and reviews themselves, and the rest of it to their runs.",
  fields: (t) => ({
    agent: t.expose('agent', { type: SpendRef, description: "The agent's own turns, recorded or imported." }),
    idleHeartbeats: t.expose('idleHeartbeats', {
      type: WasteRef,
      description: 'Of that: heartbeats that did nothing.',
    }),
    rewrittenCaches: t.expose('rewrittenCaches', {
      type: WasteRef,
      description: 'Of that: writing a prompt cache that could have been read.',
    }),
    debugger: t.expose('debugger', { type: SpendRef, description: 'The sum of `forks`, `experiments` and `reviews`.' }),
    forks: t.expose('forks', { type: SpendRef, description: 'Forks that are no trials.' }),
    experiments: t.expose('experiments', {
      type: SpendRef,
      description: "The stored experiments' trials and judges. A fleet has none.",
    }),
    reviews: t.expose('reviews', { type: SpendRef, description: "A model's reading of turns." }),
  }),
});
