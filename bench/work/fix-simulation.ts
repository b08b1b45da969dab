import { differencesOf, traitsOf } from '../../src/experiments/check/traits.ts';
import { isCleared, progressOf, type Wanted } from '../../src/experiments/fix/progress.ts';
import { type Random, seededRandom } from '../../src/experiments/statistics.ts';
import { describeOpenClawCall as describeCall } from '../../src/host/openclaw-calls.ts';
import type { Trial } from '../../src/model/experiment.ts';
import { NO_USAGE } from '../../src/model/usage.ts';
import { assistantOf, ITEM, type Noise, REGRESSIONS } from './check-simulation.ts';

/** Tune the proof on other seeds than these, so that the figures are not fitted to them. */
const FIRST_SEED = 7_000_000;
const GOOD_RUNS = 10;
const JUDGE_ERRORS = 0.05;

export interface FixSimulation {
  agents: number;
  /** The failed run's pass rate with the edit, and without it. */
  rates: [edited: number, today: number];
  /** Of the good runs. */
  noise: Noise;
  /** The share of its trials in which the edit breaks one good run, in an argument, a fact or a step. */
  breaks?: number;
  /** Past this the search ends unproved. */
  maxTrials: number;
  firstSeed?: number;
}

/** One edit, through the service's own confirmation and its check of ten good runs. */
async function proveOne(
  { rates, noise, breaks = 0, maxTrials }: FixSimulation,
  random: Random,
): Promise<[boolean, number]> {
  const [slips, breakdowns] = [random() * noise.slips, random() * noise.breakdowns];
  const [victim, planted] = [Math.floor(random() * GOOD_RUNS), REGRESSIONS[Math.floor(random() * REGRESSIONS.length)]];
  const runs = Array.from({ length: GOOD_RUNS }, (_, at) => {
    const rerun = assistantOf(noise, random);
    const source = rerun([]);
    return {
      rerun,
      source,
      item: { ...ITEM, runId: `run-${at}` },
      recorded: traitsOf(source, { compares: 'everything', describeCall }),
    };
  });

  async function outcomeOf({ fix, check }: Wanted): Promise<Pick<Trial, 'outcome' | 'differences'>> {
    if (random() < breakdowns) return { outcome: 'invalid' };
    const run = check && runs[check.case];
    if (!run) return { outcome: random() < rates[fix.role === 'control' ? 1 : 0] ? 'pass' : 'fail' };
    const isHit = check.case === victim && check.side === 'change' && random() < breaks;
    const faults = REGRESSIONS.filter((fault) => random() < slips || (isHit && fault === planted));
    const meansTheSame = async () => faults.includes('fact') === random() < JUDGE_ERRORS;
    const comparing = { source: run.source, compares: 'everything', describeCall, meansTheSame } as const;
    return { outcome: 'pass', differences: await differencesOf(run.rerun(faults), comparing) };
  }

  const trials: Trial[] = [];
  for (;;) {
    const { stage, next, checks } = progressOf([{}], runs, trials);
    if (next.length === 0) return [stage === 'checked' && isCleared(checks.get(0) ?? []), trials.length];
    if (trials.length + next.length > maxTrials) return [false, maxTrials];
    for (const wanted of next)
      trials.push({
        checkpointId: '',
        results: [],
        path: [],
        spent: NO_USAGE,
        ...wanted,
        ...(await outcomeOf(wanted)),
      });
  }
}

export async function simulateFixes(simulation: FixSimulation): Promise<{ proved: number; meanTrials: number }> {
  const { agents, firstSeed = FIRST_SEED } = simulation;
  let [proved, trials] = [0, 0];
  for (let seed = 0; seed < agents; seed += 1) {
    const [isProved, taken] = await proveOne(simulation, seededRandom(firstSeed + seed));
    proved += Number(isProved);
    trials += taken;
  }
  return { proved: proved / agents, meanTrials: trials / agents };
}
