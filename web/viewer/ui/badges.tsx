import { CircleCheck, CircleDashed, CircleStop, CircleX, LoaderCircle, Server, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { BasisFacts } from '../../../src/client/wording.ts';
import type { FindingKind, RunStatus } from '../../generated/graphql.ts';
import { words } from '../format.ts';

const STATUS_ICONS = {
  COMPLETED: CircleCheck,
  FAILED: CircleX,
  RUNNING: LoaderCircle,
  ABORTED: CircleStop,
  INTERRUPTED: CircleDashed,
};

export const FINDING_NAMES: Record<FindingKind, string> = {
  FALSE_SUCCESS: 'False success',
  CLAIMED_WITHOUT_CALL: 'Claimed without a call',
  PROMISED_WITHOUT_CALL: 'Promised without a call',
  REPEATED_ERROR: 'Repeated error',
  MODEL_FALLBACK: 'Model fallback',
  INSTRUCTIONS_CUT: 'Instructions cut',
  INSTRUCTIONS_REWRITTEN: 'Instructions rewritten',
  IDLE_HEARTBEAT: 'Idle heartbeat',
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

/** In a fleet, where a run was recorded. */
export function GatewayTag({ gateway }: { gateway: string | null }): ReactNode {
  return (
    gateway && (
      <span className="tag" title="Its gateway">
        <Server /> {gateway}
      </span>
    )
  );
}

export function BasisTags({ bases }: { bases: readonly BasisFacts[] }): ReactNode {
  return bases.map(({ label, tone, description }) => (
    <span key={label} className={`tag ${tone}`} title={description}>
      {label}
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
