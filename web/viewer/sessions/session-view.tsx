import type { ReactNode } from 'react';
import { TurnsDocument } from '../../generated/graphql.ts';
import { readNodes, request } from '../api.ts';
import { compact, count, dollars, titleOf } from '../format.ts';
import { useKeys, useTitle } from '../hooks.ts';
import { useLoaded } from '../queries.ts';
import { go, runLink, SESSIONS_LINK, sessionLink } from '../route.ts';
import { ReviewButton } from '../run/review.tsx';
import { FindingTag, Status } from '../ui/badges.tsx';
import { GraphiqlLink } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { PageHead } from '../ui/page-head.tsx';
import { TokenShares } from '../ui/shares.tsx';
import { FIRST_PART } from '../ui/text.tsx';
import { ContextChart } from './context-chart.tsx';
import { type Listed, stretchAround, turnName } from './outline.ts';
import { isIdle, Turn, turnElementId } from './turn.tsx';
import { useOutline } from './use-outline.ts';
import { usePlace } from './use-place.ts';

const TURNS_AT_ONCE = 25;
const TROUBLED_SHOWN = 30;

interface TurnsProps {
  turns: readonly Listed[];
  linkTo(turnId: string): string;
}

function TroubledTurns({ turns, linkTo }: TurnsProps): ReactNode {
  const troubled = turns.filter((turn) => turn.status === 'FAILED' || (turn.findingKinds.length > 0 && !isIdle(turn)));
  if (troubled.length === 0) return null;
  const note = troubled.length > TROUBLED_SHOWN && `The latest ${TROUBLED_SHOWN} of ${troubled.length}`;
  return (
    <Section title="Turns to look at" aside={<span className="faint">{note}</span>}>
      <ul className="troubled">
        {troubled.slice(-TROUBLED_SHOWN).map((turn) => (
          <li key={turn.id} className="line">
            <a className="clip grow" href={linkTo(turn.id)}>
              {turnName(turn)}
            </a>
            {turn.status === 'FAILED' && <Status status={turn.status} labelled />}
            <FindingTag kinds={turn.findingKinds} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** Only a stretch of the turns is read and drawn, so that a session of any length opens as fast. */
function Conversation(props: TurnsProps & { turnId: string | null; children: ReactNode }): ReactNode {
  const { turns, linkTo, turnId, children } = props;
  const at = turns.findIndex(({ id }) => id === turnId);
  const [from, to] = stretchAround(at, turns.length);
  const listed = new Map(turns.slice(from, to).map((turn) => [turn.id, turn]));
  const shown = [...listed.keys()];
  const { data, error, stale } = useLoaded(
    ['turns', shown],
    (signal) =>
      readNodes(shown, 'DebugRun', TURNS_AT_ONCE, (ids) =>
        request(TurnsDocument, { ids, maxLength: FIRST_PART }, signal),
      ),
    { watch: (runId) => listed.has(runId), pauseMs: 1000, restFactor: 5 },
  );
  const target = turns[at] ?? (from > 0 ? turns.at(-1) : undefined);
  const scroller = usePlace(!stale, target && turnElementId(target.id));
  const more = (turn: Listed | undefined, amount: number, which: string): ReactNode =>
    turn &&
    amount > 0 && (
      <a className="button more-turns" href={linkTo(turn.id)}>
        {count(amount, `${which} turn`)}
      </a>
    );
  return (
    <div className="sheet session" {...scroller}>
      <aside aria-label="Summary">{children}</aside>
      <div className="conversation">
        {!data && <Pending error={error} />}
        {data && more(turns[from - 1], from, 'earlier')}
        <ol aria-label="Turns">
          {data?.map((turn) => {
            const place = listed.get(turn.id);
            return place && <Turn key={turn.id} turn={turn} name={turnName(place)} isCurrent={turn.id === turnId} />;
          })}
        </ol>
        {data && more(turns[to], turns.length - to, 'later')}
      </div>
    </div>
  );
}

export function SessionView({ id, params }: { id: string; params: URLSearchParams }): ReactNode {
  const { session, turns, figures, error } = useOutline(id);
  useTitle(session?.key ?? 'Session');
  useKeys({ Escape: () => go(SESSIONS_LINK) });
  if (!session) return <Pending error={error} />;
  const { key, mode, usage, firstTurn } = session;
  const linkTo = (turnId: string): string => sessionLink(id, turnId);
  const meta = (
    <>
      <span>{count(turns.length, 'turn')}</span>
      <span>{compact(usage.total)} tokens</span>
      {usage.cost ? <span>{dollars(usage.cost)}</span> : null}
      {mode === 'IMPORT' && <span>Imported</span>}
      {firstTurn?.gateway && <span>Gateway {firstTurn.gateway}</span>}
      {firstTurn?.spawnedBy && <a href={runLink(firstTurn.spawnedBy.id)}>Spawned by: {titleOf(firstTurn.spawnedBy)}</a>}
    </>
  );
  return (
    <>
      <PageHead crumb={{ href: SESSIONS_LINK, label: 'Sessions' }} title={key} meta={meta}>
        <GraphiqlLink
          document={TurnsDocument}
          variables={{ ids: turns.slice(-TURNS_AT_ONCE).map((turn) => turn.id) }}
        />
        <ReviewButton filter={{ sessionKey: key, mode }} />
      </PageHead>
      <Conversation turns={turns} linkTo={linkTo} turnId={params.get('turn')}>
        <ContextChart turns={turns} figures={figures} linkTo={linkTo} />
        <Section title="Tokens">
          <TokenShares usage={usage} />
        </Section>
        <TroubledTurns turns={turns} linkTo={linkTo} />
      </Conversation>
    </>
  );
}
