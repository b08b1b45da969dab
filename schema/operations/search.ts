import { searchText } from '../../src/app/lookups.ts';
import { noSuchRun } from '../../src/model/errors.ts';
import type { SearchHit } from '../../src/store/contracts/search.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { keyedPage, numberCursor } from '../paging.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { enumOf } from '../types/enums.ts';
import { filterOf, RunFilterInput } from '../types/run-filter.ts';

const SearchField = enumOf<SearchHit['field']>('SearchField', 'Where text was found.', {
  prompt: "In a user's message.",
  reply: "In a model's text.",
  args: "In a tool's arguments.",
  result: "In a tool's result.",
  error: "In a model's or the run's error message.",
  runId: "It is the run's id, or at least its first 8 characters. The hit is the run's first checkpoint.",
  systemPrompt: 'In a system prompt. Each distinct prompt is found once, where it was first used.',
  session:
    "It is a session's whole key, or at least the first 8 characters of its id. The hit is its first checkpoint.",
  summary: "In a compaction's summary, where the model first got it. It is found once the run has its findings.",
});

const SearchHitRef = builder.objectRef<SearchHit>('SearchHit').implement({
  description: 'A checkpoint that holds the text.',
  fields: (t) => ({
    snippet: t.exposeString('snippet', { description: 'The match with the text around it, with no markup.' }),
    matchStart: t.exposeInt('matchStart', { description: 'Where the match begins in `snippet`.' }),
    matchLength: t.exposeInt('matchLength', { description: 'How long the match is.' }),
    field: t.expose('field', { type: SearchField, description: 'Where it was found.' }),
    run: t.field({ type: RunRef, description: 'The run.', resolve: (hit, _, { loaders }) => loaders.runOf(hit) }),
    checkpoint: t.field({
      type: CheckpointRef,
      description: 'The checkpoint.',
      async resolve(hit, _, { loaders }) {
        const checkpoint = (await loaders.timeline(hit)).checkpoint(hit.checkpointId);
        if (!checkpoint) throw noSuchRun(hit.runId);
        return checkpoint;
      },
    }),
  }),
});

const SearchHitConnection = connectionOf(SearchHitRef, 'hits', { counted: false });

builder.queryField('search', (t) =>
  t.field({
    type: SearchHitConnection,
    description:
      'Finds text in prompts, replies, tool arguments, results, errors, system prompts, summaries and ids, newest first.',
    extensions: { cost: 2000 },
    args: {
      ...pageArgs,
      text: t.arg.string({
        required: true,
        description: 'Any part of a word, a path or a sentence, in any case. It has no syntax.',
      }),
      filter: t.arg({ type: RunFilterInput, description: 'In which runs.' }),
    },
    resolve: (_, args, context) =>
      keyedPage<SearchHit>(args, {
        cursorOf: (hit) => String(hit.seq),
        read: ({ after, before, backward, limit }) =>
          searchText(context, {
            text: args.text,
            filter: filterOf(args.filter),
            limit,
            first: backward ? 'oldest' : 'newest',
            olderThan: numberCursor(after, 'after'),
            newerThan: numberCursor(before, 'before'),
          }),
      }),
  }),
);
