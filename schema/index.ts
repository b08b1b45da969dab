import './types/scalars.ts';
import './types/node.ts';
import './types/run.ts';
import './types/run-links.ts';
import './types/checkpoint.ts';
import './types/context.ts';
import './types/tool-call.ts';
import './types/model-call.ts';
import './types/diff.ts';
import './types/fork-caveats.ts';
import './experiments/index.ts';
import './findings/index.ts';
import './findings/review.ts';
import './problems/index.ts';
import './sessions/index.ts';
import './workspace/index.ts';
import './operations/runs.ts';
import './operations/search.ts';
import './operations/stats.ts';
import './operations/status.ts';
import './operations/fork-plan.ts';
import './operations/fork.ts';
import './operations/lookups.ts';
import './operations/history.ts';
import './operations/import.ts';
import './operations/suite-case.ts';
import './breakpoints/operations.ts';
import './operations/retention.ts';
import './operations/subscriptions.ts';
import type { GraphQLSchema } from 'graphql';
import { metered } from './answer-budget.ts';
import { builder } from './builder.ts';

builder.queryType({ description: 'Reads the recordings.' });
builder.mutationType({ description: 'Changes the recordings. Expected failures come back as `userErrors`.' });
builder.subscriptionType({
  description: 'Follows the recordings, over graphql-ws or SSE. What is announced can already be read.',
});

export const schema: GraphQLSchema = metered(builder.toSchema());
