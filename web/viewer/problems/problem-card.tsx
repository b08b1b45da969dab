import { Bot, Check, EyeOff, RotateCcw, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { spendInWords } from '../../../src/client/amounts.ts';
import { agentName, HARM_NAMES, TREND_NAMES } from '../../../src/client/wording.ts';
import {
  DismissProblemDocument,
  type Harm,
  type ProblemRowFragment,
  ReopenProblemDocument,
  ResolveProblemDocument,
} from '../../generated/graphql.ts';
import { request, throwUserErrors } from '../api.ts';
import { FixButton, WhyButton } from '../experiments/why-button.tsx';
import { ago, count, dateTime, keyed, titleOf } from '../format.ts';
import { useNow } from '../hooks.ts';
import { noteChange } from '../queries.ts';
import { runLink, runsLink } from '../route.ts';
import { withCode } from '../run/findings.tsx';
import { Facts } from '../ui/feedback.tsx';
import { ActionButton } from '../ui/form.tsx';

interface Props {
  problem: ProblemRowFragment;
}

const HARMS: Record<Harm, [tone: string, hint: string]> = {
  MISLEADS: ['failed', 'The user is told something that is not so'],
  FAILS: ['failed', 'The turn does not do its job'],
  DEGRADES: ['warn', 'The agent works less well'],
  WASTES: ['', 'Tokens are spent for nothing'],
};

function When({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={dateTime(time)}>
      {ago(time, useNow(60_000))}
    </time>
  );
}

function Trend({ problem: { trend } }: Props): ReactNode {
  const most = Math.max(1, ...trend.runsByDay);
  const label = `Runs on each of the last ${trend.runsByDay.length} days: ${trend.runsByDay.join(', ')}`;
  return (
    <div className={`trend ${trend.direction.toLowerCase()}`}>
      <span className="sparks" role="img" aria-label={label} title={label}>
        {keyed(trend.runsByDay).map(([day, runs]) => (
          <i key={day} className={runs > 0 ? undefined : 'none'} style={{ height: `${(100 * runs) / most}%` }} />
        ))}
      </span>
      {TREND_NAMES[trend.direction]}
    </div>
  );
}

function Figures({ problem }: Props): ReactNode {
  const { id, harm, runCount, spend, firstSeenAt, lastSeenAt, agents, markedBy, state, fixedAt, returnedAt } = problem;
  const names = agents.nodes.map(agentName).filter(Boolean);
  const unnamed = agents.totalCount - agents.nodes.length;
  return (
    <div className="meta">
      <span className={`tag ${HARMS[harm][0]}`} title={HARMS[harm][1]}>
        {HARM_NAMES[harm]}
      </span>
      {fixedAt && (
        <span className={`tag ${state === 'FIXED' ? 'real' : 'failed'}`} title={`Fixed on ${dateTime(fixedAt)}`}>
          {state === 'FIXED' ? <Check /> : <RotateCcw />}
          {state === 'FIXED' ? 'Fixed ' : 'Came back after a fix, '}
          <When time={returnedAt ?? fixedAt} />
        </span>
      )}
      <a href={runsLink({ problem: id })}>{count(runCount, 'run')}</a>
      {spend.tokens > 0 && <span>{`${spendInWords(spend)} ${harm === 'WASTES' ? 'wasted' : 'spent'}`}</span>}
      <span>
        Began <When time={firstSeenAt} />
      </span>
      {runCount > 1 && (
        <span>
          Last <When time={lastSeenAt} />
        </span>
      )}
      {names.length > 0 && <span>{`${names.join(', ')}${unnamed > 0 ? ` and ${unnamed} more` : ''}`}</span>}
      {markedBy && (
        <span className="line">
          <Bot /> Marked by the model {markedBy}
        </span>
      )}
    </div>
  );
}

function Changes({ changes }: { changes: NonNullable<ProblemRowFragment['changesBefore']> }): ReactNode {
  if (changes.length === 0) return <span className="faint">Nothing that is recorded</span>;
  return (
    <ul>
      {changes.map(({ part, name, summary, run }) => (
        <li key={`${part} ${name}`}>
          {summary}{' '}
          <a href={runLink(run.id)}>
            <When time={run.startedAt} />
          </a>
        </li>
      ))}
    </ul>
  );
}

function NextStep({ problem: { action, checkpoint } }: Props): ReactNode {
  if (action.kind === 'SHOW') {
    return (
      <a className="button" href={runLink(action.run.id, checkpoint?.id)}>
        Show the run
      </a>
    );
  }
  if (action.run.gateway === null) {
    const Button = action.kind === 'FIX' ? FixButton : WhyButton;
    const label = action.kind === 'FIX' ? 'Find a fix' : 'Find the cause';
    return (
      <Button
        run={action.run}
        expect={action.expect as unknown[]}
        agentId={action.agentId ?? undefined}
        label={label}
        className="button primary"
      />
    );
  }
  return (
    <p className="command">
      <span className="soft">On the gateway {action.run.gateway}, run</span>
      <code>{action.command}</code>
    </p>
  );
}

function Closing({ problem: { id, state } }: Props): ReactNode {
  const button = (document: typeof DismissProblemDocument, hint: string, content: ReactNode): ReactNode => (
    <ActionButton
      className="button quiet"
      title={hint}
      onClick={async () => {
        throwUserErrors((await request(document, { input: { problemId: id } })).changed);
        noteChange();
      }}
    >
      {content}
    </ActionButton>
  );
  if (state === 'FIXED' || state === 'DISMISSED') {
    return button(
      ReopenProblemDocument,
      'Puts it back among the open problems',
      <>
        <Undo2 /> Reopen
      </>,
    );
  }
  return (
    <span className="line">
      {button(
        ResolveProblemDocument,
        'Closes it until a later run has it',
        <>
          <Check /> Mark as fixed
        </>,
      )}
      {button(
        DismissProblemDocument,
        'Closes it until you reopen it',
        <>
          <EyeOff /> Dismiss
        </>,
      )}
    </span>
  );
}

export function ProblemCard({ problem }: Props): ReactNode {
  const { title, message, advice, changesBefore, runs, action, checkpoint } = problem;
  const examples = runs.nodes.map((run) => (
    <a key={run.id} className="clip" href={runLink(run.id, run.id === action.run.id ? checkpoint?.id : undefined)}>
      {titleOf(run)}
    </a>
  ));
  return (
    <li className="problem">
      <header>
        <div className="grow">
          <h2>{withCode(title)}</h2>
          <Figures problem={problem} />
        </div>
        <Trend problem={problem} />
      </header>
      <Facts
        rows={{
          'What happened': message && withCode(message),
          'Changed before': changesBefore && <Changes changes={changesBefore} />,
          Examples: <div className="examples">{examples}</div>,
          Advice: action.kind === 'SHOW' && advice && withCode(advice),
        }}
      />
      <footer className="line wrap">
        <NextStep problem={problem} />
        <Closing problem={problem} />
      </footer>
    </li>
  );
}
