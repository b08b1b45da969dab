import './experiments.css';
import { ChevronRight, CircleStop, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { withExperimentPrefix } from '../../../src/client/short-id.ts';
import {
  CancelExperimentDocument,
  DeleteExperimentDocument,
  ExperimentIdsDocument,
  ExperimentProgressDocument,
  ReadExperimentDocument,
  ResumeExperimentDocument,
} from '../../generated/graphql.ts';
import { client, request, throwUserErrors } from '../api.ts';
import { count, duration, titleOf, words } from '../format.ts';
import { useNow, useTitle } from '../hooks.ts';
import { type Loaded, noteChange, setLoaded, useLoaded } from '../queries.ts';
import { EXPERIMENTS_LINK, go, runLink } from '../route.ts';
import { session } from '../session.ts';
import { useStore } from '../store.ts';
import { GraphiqlLink, TextButton } from '../ui/controls.tsx';
import { Callout, Pending } from '../ui/feedback.tsx';
import { Form } from '../ui/form.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { FixResult } from './fix-result.tsx';
import { expectedOf, kindName, type Report, spendOf } from './format.ts';
import { BlameResult, CheckResult, ComparisonResult } from './results.tsx';
import { SaveCaseButton } from './save-case-button.tsx';
import { NO_TERMS, TermFields, termsOf } from './term-fields.tsx';
import { TrialList } from './trial-list.tsx';

/** The id of the one experiment whose id starts so, as the short one that `ocdt` prints does. */
async function wholeIdOf(typed: string, signal: AbortSignal): Promise<string> {
  const { nodes } = (await request(ExperimentIdsDocument, { prefix: withExperimentPrefix(typed) }, signal)).experiments;
  if (nodes.length > 1) throw new Error(`The ids of several experiments start with "${typed}". Give more of the id.`);
  return nodes[0]?.id ?? typed;
}

/** The service tells the time only at a trial or a model call, so the clock goes on from there. */
function useElapsedMs({ status, elapsedMs }: Report): number {
  const now = useNow(status === 'RUNNING' ? 1000 : undefined);
  const [told, setTold] = useState({ status, elapsedMs, at: now });
  if (told.elapsedMs !== elapsedMs || told.status !== status) setTold({ status, elapsedMs, at: Date.now() });
  return elapsedMs + (status === 'RUNNING' ? Math.max(0, now - told.at) : 0);
}

/** The subscription ends with the experiment, so only polling shows that it was resumed or deleted elsewhere. */
function useExperiment(id: string): Loaded<Report> {
  const load = async (signal: AbortSignal): Promise<Report> => {
    const { experiment } = await request(ReadExperimentDocument, { id }, signal);
    if (!experiment) throw new Error(`There is no experiment "${id}". It may have been deleted.`);
    return experiment;
  };
  const loaded = useLoaded(['experiment', id], load, { pollMs: 3000 });
  const isRunning = loaded.data?.status === 'RUNNING';
  // The patch comes only with the token.
  const { authorized } = useStore(session);
  useEffect(() => {
    if (authorized) noteChange();
  }, [authorized]);
  useEffect(() => {
    if (!isRunning) return;
    const left = new AbortController();
    const follow = async (): Promise<void> => {
      const events = client.subscribe(ExperimentProgressDocument, { id }, { signal: left.signal });
      for await (const { experimentUpdated } of events) setLoaded(['experiment', id], experimentUpdated);
    };
    // Polling goes on, and shows the error if it lasts.
    follow().catch(() => {});
    return () => left.abort();
  }, [id, isRunning]);
  return loaded;
}

const cancel = async (id: string): Promise<void> =>
  throwUserErrors((await request(CancelExperimentDocument, { id })).cancelExperiment);

async function remove({ id, run }: Report): Promise<void> {
  if (!confirm('Delete this experiment and its trials?')) return;
  throwUserErrors((await request(DeleteExperimentDocument, { id })).deleteExperiment);
  go(run ? runLink(run.id) : EXPERIMENTS_LINK);
}

function Header({ report }: { report: Report }): ReactNode {
  const { authorized } = useStore(session);
  const { id, kind, status, run, trialCount, plannedTrials, budget, spentUsage } = report;
  const elapsedMs = useElapsedMs(report);
  const isRunning = status === 'RUNNING';
  return (
    <header className="page-head">
      <div className="page-title">
        <div className="line">
          <a className="crumb clip" href={run ? runLink(run.id) : EXPERIMENTS_LINK}>
            {run ? titleOf(run) : 'Experiments'}
          </a>
          <ChevronRight className="faint" />
          <h1 className="clip">{kindName(kind)}</h1>
        </div>
        <div className="meta">
          <span role="status">{words(status)}</span>
          {isRunning && (
            <progress
              aria-label="Trials"
              value={plannedTrials ? trialCount - report.supersededTrials : trialCount}
              max={plannedTrials ?? budget.maxTrials}
            />
          )}
          <span>{count(trialCount, 'trial')}</span>
          <span>{spendOf(spentUsage)}</span>
          <span>{duration(elapsedMs)}</span>
        </div>
      </div>
      <div className="line">
        <GraphiqlLink document={ReadExperimentDocument} variables={{ id }} />
        {run && !isRunning && <SaveCaseButton origin={{ runId: run.id, experimentId: id }} />}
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

function Resume({ report }: { report: Report }): ReactNode {
  const [draft, setDraft] = useState(NO_TERMS);
  const readers = report.unansweredTools.filter(({ canLookUp }) => canLookUp).map(({ toolName }) => toolName);
  const resume = async (): Promise<void> => {
    throwUserErrors(
      (await request(ResumeExperimentDocument, { input: { id: report.id, ...termsOf(draft) } })).resumeExperiment,
    );
    noteChange();
  };
  return (
    <Form
      className="experiment-form"
      action={
        <>
          <Play /> Resume
        </>
      }
      note="With a new mock or look-up, the count of trials starts afresh."
      onSubmit={resume}
    >
      {readers.length > 0 && draft.lookups === '' && (
        <Callout>
          If {readers.join(', ')} only {readers.length === 1 ? 'reads' : 'read'}, trials can get real results.{' '}
          <TextButton onClick={() => setDraft({ ...draft, lookups: readers.join(', ') })}>Allow as look-ups</TextButton>
        </Callout>
      )}
      <TermFields draft={draft} standing={report.budget} onChange={setDraft} />
    </Form>
  );
}

export function ExperimentView({ id: typed }: { id: string }): ReactNode {
  const { data: id, error } = useLoaded(['experiment id', typed], (signal) => wholeIdOf(typed, signal));
  return id ? <ExperimentPage id={id} /> : <Pending error={error} />;
}

function ExperimentPage({ id }: { id: string }): ReactNode {
  const { authorized } = useStore(session);
  const { data: report, error } = useExperiment(id);
  useTitle(report ? kindName(report.kind) : 'Experiment');
  if (!report) return <Pending error={error} />;
  const { kind, status, blame, fix, check, stopReason, voids, toolOptions, supersededTrials, estimatedTokens } = report;
  const isSettled = fix ? fix.verdict === 'PROVED' : blame?.verdict === 'CONFIRMED';
  const isSpent = status === 'STOPPED' && !fix && blame?.mayImprove === false;
  const lacksResults = voids.length > 0 || check?.runs.some(({ outcome }) => outcome === 'CANNOT_TELL');
  return (
    <>
      <Header report={report} />
      <div className="experiment">
        {error && <Callout tone="bad">{error}</Callout>}
        <p>
          <span className="soft">Expected:</span> {expectedOf(report)}
        </p>
        {toolOptions.length > 0 && (
          <p>
            <span className="soft">In every trial:</span> {toolOptions.join('; ')}
            {supersededTrials > 0 &&
              `. The first ${count(supersededTrials, 'trial')} had other options, and do not count.`}
          </p>
        )}
        {check && <CheckResult check={check} />}
        {fix && <FixResult report={report} fix={fix} />}
        {blame && <BlameResult report={report} blame={blame} />}
        {kind === 'COMPARISON' && <ComparisonResult report={report} />}
        {voids.map((group) => (
          <Callout key={group.cause} tone="warn">
            <b>
              {count(group.count, 'invalid trial')}: {words(group.cause).toLowerCase()}.
            </b>{' '}
            {group.reason}
          </Callout>
        ))}
        {report.notices.map((notice) => (
          <Callout key={notice} tone="warn">
            {notice}
          </Callout>
        ))}
        {report.variants.map(
          ({ label, bias }) =>
            bias && (
              <Callout key={label} tone="warn">
                "{label}" has no rate: {bias}
              </Callout>
            ),
        )}
        {report.standIns.map(({ basis, caveat }) => (
          <Callout key={basis} tone="warn">
            {caveat}
          </Callout>
        ))}
        {stopReason && <Callout tone="warn">{stopReason}</Callout>}
        {estimatedTokens > 0 && status !== 'RUNNING' && (
          <p className="soft">
            {count(estimatedTokens, 'token')} of the spend are estimated: their calls reported no usage.
          </p>
        )}
        <TrialList report={report} />
        {status !== 'RUNNING' && ((stopReason && !isSpent) || (lacksResults && !isSettled)) && authorized && (
          <Resume report={report} />
        )}
      </div>
    </>
  );
}
