import './experiments.css';
import { ChevronRight, CircleStop, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import {
  CancelExperimentDocument,
  DeleteExperimentDocument,
  ExperimentProgressDocument,
  ReadExperimentDocument,
  ResumeExperimentDocument,
} from '../../generated/graphql.ts';
import { client, messageOf, request, throwUserErrors } from '../api.ts';
import { count, duration, titleOf, words } from '../format.ts';
import { useTitle } from '../hooks.ts';
import { go, runLink, runsLink } from '../route.ts';
import { session } from '../session.ts';
import { useStore } from '../store.ts';
import { GraphiqlLink } from '../ui/controls.tsx';
import { Callout, Pending, Section } from '../ui/feedback.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { type BudgetDraft, BudgetFields, budgetOf } from './budget-fields.tsx';
import { expectedOf, kindName, type Report, spendOf } from './format.ts';
import { BlameResult, ComparisonResult } from './results.tsx';

/** Follows an experiment until it ends. A new `resumes` follows it again. */
function useExperiment(id: string, resumes: number): { report?: Report; error?: string } {
  const [state, setState] = useState<{ report?: Report; error?: string }>({});
  useEffect(() => {
    const left = new AbortController();
    const follow = async (): Promise<void> => {
      for await (const { experimentUpdated } of client.subscribe(
        ExperimentProgressDocument,
        { id },
        { signal: left.signal },
      )) {
        setState({ report: experimentUpdated });
        if (experimentUpdated.status !== 'RUNNING') return;
      }
    };
    follow().catch((error: unknown) => left.signal.aborted || setState({ error: messageOf(error) }));
    return () => left.abort();
  }, [id, resumes]);
  return state;
}

const cancel = async (id: string): Promise<void> =>
  throwUserErrors((await request(CancelExperimentDocument, { id })).cancelExperiment);

async function remove({ id, run }: Report): Promise<void> {
  if (!confirm('Delete this experiment and its trials?')) return;
  throwUserErrors((await request(DeleteExperimentDocument, { id })).deleteExperiment);
  go(run ? runLink(run.id) : runsLink());
}

function Header({ report }: { report: Report }): ReactNode {
  const { authorized } = useStore(session);
  const { id, kind, status, run, trialCount, plannedTrials, budget, spentUsage, elapsedMs } = report;
  const isRunning = status === 'RUNNING';
  return (
    <header className="page-head">
      <div className="page-title">
        <div className="line">
          <a className="crumb clip" href={run ? runLink(run.id) : runsLink()}>
            {run ? titleOf(run) : 'Runs'}
          </a>
          <ChevronRight className="faint" />
          <h1 className="clip">{kindName(kind)}</h1>
        </div>
        <div className="meta">
          <span role="status">{words(status)}</span>
          {isRunning && <progress aria-label="Trials" value={trialCount} max={plannedTrials ?? budget.maxTrials} />}
          <span>{count(trialCount, 'trial')}</span>
          <span>{spendOf(spentUsage)}</span>
          <span>{duration(elapsedMs)}</span>
        </div>
      </div>
      <div className="line">
        <GraphiqlLink document={ReadExperimentDocument} variables={{ id }} />
        {authorized && isRunning && (
          <button type="button" className="button" onClick={() => cancel(id).catch(notifyFailure)}>
            <CircleStop /> Cancel
          </button>
        )}
        {authorized && !isRunning && (
          <button
            type="button"
            className="button quiet"
            aria-label="Delete"
            onClick={() => remove(report).catch(notifyFailure)}
          >
            <Trash2 />
          </button>
        )}
      </div>
    </header>
  );
}

function Resume({ report, onResumed }: { report: Report; onResumed(): void }): ReactNode {
  const [draft, setDraft] = useState<BudgetDraft>({});
  const resume = async (): Promise<void> => {
    throwUserErrors(
      (await request(ResumeExperimentDocument, { id: report.id, budget: budgetOf(draft) })).resumeExperiment,
    );
    onResumed();
  };
  return (
    <Section title="Go on, and spend in all at most">
      <div className="line resume">
        <BudgetFields draft={draft} standing={report.budget} onChange={setDraft} />
        <button type="button" className="button primary" onClick={() => resume().catch(notifyFailure)}>
          <Play /> Resume
        </button>
      </div>
    </Section>
  );
}

export function ExperimentView({ id }: { id: string }): ReactNode {
  const { authorized } = useStore(session);
  const [resumes, setResumes] = useState(0);
  const { report, error } = useExperiment(id, resumes);
  useTitle(report ? kindName(report.kind) : 'Experiment');
  if (!report) return <Pending error={error} />;
  const { kind, blame, expectations, stopReason, voids } = report;
  return (
    <>
      <Header report={report} />
      <div className="experiment">
        <p>
          <span className="soft">Expected:</span> {expectedOf(expectations)}
        </p>
        {blame && <BlameResult report={report} blame={blame} />}
        {kind === 'COMPARISON' && <ComparisonResult report={report} />}
        {voids.map((group) => (
          <Callout key={group.cause} tone="warn">
            <b>
              {count(group.count, 'void trial')}: {words(group.cause).toLowerCase()}.
            </b>{' '}
            {group.reason}
          </Callout>
        ))}
        {stopReason && <Callout tone="warn">{stopReason}</Callout>}
        {stopReason && authorized && <Resume report={report} onResumed={() => setResumes(resumes + 1)} />}
      </div>
    </>
  );
}
