import { CircleCheck, CircleDashed, CircleStop, CircleX, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Basis } from '../../../src/client/basis.ts';
import type { FindingKind, RunStatus } from '../../generated/graphql.ts';
import { words } from '../format.ts';

const STATUS_ICONS = {
  COMPLETED: CircleCheck,
  FAILED: CircleX,
  RUNNING: LoaderCircle,
  ABORTED: CircleStop,
  INTERRUPTED: CircleDashed,
};

const BASIS_HINTS: Record<Basis, string> = {
  live: 'The model was really called',
  'really run': 'The tool really ran',
  isolated: 'It ran in a private copy of the workspace',
  inherited: "It lies before the cut, and is the source's",
  replayed: 'Answered from the recording',
  reused: 'Answered from the recording',
  stale: 'Answered from the recording, though the tool may have answered otherwise here',
  missed: 'The recording has no result for this call',
  mocked: 'Answered with a given result',
  forbidden: 'It did not run, and the model got an error',
  edited: 'Changed by hand',
};

export const FINDING_NAMES: Record<FindingKind, string> = {
  LOOP: 'Loop',
  FAILURE_PASSED_OVER: 'Failure passed over',
  CALL_AS_TEXT: 'Call written as text',
  SENT_TWICE: 'Sent twice',
  CACHE_REWRITTEN: 'Cache rewritten',
  CONTEXT_LOST: 'Context lost',
  NO_WHOLE_ANSWER: 'No whole answer',
  BROKEN_BY_CHANGE: 'Broken by a change',
};

export function Status({ status, labelled }: { status: RunStatus; labelled?: boolean }): ReactNode {
  const Icon = STATUS_ICONS[status];
  return (
    <span className={`status ${status.toLowerCase()}`} title={words(status)}>
      <Icon />
      <span className={labelled ? undefined : 'unseen'}>{words(status)}</span>
    </span>
  );
}

export function BasisTags({ bases }: { bases: readonly Basis[] }): ReactNode {
  return bases.map((basis) => (
    <span key={basis} className={`tag ${basis.replace(' ', '-')}`} title={BASIS_HINTS[basis]}>
      {basis}
    </span>
  ));
}

/** Names the first kind, and counts the others. */
export function FindingTag({ kinds }: { kinds: readonly FindingKind[] }): ReactNode {
  const names = kinds.map((kind) => FINDING_NAMES[kind]);
  return (
    names[0] && (
      <span className="tag warn" title={names.join(', ')}>
        <TriangleAlert />
        <span className="label">
          {names[0].toLowerCase()}
          {names.length > 1 && ` +${names.length - 1}`}
        </span>
      </span>
    )
  );
}
