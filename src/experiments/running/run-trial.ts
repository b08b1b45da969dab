import type { ForkSubject } from '../../host/contract.ts';
import { messageOf } from '../../model/errors.ts';
import type { Experiment, Trial } from '../../model/experiment.ts';
import { callsKeyOf, cutsOf, describeStep, type Recording, resultsKeyOf, shorten } from '../recording.ts';
import { judgeTrial, type Outcome, voidOutcome } from '../trial-outcome.ts';
import { inspectorOf } from './inspector.ts';
import { Account, type Meter } from './meter.ts';
import type { ExperimentParts } from './parts.ts';
import type { Job } from './schedules.ts';
import { readRecording, type Source } from './source.ts';

export interface TrialContext {
  experiment: Pick<Experiment, 'experimentId' | 'expect'>;
  source: Source;
  judgeAs: ForkSubject;
  meter: Meter;
  signal: AbortSignal;
}

/** A trial may take twice the steps of its source, and at least this many, before it counts as going round in circles. */
const MIN_STEP_LIMIT = 50;
const MAX_PATH_LENGTH = 200;
const REASON_LENGTH = 1000;

/** What the trial did after its cut, beside what the source did there. */
function courseOf(trial: Recording, source: Source, job: Job): Pick<Trial, 'path' | 'firstStep'> {
  const cut = source.checkpoints.findIndex(({ checkpointId }) => checkpointId === job.checkpointId);
  const inherited = source.steps.filter(({ before }) => before.index < cut).length;
  const steps = cutsOf(trial).slice(inherited);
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

/** Runs one fork to its end and judges it. Never rejects: a trial that breaks down is void. */
export async function runTrial(parts: ExperimentParts, context: TrialContext, job: Job): Promise<Trial> {
  const { experiment, source, judgeAs, meter, signal } = context;
  const { checkpointId, variant, probe, settings } = job;
  meter.countTrial();
  const account = new Account(meter);
  const trial: Pick<Trial, 'runId' | 'path' | 'firstStep'> = { path: [] };
  const attempt = async (): Promise<Outcome> => {
    const config = {
      maxSteps: Math.max(MIN_STEP_LIMIT, 2 * source.steps.length),
      ...settings,
      sourceRunId: source.run.runId,
      sourceCheckpointId: checkpointId,
    };
    const { runId } = await parts.forks
      .runTrial(config, {
        experimentId: experiment.experimentId,
        signal,
        beforeModelCall: (request) => account.open(settings.modelOverride?.ref, request),
        afterModelCall: (output) => void account.settle(output),
      })
      .finally(() => account.settle());
    trial.runId = runId;
    const recording = await readRecording(parts.store, runId);
    Object.assign(trial, courseOf(recording, source, job));
    return judgeTrial(experiment.expect, recording, inspectorOf(parts, { recording, judgeAs, account, signal }));
  };
  let outcome = await attempt().catch((error: unknown) => voidOutcome('error', messageOf(error)));
  if (outcome.outcome === 'void' && (account.wasRefused || signal.aborted)) {
    outcome = voidOutcome('stopped', 'The experiment stopped before this trial ended.');
  }
  const reason = outcome.reason && shorten(outcome.reason, REASON_LENGTH);
  return { checkpointId, variant, probe, ...trial, ...outcome, reason, spent: account.spent };
}
