import { type ReactNode, useState } from 'react';
import {
  type FolderEntryFragment,
  SnapshotFileDocument,
  SnapshotFolderDocument,
  SnapshotStateDocument,
} from '../../generated/graphql.ts';
import { nodeOf, readPages, request } from '../api.ts';
import { compact, words } from '../format.ts';
import { useLoaded, useNode } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Callout, Pending, Section } from '../ui/feedback.tsx';
import { FIRST_PART, Text } from '../ui/text.tsx';
import { FileFold, WithToken } from './file-fold.tsx';

const NO_FILES = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

function FileText({ id, path, size }: { id: string; path: string; size: number }): ReactNode {
  const [maxLength, setMaxLength] = useState<number | null>(FIRST_PART);
  const { data, error } = useNode(SnapshotFileDocument, { id, path, maxLength }, 'Checkpoint');
  if (!data) return <Pending error={error} />;
  const text = data.workspace?.file?.text;
  if (typeof text !== 'string') return <p className="faint">This is not a text file.</p>;
  // The size is in bytes, so it passes the length of a whole text that is not ASCII.
  const isCut = maxLength !== null && text.length >= maxLength - 1;
  return <Text text={text} size={isCut ? size : undefined} onMore={() => setMaxLength(null)} />;
}

function Entry({ id, entry }: { id: string; entry: FolderEntryFragment }): ReactNode {
  const { path, name, kind, size, target, leftOutReason } = entry;
  if (leftOutReason) return <FileFold name={name} note={`left out: ${words(leftOutReason).toLowerCase()}`} />;
  if (kind === 'SYMLINK') return <FileFold name={`${name} → ${target}`} note="symlink" />;
  if (kind === 'FOLDER') {
    return (
      <FileFold name={`${name}/`}>
        <Folder id={id} under={path} />
      </FileFold>
    );
  }
  return (
    <FileFold name={name} note={`${compact(size ?? 0)} B`}>
      <WithToken>
        <FileText id={id} path={path} size={size ?? 0} />
      </WithToken>
    </FileFold>
  );
}

function Folder({ id, under }: { id: string; under: string }): ReactNode {
  const [limit, setLimit] = useState(1);
  const { data, error } = useLoaded(['folder', id, under, limit], (signal) =>
    readPages(
      async (after) => nodeOf(await request(SnapshotFolderDocument, { id, under, after }, signal), 'Checkpoint'),
      ({ workspace }) => workspace?.files ?? NO_FILES,
      { limit },
    ),
  );
  if (!data) return <Pending error={error} />;
  if (data.nodes.length === 0) return <p className="faint">The folder is empty.</p>;
  return (
    <div className="folds">
      {data.nodes.map((entry) => (
        <Entry key={entry.name} id={id} entry={entry} />
      ))}
      {data.hasMore && <TextButton onClick={() => setLimit(limit + 1)}>Show more</TextButton>}
    </div>
  );
}

/** The workspace at a checkpoint, to browse. `when` names that moment. Shows nothing for a run that had no workspace. */
export function WorkspaceFiles({ id, when }: { id: string; when: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const { data } = useNode(SnapshotStateDocument, { id }, 'Checkpoint');
  if (!data?.workspace) {
    return (
      data?.run.noWorkspaceReason && (
        <Section title="Workspace">
          <p className="faint">The files were not recorded. {data.run.noWorkspaceReason}</p>
        </Section>
      )
    );
  }
  const { inexactReason } = data.workspace;
  const toggle = <TextButton onClick={() => setOpen(!open)}>{open ? 'Hide files' : 'Browse files'}</TextButton>;
  return (
    <Section title={`Workspace ${when.charAt(0).toLowerCase()}${when.slice(1)}`} aside={toggle}>
      {inexactReason && <Callout tone="warn">The files may not have been exactly these. {inexactReason}</Callout>}
      {open && <Folder id={id} under="." />}
    </Section>
  );
}
