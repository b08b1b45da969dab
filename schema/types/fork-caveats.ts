import { builder } from '../builder.ts';
import { ForkDetails } from './fork-details.ts';

builder.objectFields(ForkDetails, (t) => ({
  staleCalls: t.int({
    description: 'How many of its tool calls are `stale`, inherited ones too. Above 0, its ending may not be true.',
    resolve: (fork) => fork.staleCalls ?? 0,
  }),
  missedCalls: t.int({
    description: 'How many got no result, as the recording has none for them. Above 0, its ending may not be true.',
    resolve: (fork) => fork.missedCalls ?? 0,
  }),
  waitingFor: t.exposeString('waitingFor', {
    nullable: true,
    description: 'What it is waiting for a person to do, such as to approve a command.',
  }),
}));
