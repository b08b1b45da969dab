import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MomentFragment as Moment } from '../../generated/graphql.ts';
import { momentName } from '../run/steps.ts';
import { TextButton } from '../ui/controls.tsx';
import { discardDraft, useChanges } from './kept-drafts.ts';

/** Leads back to a fork form that the user left with changes in it. */
export function DraftBar({
  runId,
  forkPoint,
  onOpen,
}: {
  runId: string;
  forkPoint: Moment;
  onOpen(): void;
}): ReactNode {
  return (
    useChanges(runId) && (
      <div className="draft-bar line">
        <GitFork className="step-icon model" />
        <span className="clip grow">
          A fork is drafted. <span className="soft">{momentName(forkPoint)}</span>
        </span>
        <TextButton onClick={onOpen}>Back to the draft</TextButton>
        <TextButton onClick={() => discardDraft(runId)}>Discard</TextButton>
      </div>
    )
  );
}
