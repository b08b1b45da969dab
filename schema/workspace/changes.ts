import { diffOfChange, fileChangesOf } from '../../src/app/workspace-files.ts';
import type { FileChange } from '../../src/model/workspace.ts';
import { builder } from '../builder.ts';
import { connectionOf, pageArgs } from '../connection.ts';
import { listPage } from '../paging.ts';
import { ToolCallRef } from '../refs.ts';
import { TextDiffRef } from '../types/changes.ts';
import { RunDiffRef } from '../types/diff.ts';
import { enumOf } from '../types/enums.ts';
import { WorkspaceFileRef } from './file.ts';

const FileChangeKindEnum = enumOf<FileChange['kind']>('FileChangeKind', 'What happened to a file.', {
  added: 'It is new.',
  modified: 'Its contents, its mode or its kind changed.',
  deleted: 'It is gone.',
});

const FileChangeRef = builder.objectRef<FileChange>('FileChange').implement({
  description:
    "A file, symlink or empty folder that differs between two snapshots. A repository's own state is one change, to its `.git`.",
  fields: (t) => {
    const side = (key: 'before' | 'after', description: string) =>
      t.field({
        type: WorkspaceFileRef,
        nullable: true,
        description,
        resolve: (change) => change[key] && { ...change[key], path: change.path },
      });
    return {
      path: t.exposeString('path', { description: "From the workspace's root." }),
      kind: t.expose('kind', { type: FileChangeKindEnum, description: 'What happened to it.' }),
      before: side('before', 'As it was before the call, or in run A.'),
      after: side('after', 'As it was after the call, or in run B.'),
      diff: t.field({
        type: TextDiffRef,
        nullable: true,
        description: 'The change in its text. Null unless it is a text file. Needs the token.',
        extensions: { cost: 20 },
        resolve: (change, _, context) => diffOfChange(context, change),
      }),
    };
  },
});

const FileChangeConnection = connectionOf(FileChangeRef, 'changed files');

builder.objectFields(ToolCallRef, (t) => ({
  fileChanges: t.field({
    type: FileChangeConnection,
    description: 'The recorded files that it changed, by a command too. Empty where the files were not recorded.',
    args: pageArgs,
    resolve: async (call, args, context) => listPage(args, (await fileChangesOf(context, call))?.changes ?? []),
  }),
  fileChangesExact: t.boolean({
    nullable: true,
    description:
      'False if something else may have made its `fileChanges`, such as a command that ran with it. Null where the files were not recorded.',
    resolve: async (call, _, context) => (await fileChangesOf(context, call))?.exact,
  }),
}));

builder.objectFields(RunDiffRef, (t) => ({
  fileChanges: t.field({
    type: FileChangeConnection,
    description: 'How the files at the end of run B differ from those at the end of run A.',
    args: pageArgs,
    resolve: ({ files }, args) => listPage(args, files?.changes ?? []),
  }),
  fileChangesExact: t.boolean({
    nullable: true,
    description: 'Whether both snapshots are exact. Null unless both runs have one, and the files were compared.',
    resolve: ({ files }) => files && files.before.inexact === undefined && files.after.inexact === undefined,
  }),
}));
