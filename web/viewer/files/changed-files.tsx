import { type ReactNode, useState } from 'react';
import {
  CallFileDiffDocument,
  CallFilesDocument,
  type ChangedFileFragment,
  ComparedFileDiffDocument,
  ComparedFilesDocument,
  type FileChangeKind,
  type FileShapeFragment as Shape,
  type TextChangeFragment,
} from '../../generated/graphql.ts';
import { nodeOf, request } from '../api.ts';
import { TextChange } from '../compare/changes.tsx';
import { useLoaded } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { FileFold, WithToken } from './file-fold.tsx';

const FIRST_FILES = 20;
const MAX_FILES = 500;

interface Changes {
  fileChangesExact: boolean | null;
  fileChanges: { totalCount: number; edges: { cursor: string; node: ChangedFileFragment }[] };
}

/** Loads the text diff of the change that follows a cursor. */
type LoadDiff = (after: string | undefined, signal: AbortSignal) => Promise<TextChangeFragment | null | undefined>;

function nameOf({ kind, target }: Shape): string {
  if (kind === 'SYMLINK') return `symlink to ${target}`;
  return kind === 'LEFT_OUT' ? 'not recorded' : kind.toLowerCase();
}

const octal = (mode: number | null): string => (mode ?? 0).toString(8).padStart(4, '0');

/** What a diff of the text would not show: a symlink's target, another kind, or another mode. */
function shapeChange({ before, after }: Pick<ChangedFileFragment, 'before' | 'after'>): string | undefined {
  if (!before || !after) {
    const only = before ?? after;
    return only && only.kind !== 'FILE' ? nameOf(only) : undefined;
  }
  if (nameOf(before) !== nameOf(after)) return `${nameOf(before)} → ${nameOf(after)}`;
  return before.mode === after.mode ? undefined : `mode ${octal(before.mode)} → ${octal(after.mode)}`;
}

function FileDiff({ of, after, load }: { of: unknown; after: string | undefined; load: LoadDiff }): ReactNode {
  const { data, error } = useLoaded(['file diff', of, after], async (signal) => ({ diff: await load(after, signal) }));
  if (!data) return <Pending error={error} />;
  if (!data.diff) return <p className="faint">This is not a text file.</p>;
  return data.diff.changed ? (
    <TextChange label="" hunks={data.diff.hunks} mono />
  ) : (
    <p className="faint">Its text is the same.</p>
  );
}

interface ListProps {
  title: string;
  /** Said when the changes are not exact. */
  doubt: string;
  kindNames: Record<FileChangeKind, string>;
  /** All that the changes depend on. They are loaded again when it changes. */
  of: unknown;
  load(first: number, signal: AbortSignal): Promise<Changes | null | undefined>;
  loadDiff: LoadDiff;
}

function ChangeList({ title, doubt, kindNames, of, load, loadDiff }: ListProps): ReactNode {
  const [first, setFirst] = useState(FIRST_FILES);
  const { data } = useLoaded(['changed files', of, first], async (signal) => (await load(first, signal)) ?? null);
  if (!data?.fileChanges.totalCount) return null;
  const { edges, totalCount } = data.fileChanges;
  return (
    <Section
      title={title}
      aside={edges.length < totalCount && <span className="faint">{`${edges.length} of ${totalCount}`}</span>}
    >
      {!data.fileChangesExact && <p className="faint">{doubt}</p>}
      <div className="folds">
        {edges.map(({ node }, at) => {
          const { path, kind, before, after } = node;
          const note = [kindNames[kind], shapeChange(node)].filter(Boolean).join(': ');
          return (
            <FileFold key={path} name={path} note={<span className={kind.toLowerCase()}>{note}</span>}>
              {[before, after].some((side) => side?.kind === 'FILE') && (
                <WithToken>
                  <FileDiff of={of} after={edges[at - 1]?.cursor} load={loadDiff} />
                </WithToken>
              )}
            </FileFold>
          );
        })}
        {edges.length < totalCount && first < MAX_FILES && (
          <TextButton onClick={() => setFirst(MAX_FILES)}>Show more</TextButton>
        )}
      </div>
    </Section>
  );
}

/** The files that one tool call changed. Shows nothing if there are none. */
export function CallFiles({ id, isOpen }: { id: string; isOpen: boolean }): ReactNode {
  return (
    <ChangeList
      key={id}
      title="Changed files"
      kindNames={{ ADDED: 'added', MODIFIED: 'modified', DELETED: 'deleted' }}
      doubt="Something else may have made these changes."
      of={[id, isOpen]}
      load={async (first, signal) => nodeOf(await request(CallFilesDocument, { id, first }, signal), 'ToolCall')}
      loadDiff={async (after, signal) =>
        nodeOf(await request(CallFileDiffDocument, { id, after }, signal), 'ToolCall').fileChanges.nodes[0]?.diff
      }
    />
  );
}

/** How the files differ at the ends of two runs. `summary` is the diff's, which changes whenever they do. */
export function ComparedFiles({ a, b, summary }: { a: string; b: string; summary: string }): ReactNode {
  return (
    <div className="compared-files">
      <ChangeList
        key={`${a} ${b}`}
        title="Files at the end"
        kindNames={{ ADDED: 'only in B', MODIFIED: 'differs', DELETED: 'only in A' }}
        doubt="A snapshot is inexact, so the files may not have been exactly these."
        of={[a, b, summary]}
        load={async (first, signal) => (await request(ComparedFilesDocument, { a, b, first }, signal)).run?.diff}
        loadDiff={async (after, signal) =>
          (await request(ComparedFileDiffDocument, { a, b, after }, signal)).run?.diff?.fileChanges.nodes[0]?.diff
        }
      />
    </div>
  );
}
