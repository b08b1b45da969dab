import { CircleCheck, CircleDashed, CircleStop, CircleX, LoaderCircle } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Origin, RunStatus } from '../../generated/graphql.ts';
import { words } from '../format.ts';

const STATUS_ICONS = {
  COMPLETED: CircleCheck,
  FAILED: CircleX,
  RUNNING: LoaderCircle,
  ABORTED: CircleStop,
  INTERRUPTED: CircleDashed,
};

const ORIGIN_HINTS: Record<Origin, string> = {
  LIVE: 'It really happened',
  INHERITED: "It lies before the cut, and is the source's",
  REPLAYED: 'Answered from the recording',
  MOCKED: 'Answered with a given result',
  FORBIDDEN: 'It did not run, and the model got an error',
  EDITED: 'Changed at the cut',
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

export function OriginTag({ origin }: { origin: Origin }): ReactNode {
  return (
    <span className={`tag ${origin.toLowerCase()}`} title={ORIGIN_HINTS[origin]}>
      {origin.toLowerCase()}
    </span>
  );
}
