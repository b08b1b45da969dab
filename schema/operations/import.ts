import { importFile } from '../../src/app/transfer.ts';
import type { ImportResult } from '../../src/client/imports.ts';
import { builder } from '../builder.ts';
import { RunRef } from '../refs.ts';
import { mutate, payloadOf } from './mutation.ts';

const ImportRunsInput = builder.inputType('ImportRunsInput', {
  description: 'A file to import. Send a large or compressed one to `POST /import`.',
  fields: (t) => ({
    content: t.string({ required: true, description: 'A transcript, a trajectory or an export, as text.' }),
    agentId: t.string({
      description: 'For an export with files: the local agent in whose workspace its forks are to be isolated.',
    }),
  }),
});

const ImportWarning = builder.objectRef<ImportResult['warnings'][number]>('ImportWarning').implement({
  description: 'Something in the file that was skipped or is in doubt.',
  fields: (t) => ({
    line: t.exposeInt('line', { nullable: true, description: 'The line, from 1.' }),
    message: t.exposeString('message', { description: 'What is wrong there.' }),
  }),
});

const ImportRunsPayload = payloadOf<ImportResult>('importRuns', (t) => ({
  runs: t.field({
    type: [RunRef],
    description: 'The runs that the file holds, whether new, imported before or recorded.',
    extensions: { unpaged: true },
    resolve: ({ runIds = [] }, _, { loaders }) => runIds.map((runId) => loaders.runOf({ runId })),
  }),
  importedCount: t.int({
    description: 'How many of them were added, or have grown.',
    resolve: ({ imported }) => imported ?? 0,
  }),
  warnings: t.field({
    type: [ImportWarning],
    description: 'What was skipped.',
    resolve: ({ warnings }) => warnings ?? [],
  }),
}));

builder.mutationField('importRuns', (t) =>
  t.field({
    type: ImportRunsPayload,
    description: 'Turns a file into runs. Importing it again adds only what is new.',
    args: { input: t.arg({ type: ImportRunsInput, required: true, description: 'The file.' }) },
    resolve: (_, { input }, context) =>
      mutate(
        context,
        () => importFile(context, [Buffer.from(input.content)], input.agentId ?? undefined),
        (field) => (field === 'agentId' ? [field] : ['content']),
      ),
  }),
);
