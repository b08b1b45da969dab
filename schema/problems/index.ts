import { awaitFindings, findProblem, listProblems, noteProblem, type Problem } from '../../src/app/problems.ts';
import type { ProblemNote } from '../../src/model/problem.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { mutate, payloadOf } from '../operations/mutation.ts';
import { offsetPage } from '../paging.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';
import { ProblemRef, ProblemStateEnum } from './problem.ts';

const ProblemConnection = connectionOf(ProblemRef, 'problems');
const ID_HELP = "The problem's id, or the start of it.";

builder.queryFields((t) => ({
  problems: t.field({
    type: ProblemConnection,
    description:
      'Findings, errors and marks, grouped by their cause. They are ranked by harm, then by runs, then by spend.',
    extensions: { cost: 200 },
    args: {
      ...pageArgs,
      filter: t.arg({ type: RunFilterInput, description: 'Only these runs count.' }),
      states: t.arg({ type: [ProblemStateEnum], description: 'Which problems. The default is `OPEN` and `RETURNED`.' }),
    },
    async resolve(_, args, context) {
      const request = { filter: filterOf(args.filter), states: args.states ?? (['open', 'returned'] as const) };
      const { count, read } = await listProblems(context, request);
      return offsetPage(args, count, read);
    },
  }),
  problem: t.field({
    type: ProblemRef,
    nullable: true,
    description: 'One problem, or null if no stored run has it.',
    extensions: { cost: 200 },
    args: { id: t.arg.id({ required: true, description: ID_HELP }) },
    resolve: (_, { id }, context) => findProblem(context, id),
  }),
  findingsPending: t.boolean({
    description: 'Some runs have yet to be looked at, as after an upgrade, so `problems` may lack them.',
    resolve: async (_, __, context) => !(await awaitFindings(context)),
  }),
}));

const ProblemInput = builder.inputType('ProblemInput', {
  description: 'Names a problem.',
  fields: (t) => ({ problemId: t.id({ required: true, description: ID_HELP }) }),
});

const MUTATIONS: [name: string, action: ProblemNote['action'], description: string][] = [
  ['dismissProblem', 'dismissed', 'Closes a problem for good, however often it happens.'],
  ['resolveProblem', 'fixed', 'Closes a problem that was fixed by hand, until a later run has it.'],
  ['reopenProblem', 'reopened', 'Takes back a dismissal, or else that the problem was fixed.'],
];

for (const [name, action, description] of MUTATIONS) {
  const type = payloadOf<{ problem: Problem }>(name, (t) => ({
    problem: t.field({
      type: ProblemRef,
      nullable: true,
      description: 'The problem.',
      resolve: ({ problem }) => problem,
    }),
  }));
  builder.mutationField(name, (t) =>
    t.field({
      type,
      description: `${description} Needs the token.`,
      args: { input: t.arg({ type: ProblemInput, required: true, description: 'Which problem.' }) },
      resolve: (_, { input }, context) =>
        mutate(context, async () => ({ problem: await noteProblem(context, input.problemId, action) })),
    }),
  );
}
