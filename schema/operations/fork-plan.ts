import { needsToken, planFork } from '../../src/app/forks.ts';
import type { PlannedCall } from '../../src/fork/prepare/plan.ts';
import type { PlanReport } from '../../src/fork/prepare/plan-request.ts';
import { builder } from '../builder.ts';
import { ToolCallRef } from '../refs.ts';
import { BasisEnum, ToolPolicyEnum } from '../types/enums.ts';
import { type Problem, problemOf, UserErrorRef } from '../types/user-error.ts';
import { ForkRunInput, forkConfigOf, forkPathOf } from './fork-input.ts';

const PlannedCallRef = builder.objectRef<PlannedCall>('PlannedToolCall').implement({
  description: 'A recorded call after the fork point, and what a fork would do with it.',
  fields: (t) => ({
    toolName: t.exposeString('toolName', { description: "The tool's name." }),
    toolCall: t.field({
      type: ToolCallRef,
      nullable: true,
      description: 'The recorded call. Null if the source asked for it, but never started it.',
      resolve: (call) => call.recorded,
    }),
    policy: t.expose('policy', { type: ToolPolicyEnum, description: 'The policy that applies.' }),
    basis: t.expose('basis', { type: BasisEnum, description: 'What its answer would rest on.' }),
    executes: t.exposeBoolean('executes', { description: 'Whether it would really run.' }),
    isolated: t.exposeBoolean('isolated', { description: 'Whether it would run in the private copy.' }),
    isolable: t.exposeBoolean('isolable', { description: 'Whether it is of a kind that a private copy can run.' }),
    misses: t.exposeBoolean('misses', {
      description: 'Whether it is to be reused, and no recorded result matches it.',
    }),
    staleReason: t.exposeString('stale', { nullable: true, description: 'Why its reused result may not be true.' }),
    refusal: t.exposeString('refusal', {
      nullable: true,
      description: 'Why the host would not run it, in the words that the model would get.',
    }),
    certain: t.exposeBoolean('certain', {
      description:
        'False where a live model, a script or an isolated call comes first, and may change what becomes of it.',
    }),
  }),
});

const CallGroupRef = builder.objectRef<PlannedCall[]>('PlannedCallGroup').implement({
  description: "One tool's recorded calls that a fork would answer in the same way.",
  fields: (t) => ({
    count: t.int({ description: 'How many there are.', resolve: (calls) => calls.length }),
    first: t.field({ type: PlannedCallRef, description: 'The earliest.', resolve: ([call]) => call as PlannedCall }),
  }),
});

const ForkPlanRef = builder.objectRef<Partial<PlanReport> & { userErrors: Problem[] }>('ForkPlan').implement({
  description: 'What a fork would do, at most.',
  fields: (t) => ({
    needsToken: t.boolean({
      description: 'Whether starting it needs the token.',
      resolve: ({ plan }, _, context) => needsToken(context, plan),
    }),
    callsModel: t.boolean({
      description: 'Whether it can call a live model.',
      resolve: ({ plan }) => plan?.callsModel === true,
    }),
    executesTools: t.boolean({
      description:
        'Whether it can really run a tool outside a private copy, look-ups aside: one of `toolCalls`, or one that a live model asks for.',
      resolve: ({ plan }) => plan !== undefined && plan.executableTools.length > 0,
    }),
    executableTools: t.stringList({
      description:
        'Every tool that can really run outside a private copy, through `onMiss` too: names, patterns or `*`.',
      resolve: ({ plan }) => plan?.executableTools ?? [],
    }),
    exemptTools: t.stringList({
      description: 'Where `executableTools` has `*`: the names and patterns that their own policies keep from running.',
      resolve: ({ exemptTools }) => exemptTools ?? [],
    }),
    isolatesTools: t.boolean({
      description: 'Whether it can run a tool in a private copy of the workspace.',
      resolve: ({ plan }) => plan?.isolatesTools === true,
    }),
    lookups: t.stringList({
      description: 'The tools that it can really call for a look-up, as names or patterns.',
      resolve: ({ plan }) => plan?.lookups ?? [],
    }),
    lookupCandidates: t.stringList({
      description: 'The tools that look read-only, and are neither allowed nor declined. Empty without the token.',
      resolve: ({ lookupCandidates }) => lookupCandidates ?? [],
    }),
    agentId: t.string({
      nullable: true,
      description: 'The agent for which `chooseLookups` would remember them.',
      resolve: ({ agentId }) => agentId,
    }),
    unknownTools: t.stringList({
      description: 'The names and patterns in its policies that fit no tool of the run.',
      resolve: ({ unknownTools }) => unknownTools ?? [],
    }),
    defaultPolicy: t.field({
      type: ToolPolicyEnum,
      nullable: true,
      description: 'The policy of each tool that has none of its own. Null for a fork that is not valid.',
      resolve: ({ defaultPolicy }) => defaultPolicy,
    }),
    toolCalls: t.field({
      type: [PlannedCallRef],
      description: 'The recorded calls after the fork point.',
      extensions: { unpaged: true },
      args: {
        offset: t.arg.int({ description: 'How many to skip.' }),
        limit: t.arg.int({ description: 'The most to give. A long run has more than one answer can hold.' }),
      },
      resolve: ({ plan }, { offset, limit }) =>
        (plan?.calls ?? []).slice(Math.max(0, offset ?? 0)).slice(0, Math.max(0, limit ?? Number.POSITIVE_INFINITY)),
    }),
    callGroups: t.field({
      type: [CallGroupRef],
      description: '`toolCalls` by tool and basis, which is short however long the run is.',
      extensions: { unpaged: true },
      resolve: ({ plan }) => [...Map.groupBy(plan?.calls ?? [], (call) => `${call.basis} ${call.toolName}`).values()],
    }),
    warnings: t.stringList({
      description: 'What looks unintended, such as a policy that names no known tool.',
      resolve: ({ plan }) => plan?.warnings ?? [],
    }),
    userErrors: t.expose('userErrors', {
      type: [UserErrorRef],
      description: 'Why it would be refused, the token aside.',
    }),
  }),
});

builder.queryField('forkPlan', (t) =>
  t.field({
    type: ForkPlanRef,
    description: 'Says what `forkRun` would do with this input. It runs nothing.',
    extensions: { cost: 5000 },
    args: { input: t.arg({ type: ForkRunInput, required: true, description: 'The fork.' }) },
    async resolve(_, { input }, context) {
      try {
        const report = await planFork(context, await forkConfigOf(input, context.loaders));
        return { ...report, userErrors: report.refusal ? [problemOf(report.refusal, forkPathOf)] : [] };
      } catch (error) {
        return { userErrors: [problemOf(error, forkPathOf)] };
      }
    },
  }),
);
