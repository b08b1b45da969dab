import {
  type CheckpointFiles,
  findEntry,
  listEntries,
  listLeftOut,
  snapshotAt,
} from '../../src/app/workspace-files.ts';
import { builder } from '../builder.ts';
import { pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { CheckpointRef, RunRef } from '../refs.ts';
import { WorkspaceFileConnection, WorkspaceFileRef } from './file.ts';

/** A listing reads every folder of the snapshot. */
const LISTING_COST = 200;

const pathArgs = builder.args((t) => ({
  path: t.string({ required: true, description: 'Relative to the workspace, or an absolute path within it.' }),
}));

const SnapshotRef = builder.objectRef<CheckpointFiles>('WorkspaceSnapshot').implement({
  description: "The files of the agent's workspace at one checkpoint.",
  fields: (t) => ({
    exact: t.boolean({
      description: 'Whether the files are known to have been exactly these.',
      resolve: ({ inexact }) => inexact === undefined,
    }),
    inexactReason: t.string({
      nullable: true,
      description: 'Why it is not `exact`.',
      resolve: ({ inexact }) => inexact,
    }),
    file: t.field({
      type: WorkspaceFileRef,
      nullable: true,
      description: 'The recorded file or symlink at a path.',
      args: pathArgs,
      async resolve(files, { path }, context) {
        const entry = await findEntry(context, files, path);
        return entry?.kind === 'file' || entry?.kind === 'symlink' ? entry : null;
      },
    }),
    entry: t.field({
      type: WorkspaceFileRef,
      nullable: true,
      description: 'Whatever is at a path, a folder too. For a path within something that was left out, that is given.',
      args: pathArgs,
      resolve: (files, { path }, context) => findEntry(context, files, path),
    }),
    files: t.field({
      type: WorkspaceFileConnection,
      description: 'What a folder holds, by name, and each folder before its contents.',
      args: {
        ...pageArgs,
        under: t.arg.string({ description: 'The folder. The default is the root. To see into a `.git`, name it.' }),
        recursive: t.arg.boolean({ defaultValue: true, description: 'Goes into the folders within it.' }),
      },
      extensions: { cost: LISTING_COST },
      async resolve(files, args, context) {
        const scope = { under: args.under ?? '.', recursive: args.recursive !== false };
        return listPage(args, await listEntries(context, files, scope));
      },
    }),
    leftOut: t.field({
      type: WorkspaceFileConnection,
      description: 'What was there, but was not recorded.',
      args: pageArgs,
      extensions: { cost: LISTING_COST },
      resolve: async (files, args, context) => listPage(args, await listLeftOut(context, files)),
    }),
  }),
});

builder.objectField(CheckpointRef, 'workspace', (t) =>
  t.field({
    type: SnapshotRef,
    nullable: true,
    description: 'The files as they stood here. Null where they were not recorded, or did not come with an import.',
    async resolve(checkpoint, _, context) {
      const snapshot = await snapshotAt(context, checkpoint);
      return snapshot && { ...snapshot, workspaceDir: (await context.loaders.runOf(checkpoint)).workspaceDir };
    },
  }),
);

builder.objectField(RunRef, 'noWorkspaceReason', (t) =>
  t.string({
    nullable: true,
    description: 'Why some or all of its checkpoints have no snapshot of the workspace.',
    resolve: (run) => run.noWorkspace,
  }),
);
