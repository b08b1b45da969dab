import { historyProgress, importHistory } from '../../src/app/transfer.ts';
import type { HistoryProgress } from '../../src/import/history.ts';
import { builder } from '../builder.ts';
import { mutate, payloadOf } from './mutation.ts';

const HistoryImportRef = builder.objectRef<HistoryProgress>('HistoryImport').implement({
  description: "How far an import of the gateway's earlier sessions has come.",
  fields: (t) => ({
    running: t.exposeBoolean('running', { description: 'It has yet to end.' }),
    sessionCount: t.exposeInt('sessions', {
      description: 'The transcripts that the gateway has. 0 until they are listed.',
    }),
    doneCount: t.exposeInt('sessionsDone', { description: 'How many of them it has been through.' }),
    privateCount: t.exposeInt('privateSessions', { description: 'Those left out as excluded or hidden.' }),
    failedCount: t.exposeInt('failedSessions', { description: 'Those that could not be read. Each has a warning.' }),
    importedTurnCount: t.exposeInt('imported', { description: 'The turns that were added, or have grown.' }),
    knownTurnCount: t.exposeInt('known', { description: 'The turns that were recorded or imported before.' }),
    warnings: t.exposeStringList('warnings', { description: 'The first hundred faults, each with its session.' }),
    error: t.exposeString('error', { nullable: true, description: 'Why it stopped before the end.' }),
  }),
});

const ImportHistoryPayload = payloadOf<{ progress: HistoryProgress }>('importHistory', (t) => ({
  historyImport: t.field({
    type: HistoryImportRef,
    nullable: true,
    description: 'The import, as it begins.',
    resolve: ({ progress }) => progress,
  }),
}));

builder.queryField('historyImport', (t) =>
  t.field({
    type: HistoryImportRef,
    nullable: true,
    description: 'The latest import of the history since the service started.',
    resolve: (_, __, context) => historyProgress(context),
  }),
);

builder.mutationField('importHistory', (t) =>
  t.field({
    type: ImportHistoryPayload,
    description:
      "Starts to import the gateway's earlier sessions, or joins the import that is under way. Follow it with `historyImport`. Needs the token.",
    resolve: (_, __, context) => mutate(context, async () => ({ progress: importHistory(context) })),
  }),
);
