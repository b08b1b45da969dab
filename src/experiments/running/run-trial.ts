import type { ForkSubject } from '../../host/contract.ts';
import { messageOf } from '../../model/errors.ts';
import type { Trial } from '../../model/experiment.ts';
import type { PrivateCopy } from '../../workspace/workspaces.ts';
import { needOf } from '../expectations/evaluate.ts';
import { callsKeyOf, describeStep, modelStepsOf, type Recording, resultsKeyOf, shorten } from '../recording.ts';
import type { Course } from '../strategies/strategy.ts';
import { breakdownOf, doubtIn, invalidOutcome, judgeTrial, type Outcome } from '../trial-outcome.ts';
import type { Job, Lab } from './lab.ts';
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
  if (!tools || call.after?.basis !== 'missed' || !allowedBy || wasAllowed)
    return { toolName: call.name, canLookUp: false };
  // To allow a tool that the host would refuse is of no use.
  const calls = [{ id: call.name, name: call.name, arguments: {} }];
  const canLookUp = await tools.refusals({ subject, calls }).then(
    ([reason]) => reason === undefined,
    () => false,
  );
  return { toolName: call.name, canLookUp };
}

/** Runs one fork to its end and judges it. Never rejects: a trial that breaks down is invalid. */
export async function runTrial(lab: Lab, course: Course, job: Job): Promise<Trial> {
  const { parts, experimentId, meter, signal } = lab;
  const { checkpointId, variant, probe, check, settings } = job;
  meter.countTrial();
  const account = new Account(meter);
  const seen: Partial<Trial> = {};
  let ownCopy: PrivateCopy | undefined;
  const keepCopy = (copy: PrivateCopy): void => {
    ownCopy = copy;
  };
  const attempt = async (): Promise<Outcome> => {
    const source = await lab.source(job.sourceRunId);
    const model = await lab.model(source, settings.agentId, settings.modelOverride?.ref);
    const {
      runId,
      startedAt,
      endedAt = startedAt,
    } = await parts.forks
      .runTrial(await lab.forkConfigOf(job), {
        experimentId,
        signal,
        lookups: lab.lookupCache,
        keepCopy: job.expect.some((expectation) => needOf(expectation) === 'shell') ? keepCopy : undefined,
        beforeModelCall: (request) => account.open(model, request),
        afterModelCall: (output) => void account.settle(output),
      })
      .finally(() => account.settle());
    Object.assign(seen, { runId, took: { usage: account.spent, durationMs: endedAt - startedAt } });
    const recording = await readRecording(parts.store, runId);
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
    const outcome = await judgeTrial(job.expect, recording, evidence);
    return { ...outcome, ...(await course.observe?.(job, recording, account)) };
  };
  let outcome = await attempt().catch((error: unknown) => invalidOutcome('error', messageOf(error)));
  await ownCopy?.remove();
  if (outcome.outcome === 'invalid' && (account.wasRefused || signal.aborted)) {
    outcome = invalidOutcome('stopped', 'The experiment stopped before this trial ended.');
  }
  const reason = outcome.reason && shorten(outcome.reason, REASON_LENGTH);
  return { checkpointId, variant, probe, check, path: [], ...seen, ...outcome, reason, spent: account.spent };
}
