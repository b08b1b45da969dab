import { chooseLookups, lookupChoices } from '../../src/app/forks.ts';
import type { LookupChoice } from '../../src/fork/lookup-choices.ts';
import { builder } from '../builder.ts';
import { mutate, payloadOf } from './mutation.ts';

const LookupChoiceRef = builder.objectRef<LookupChoice>('LookupChoice').implement({
  description: "Whether an agent's forks and trials may always call a tool for a look-up, or are never to ask.",
  fields: (t) => ({
    agentId: t.exposeString('agentId', { description: 'The agent.' }),
    tool: t.exposeString('tool', { description: "The tool's name, or a pattern." }),
    allowed: t.exposeBoolean('allowed', { description: 'False for a tool that plans no longer offer.' }),
  }),
});

const ChooseLookupsInput = builder.inputType('ChooseLookupsInput', {
  description: 'What to remember of some tools.',
  fields: (t) => ({
    agentId: t.string({ required: true, description: 'The agent.' }),
    tools: t.stringList({ required: true, description: 'Names or patterns.' }),
    allowed: t.boolean({ description: 'Left out, the earlier choice is forgotten.' }),
  }),
});

const ChooseLookupsPayload = payloadOf<{ choices: LookupChoice[] }>('chooseLookups', (t) => ({
  choices: t.field({
    type: [LookupChoiceRef],
    nullable: true,
    description: 'All that is remembered now.',
    resolve: ({ choices }) => choices,
  }),
}));

builder.queryField('lookupChoices', (t) =>
  t.field({
    type: [LookupChoiceRef],
    description: 'What is remembered about look-ups.',
    extensions: { unpaged: true },
    resolve: (_, __, context) => lookupChoices(context),
  }),
);

builder.mutationField('chooseLookups', (t) =>
  t.field({
    type: ChooseLookupsPayload,
    description: 'Remembers that tools may always be called for look-ups, or are not to be offered. Needs the token.',
    args: { input: t.arg({ type: ChooseLookupsInput, required: true, description: 'The choice.' }) },
    resolve: (_, { input }, context) =>
      mutate(context, async () => ({
        choices: await chooseLookups(context, { ...input, allowed: input.allowed ?? undefined }),
      })),
  }),
);
