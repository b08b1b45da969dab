import { readBytes, readText } from '../../src/app/workspace-files.ts';
import type { FileEntry, LeftOutReason } from '../../src/model/workspace.ts';
import { builder } from '../builder.ts';
import { connectionOf } from '../connection.ts';
import { enumOf } from '../types/enums.ts';
import { cut, textArgs } from '../types/text.ts';

const FileKindEnum = enumOf<FileEntry['kind']>('FileKind', 'What a name in a snapshot stands for.', {
  file: 'A regular file.',
  folder: 'A folder.',
  symlink: 'A symbolic link. It is never followed.',
  left_out: 'A file or folder that was there, but was not recorded.',
});

export const LeftOutReasonEnum = enumOf<LeftOutReason>('LeftOutReason', 'Why a file or folder was not recorded.', {
  ignored: 'Git ignores it, or it holds installed dependencies.',
  credentials: 'It has the name of a file of credentials, such as `.env`, or holds a private key or a git login.',
  excluded: 'The option `workspace.exclude` names it.',
  too_large: 'It is larger than the option `workspace.maxFileSizeMb`.',
  git_data: "It holds a repository's objects, or the state of its other checkouts.",
  private: "It is the debugger's store, or OpenClaw's state or config.",
  special: 'It is a socket, a pipe or a device.',
  unreadable: 'The gateway may not read it, or its name is not valid UTF-8.',
});

export const WorkspaceFileRef = builder.objectRef<FileEntry>('WorkspaceFile').implement({
  description: 'A file, folder or symlink in a snapshot of a workspace.',
  fields: (t) => ({
    path: t.exposeString('path', { description: "From the workspace's root, with `/` between names." }),
    name: t.exposeString('name', { description: 'The last name of its path.' }),
    kind: t.expose('kind', { type: FileKindEnum, description: 'What it is.' }),
    size: t.field({
      type: 'Long',
      nullable: true,
      description: "A file's length in bytes.",
      resolve: (entry) => (entry.kind === 'file' ? entry.size : null),
    }),
    mode: t.int({
      nullable: true,
      description: 'The permission bits of a file or folder, such as 420 for `0644`.',
      resolve: (entry) => ('mode' in entry ? entry.mode : null),
    }),
    target: t.string({
      nullable: true,
      description: 'Where a symlink points.',
      resolve: (entry) => (entry.kind === 'symlink' ? entry.target : null),
    }),
    leftOutReason: t.field({
      type: LeftOutReasonEnum,
      nullable: true,
      description: 'Why it was not recorded.',
      resolve: (entry) => (entry.kind === 'left_out' ? entry.reason : null),
    }),
    text: t.string({
      nullable: true,
      description: "A file's contents. Null unless they are UTF-8 text. Needs the token.",
      args: textArgs,
      async resolve(entry, args, context) {
        const text = await readText(context, entry);
        return text && cut(text, args);
      },
    }),
    base64: t.string({
      nullable: true,
      description: "A file's exact bytes. Needs the token.",
      resolve: async (entry, _, context) => (await readBytes(context, entry))?.toString('base64'),
    }),
  }),
});

export const WorkspaceFileConnection = connectionOf(WorkspaceFileRef, 'files');
