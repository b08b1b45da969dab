import type { RunFilter } from '../../src/store/contracts/filter.ts';
import { builder } from '../builder.ts';
import { FindingKindEnum } from '../findings/kind.ts';
import { RunModeEnum, RunStatusEnum } from './enums.ts';

export const RunFilterInput = builder.inputType('RunFilter', {
  description: 'Picks runs. Every condition that is given must hold.',
  fields: (t) => ({
    status: t.field({ type: RunStatusEnum, description: 'With this status.' }),
    mode: t.field({ type: RunModeEnum, description: 'Of this mode.' }),
    gateway: t.string({ description: "In a fleet's store: copied from this gateway." }),
    agentId: t.string({ description: 'Of this agent.' }),
    sessionKey: t.string({ description: 'Of this session.' }),
    trigger: t.string({ description: 'Started by this trigger.' }),
    channel: t.string({ description: 'From this channel.' }),
    model: t.string({
      description: 'Whose last model call went to this `provider/model`, or to this model of any provider.',
    }),
    tool: t.string({ description: 'That called this tool.' }),
    failedTool: t.string({
      description: 'In which a call to this tool failed: it gave an error, or an exit code other than 0.',
    }),
    anyToolFailed: t.boolean({ description: 'Only runs in which a call to any tool failed, or none.' }),
    finding: t.field({ type: FindingKindEnum, description: 'With a finding of this kind.' }),
    startedAfter: t.field({ type: 'DateTime', description: 'That began at this time or later.' }),
    startedBefore: t.field({ type: 'DateTime', description: 'That began before this time.' }),
    isFork: t.boolean({ description: 'Only forks, or none.' }),
    pinned: t.boolean({ description: 'Only pinned runs, or none.' }),
    background: t.boolean({ description: 'Only background work, such as sub-agents and reviews, or none.' }),
    hideHeartbeats: t.boolean({ description: 'Leaves out the heartbeats that completed.' }),
    experimentId: t.id({ description: 'Only the trials of this experiment.' }),
    includeTrials: t.boolean({ description: "With the experiments' trials, which are otherwise left out." }),
  }),
});

/** A null condition counts as left out. */
export function filterOf(input: typeof RunFilterInput.$inferInput | null | undefined): RunFilter {
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value != null));
}
