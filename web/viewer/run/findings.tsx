import { TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { forkWarnings } from '../../../src/client/wording.ts';
import {
  type FindingFactsFragment,
  FindingsDocument,
  type FindingsQuery,
  type RunFactsFragment,
  type RunRowFragment,
} from '../../generated/graphql.ts';
import { count, keyed } from '../format.ts';
import { useRequest } from '../queries.ts';
import { FINDING_NAMES } from '../ui/badges.tsx';
import { TextButton } from '../ui/controls.tsx';

type Finding = NonNullable<FindingsQuery['run']>['findings'][number];

const SHOWN_AT_FIRST = 2;
const NONE: Finding[] = [];

/** A finding puts names and commands between backticks. They stay text. */
export const withCode = (sentence: string): ReactNode =>
  keyed(sentence.split(/`([^`]+)`/)).map(([at, piece]) => (at % 2 === 1 ? <code key={at}>{piece}</code> : piece));

export function useFindings({ id, status }: RunFactsFragment): Finding[] {
  const { data } = useRequest(
    FindingsDocument,
    { id },
    {
      version: status,
      watch: (runId) => runId === id,
      pauseMs: 2000,
      restFactor: 5,
    },
  );
  return data?.run?.findings ?? NONE;
}

export function Findings({
  findings,
  onShow,
}: {
  findings: FindingFactsFragment[];
  onShow(checkpointId: string): void;
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (findings.length === 0) return null;
  const hidden = showsAll ? 0 : findings.length - SHOWN_AT_FIRST;
  return (
    <section className="findings" aria-label="Findings">
      {keyed(hidden > 0 ? findings.slice(0, SHOWN_AT_FIRST) : findings).map(
        ([key, { kind, message, advice, checkpoint }]) => (
          <div key={key} className="finding">
            <TriangleAlert />
            <p className="grow">
              <b>{FINDING_NAMES[kind]}.</b> {withCode(message)} <span className="soft">{withCode(advice)}</span>
            </p>
            {checkpoint && <TextButton onClick={() => onShow(checkpoint.id)}>Show the step</TextButton>}
          </div>
        ),
      )}
      {hidden > 0 && <TextButton onClick={() => setShowsAll(true)}>{count(hidden, 'more finding')}</TextButton>}
    </section>
  );
}

export function ForkCaveats({ fork, name }: Pick<RunRowFragment, 'fork'> & { name?: string }): ReactNode {
  if (!fork) return null;
  return [fork.waitingFor, ...forkWarnings(fork)].map(
    (caveat) =>
      caveat && (
        <p key={caveat} className="banner warn">
          <TriangleAlert /> {name && `${name}: `}
          {caveat}
        </p>
      ),
  );
}
