/** What a case is made from: a run, and what its experiments have learned. */

import { readRecording, readSource, type Source } from '../experiments/running/source.ts';
import { lookedUpCall } from '../fork/lookup-cache.ts';
import type { DescribeCall } from '../host/contract.ts';
import type { CallTarget } from '../model/call-target.ts';
import { invalidInput, isUserError, UserError } from '../model/errors.ts';
import type { Expectation } from '../model/expectation.ts';
import { type Experiment, runsInQuestion } from '../model/experiment.ts';
import { canonicalJson, recordsIn } from '../model/json.ts';
import type { Store } from '../store/contracts/store.ts';
import { pathsUsedBy } from './personal-files.ts';

/** Each is read whole, and the trials of an experiment mostly use the same files. */
const TRIALS_READ = 50;

export interface SavedLookup extends Pick<CallTarget, 'toolName' | 'args'> {
  result: unknown;
}

export interface Origin {
  source: Source;
  /** The experiment's. */
  expect: Expectation[];
  lookups: SavedLookup[];
  /** The paths that the run used, and those that the experiment's passing trials did. */
  usedPaths: Set<string>;
  notes: string[];
}

/** The experiment's and the case's own, each once. */
export const expectationsOfCase = ({ expect }: Origin, own: Expectation[]): Expectation[] => [
  ...new Map([...expect, ...own].map((one) => [canonicalJson(one), one])).values(),
];

async function experimentNamed(store: Store, experimentId: string, runId: string | undefined): Promise<Experiment> {
  const experiment = await store.experiments.get(experimentId);
  if (!experiment) throw new UserError('NOT_FOUND', `There is no experiment "${experimentId}".`, 'experimentId');
  const sourceRunIds = runsInQuestion(experiment);
  if (runId === undefined && sourceRunIds.length > 1)
    throw invalidInput('runId', `the experiment is about ${sourceRunIds.length} runs, so name one of them too`);
  if (runId !== undefined && !sourceRunIds.includes(runId))
    throw invalidInput('runId', `the experiment is not about the run "${runId}"`);
  return experiment;
}

function expectationsFor({ design, expect }: Experiment, runId: string): Expectation[] {
  return (design.kind === 'check' && design.cases.find((item) => item.runId === runId)?.expect) || expect;
}

/** The newest answer to each call. A check of several runs does not tell which of them an answer was for. */
async function lookupsFor(store: Store, { run, checkpoints }: Source): Promise<SavedLookup[]> {
  const carried = checkpoints.at(-1)?.lookups;
  const all = recordsIn(carried) as unknown as SavedLookup[];
  for (const { experimentId, sourceRunIds } of (await store.experiments.list()).toReversed()) {
    if (sourceRunIds.length > 1 || sourceRunIds[0] !== run.runId) continue;
    for (const { key, result } of await store.experiments.lookups(experimentId))
      all.push({ ...lookedUpCall(key), result });
  }
  return [...new Map(all.map((lookup) => [canonicalJson([lookup.toolName, lookup.args]), lookup])).values()];
}

export async function readOrigin(
  store: Store,
  describeCall: DescribeCall,
  { runId: given, experimentId }: { runId?: string; experimentId?: string },
): Promise<Origin> {
  const experiment = experimentId === undefined ? undefined : await experimentNamed(store, experimentId, given);
  const runId = given ?? experiment?.sourceRunIds[0];
  if (runId === undefined) throw invalidInput('runId', 'name a run or an experiment');
  const source = await readSource(store, runId, 'runId');
  const usedPaths = new Set(pathsUsedBy(source, describeCall));
  const trials = experiment ? await store.experiments.trials(experiment.experimentId) : [];
  for (const trial of trials.filter(({ outcome }) => outcome === 'pass').slice(-TRIALS_READ)) {
    // A trial's run may have been deleted to make room.
    const recording = await readRecording(store, trial.runId ?? '').catch((error: unknown) =>
      isUserError(error) ? undefined : Promise.reject(error),
    );
    if (recording?.run.parentRunId !== runId) continue;
    for (const path of pathsUsedBy(recording, describeCall)) usedPaths.add(path);
  }
  const { mocks = [], mockResults = {} } = experiment?.tools ?? {};
  const hasMocks = mocks.length + Object.keys(mockResults).length > 0;
  return {
    source,
    expect: experiment ? expectationsFor(experiment, runId) : [],
    lookups: await lookupsFor(store, source),
    usedPaths,
    notes: hasMocks ? ["The experiment's mocks are not part of a case. Give them to ocdt check with --mock."] : [],
  };
}
