import type { ForkSubject } from '../../host/contract.ts';
import { withChanges } from '../../model/change.ts';
import { messageOf } from '../../model/errors.ts';
import type { Trial } from '../../model/experiment.ts';
import { type Message, shorten } from '../../model/message.ts';
import type { PrivateCopy } from '../../workspace/workspaces.ts';
import { needOf } from '../expectations/evaluate.ts';
import { jobCheckRequest } from '../expectations/job-check.ts';
import { readVerdict } from '../expectations/rubric.ts';
import { callsKeyOf, describeStep, modelStepsOf, type Recording, resultsKeyOf } from '../recording.ts';
import type { Course } from '../strategies/strategy.ts';
import { breakdownOf, doubtIn, invalidOutcome, judgeTrial, type Outcome, settledOutcome } from '../trial-outcome.ts';
import type { ForkStart, Job, Lab } from './lab.ts';
import { Account } from './meter.ts';
import { readRecording, type Source, subjectOfSource } from './source.ts';

const MAX_PATH_LENGTH = 200;
const REASON_LENGTH = 1000;

/** What the trial did after its fork point, beside what the source did there. */
function stepsTaken(trial: Recording, source: Source, job: Job): Pick<Trial, 'path' | 'firstStep'> {
  const forkPoint = source.checkpoints.findIndex(({ checkpointId }) => checkpointId === job.checkpointId);
  const inherited = source.steps.filter(({ before }) => before.index < forkPoint).length;
  const steps = modelStepsOf(trial).slice(inherited);
  const [first, recorded] = [steps[0], source.steps[inherited]];
  return {
    path: steps.flatMap(({ calls }) => calls.map(({ name }) => name)).slice(0, MAX_PATH_LENGTH),
    firstStep: first &&
      recorded && {
        calls: describeStep(first),
        // With no calls, the answer itself is the decision.
        sameCalls: first.calls.length > 0 && callsKeyOf(first) === callsKeyOf(recorded),
        sameResults: resultsKeyOf(first) === resultsKeyOf(recorded),
      },
  };
}

async function doubtfulCallOf(
  trial: Recording,
  { describeCall, tools }: Lab['parts']['host'],
  subject: ForkSubject,
): Promise<Trial['doubtfulCall']> {
  const call = doubtIn(trial)?.call;
  if (!call) return undefined;
  const { allowedBy } = describeCall(call.name, call.first.args, undefined);
  const wasAllowed = trial.run.fork?.config.lookups?.includes(call.name);
  // A tool whose name does not tell may have an effect, so nobody is advised to allow it.
  if (!tools || call.after?.basis !== 'missed' || allowedBy !== 'pattern' || wasAllowed)
    return { toolName: call.name, canLookUp: false };
  // To allow a tool that the host would refuse is of no use.
  const calls = [{ id: call.name, name: call.name, arguments: {} }];
  const canLookUp = await tools.refusals({ subject, calls }).then(
    ([reason]) => reason === undefined,
    () => false,
  );
  return { toolName: call.name, canLookUp };
}

/** What comes of a trial whose sub-agent gave no answer that a real turn would have got. */
function unusableAnswerOf(subagent: Recording): Outcome | undefined {
  const doubt = doubtIn(subagent);
  const invalid = breakdownOf(subagent) ?? (doubt && invalidOutcome(doubt.cause, doubt.reason));
  if (invalid || subagent.run.status === 'completed') return invalid;
  return { outcome: 'fail', reason: 'The sub-agent did not finish.', results: [] };
}

async function withJobChecked(passed: Outcome, answer: Promise<Message>): Promise<Outcome> {
  try {
    const { pass, reason } = readVerdict(await answer);
    return pass ? passed : { ...passed, outcome: 'fail', reason: `It no longer does the job. ${reason}`.trim() };
  } catch (error) {
    return invalidOutcome('undecided', `It is not known whether it still does the job. ${messageOf(error)}`);
  }
}

/** Runs one fork to its end and judges it. Never rejects: a trial that breaks down is invalid. */
export async function runTrial(lab: Lab, course: Course, job: Job): Promise<Trial> {
  const { parts, experimentId, meter, signal } = lab;
  const { checkpointId, variant, probe, check, fix, settings } = job;
  meter.countTrial();
  const account = new Account(meter);
  const seen: Partial<Trial> = {};
  let ownCopy: PrivateCopy | undefined;
  const keepCopy = (copy: PrivateCopy): void => {
    ownCopy = copy;
  };
  const runFork = async (
    start: ForkStart,
    options: { keepCopy?: typeof keepCopy; isSettled?: typeof isSettled } = {},
  ) => {
    const { agentId, modelOverride } = start.settings;
    const model = await lab.model(await lab.source(start.sourceRunId), agentId, modelOverride?.ref);
    const {
      runId,
      startedAt,
      endedAt = startedAt,
    } = await parts.forks
      .runTrial(await lab.forkConfigOf(start), {
        ...options,
        experimentId,
        signal,
        lookups: lab.lookupCache,
        beforeModelCall: (request) => account.open(model, request),
        afterModelCall: (output) => void account.settle(output),
      })
      .finally(() => account.settle());
    Object.assign(seen, { runId, took: { usage: account.spent, durationMs: endedAt - startedAt } });
    return readRecording(parts.store, runId);
  };
  const isSettled = async (runId: string): Promise<boolean> => {
    const recording = await readRecording(parts.store, runId);
    return (await settledOutcome(job.expect, recording, lab.evidence(recording, recording, undefined))) !== undefined;
  };
  const attempt = async (): Promise<Outcome> => {
    const source = await lab.source(job.sourceRunId);
    const delegated = job.subagent && (await runFork(job.subagent));
    const unusable = delegated && unusableAnswerOf(delegated);
    if (unusable) return unusable;
    const edits = delegated && job.subagent?.editsFor(delegated.reply.trim());
    const recording = await runFork(
      { ...job, settings: withChanges(settings, { edits }) },
      {
        keepCopy: job.expect.some((expectation) => needOf(expectation) === 'shell') ? keepCopy : undefined,
        isSettled: job.stopsEarly ? isSettled : undefined,
      },
    );
    Object.assign(seen, stepsTaken(recording, source, job));
    const notices = recording.run.notices?.filter((notice) => !source.run.notices?.includes(notice));
    if (notices?.length) seen.notices = notices;
    Object.assign(seen, {
      standIns: recording.run.fork?.standIns,
      rerunFrom: recording.run.fork?.rerunFrom,
      doubtfulCall: await doubtfulCallOf(recording, parts.host, subjectOfSource(source, settings.agentId)),
    });
    const breakdown = breakdownOf(recording);
    if (breakdown) return breakdown;
    const evidence = lab.evidence(recording, source, settings.agentId, account, ownCopy);
    let outcome = await judgeTrial(job.expect, recording, evidence);
    if (outcome.outcome === 'pass' && job.mustDoJob) {
      const asking = { agentId: settings.agentId, ref: job.expect.find(({ judge }) => judge)?.judge, account };
      outcome = await withJobChecked(outcome, lab.ask(source, jobCheckRequest(source, recording), asking));
    }
    return { ...outcome, ...(await course.observe?.(job, recording, account)) };
  };
  let outcome = await attempt().catch((error: unknown) => invalidOutcome('error', messageOf(error)));
  await ownCopy?.remove();
  if (outcome.outcome === 'invalid' && (account.wasRefused || signal.aborted)) {
    outcome = invalidOutcome('stopped', 'The experiment stopped before this trial ended.');
  }
  const reason = outcome.reason && shorten(outcome.reason, REASON_LENGTH);
  return { checkpointId, variant, probe, check, fix, path: [], ...seen, ...outcome, reason, spent: account.spent };
}
