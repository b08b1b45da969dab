import { modeOf } from '../../src/fork/prepare/prepare.ts';
import type { ToolPolicy } from '../../src/model/fork-config.ts';
import type { ForkInfo } from '../../src/model/run.ts';
import { builder } from '../builder.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { ForkEndReasonEnum, MissActionEnum, ModelModeEnum, ToolPolicyEnum } from './enums.ts';

const ToolPolicyEntry = builder.objectRef<[string, ToolPolicy]>('ToolPolicyEntry').implement({
  description: 'The policy that a fork was given for a tool.',
  fields: (t) => ({
    tool: t.string({ description: "The tool's name, a pattern, or `*`.", resolve: ([tool]) => tool }),
    policy: t.field({ type: ToolPolicyEnum, description: 'Its policy.', resolve: ([, policy]) => policy }),
  }),
});

export const ForkDetails = builder.objectRef<ForkInfo>('ForkDetails').implement({
  description: 'What a fork was asked to do, and how that went.',
  fields: (t) => ({
    modelMode: t.field({
      type: ModelModeEnum,
      description: 'Where its model outputs come from.',
      resolve: ({ config }) => modeOf(config),
    }),
    modelRef: t.string({
      nullable: true,
      description: "The model given in place of the source's.",
      resolve: ({ config }) => config.modelOverride?.ref,
    }),
    toolPolicies: t.field({
      type: [ToolPolicyEntry],
      description: 'The policies that it was given.',
      resolve: ({ config }) => Object.entries(config.toolPolicyMap ?? {}),
    }),
    onMiss: t.field({
      type: MissActionEnum,
      description: 'What a reused call with no record gets.',
      resolve: ({ config }) => config.onMiss ?? 'error',
    }),
    laterTurns: t.int({
      description: "How many of the session's following user messages it was to answer.",
      resolve: ({ config }) => config.laterTurns ?? 0,
    }),
    config: t.field({
      type: 'JSON',
      description:
        'All that it was asked, as a body of `POST /fork`. A value over 2,000 characters is given as its length.',
      resolve: ({ config }) => config,
    }),
    carriedInto: t.field({
      type: RunRef,
      nullable: true,
      description: "Under `intoParent`: the fork of the parent's run that got this sub-agent's answer.",
      resolve: ({ carriedInto }, _, { loaders }) => loaders.run(carriedInto),
    }),
    carriedFrom: t.field({
      type: RunRef,
      nullable: true,
      description: "The sub-agent's fork whose answer this one started from.",
      resolve: ({ carriedFrom }, _, { loaders }) => loaders.run(carriedFrom),
    }),
    promptVersion: t.string({
      nullable: true,
      description: 'Its label.',
      resolve: ({ config }) => config.promptVersion,
    }),
    systemPromptAddition: t.exposeString('systemPromptAddition', {
      nullable: true,
      description: 'The debug context block, which a live model gets after the system prompt.',
    }),
    divergedAt: t.field({
      type: CheckpointRef,
      nullable: true,
      description:
        "Its first checkpoint whose context is not the recording's: after an edit, another result, or a live output.",
      resolve: ({ divergedAt }, _, { loaders }) => loaders.checkpoint(divergedAt),
    }),
    endReason: t.expose('endReason', {
      type: ForkEndReasonEnum,
      nullable: true,
      description: 'Why it ended. Null while it runs.',
    }),
  }),
});
