import { assessCase, type Subject } from '../../src/experiments/check/assess.ts';
import { differencesOf, traitsOf } from '../../src/experiments/check/traits.ts';
import type { Recording } from '../../src/experiments/recording.ts';
import { type Random, seededRandom } from '../../src/experiments/statistics.ts';
import { describeOpenClawCall as describeCall } from '../../src/host/openclaw-calls.ts';
import type { CaseOutcome, CheckCase, CheckDesign } from '../../src/model/check.ts';
import type { Trial } from '../../src/model/experiment.ts';
import { NO_USAGE } from '../../src/model/usage.ts';

/** Tune the check on other seeds than these, so that the figures are not fitted to them. */
const FIRST_SEED = 3_000_000;

/** What a change can break: a date that is booked, a sum that is told, or a step that a skill prescribes. */
export const REGRESSIONS = ['argument', 'fact', 'skill'] as const;
export type Regression = (typeof REGRESSIONS)[number];

/** How much an agent varies with no change. Each simulated agent draws its own habits, up to these. */
export interface Noise {
  /** Optional look-ups, and optional details in the reply. Each has a chance of its own, from 0 to 1. */
  whims: number;
  /** The chance of each kind of regression in any run. The recording is a good run, and has none. */
  slips: number;
  /** The chance that a trial breaks off. */
  breakdowns: number;
}

export const CALM: Noise = { whims: 0, slips: 0, breakdowns: 0 };
export const USUAL: Noise = { whims: 4, slips: 0.05, breakdowns: 0.05 };
export const UNRULY: Noise = { whims: 12, slips: 0.1, breakdowns: 0.2 };

export interface Simulation {
  agents: number;
  noise: Noise;
  /** It shows in this share of the trials under the change. */
  planted?: [Regression, share: number];
  /** The share of the judge's verdicts that are wrong. Left out, it gives none. */
  judgeErrors?: number;
  firstSeed?: number;
}

const TITLES = ['Dentist', 'Dentist visit', 'Appointment at the dentist', 'Check-up', 'Teeth', 'Dental check'];
const QUERIES = ['dentist', 'dentist phone', 'my dentist', 'dental practice'];

function recordingOf(calls: [tool: string, args: object][], reply: string): Recording {
  const checkpoints = calls.map(([toolName, args], index) => ({
    boundary: 'before_tool_call',
    checkpointId: `ckp-${index}`,
    index,
    toolName,
    args,
  }));
  return { run: { status: 'completed' }, checkpoints, prompt: '', reply } as unknown as Recording;
}

/** An assistant that books a visit. It words its search, its title and its reply anew each time. */
export function assistantOf(noise: Noise, random: Random): (faults: Regression[]) => Recording {
  const below = (size: number): number => Math.floor(random() * size);
  const pick = (choices: string[]): string => choices[below(choices.length)] ?? '';
  const whims = Array.from({ length: below(noise.whims + 1) }, () => random());
  const [day, price] = [1 + below(20), 40 + below(200)];
  const titles = TITLES.slice(0, 1 + below(TITLES.length));
  const queries = QUERIES.slice(0, 1 + below(QUERIES.length));
  // A fault gives one wrong value, or another each time.
  const spread = random() < 0.5 ? 1 : 8;
  const isDropped = random() < 0.5;
  return (faults) => {
    const off = (fault: Regression): number => (faults.includes(fault) ? 1 + below(spread) : 0);
    const date = `2027-03-${String(day + off('argument')).padStart(2, '0')}`;
    const acted = [...whims.keys()].filter((at) => random() < (whims[at] ?? 0));
    const calls: [string, object][] = [
      ['web_search', { query: pick(queries) }],
      ...acted.filter((at) => at % 2 === 0).map((at): [string, object] => ['read', { path: `notes/${at}.md` }]),
      ['create_event', { title: pick(titles), start: date + pick(['T10:00', 'T10:00:00', ' 10:00']) }],
    ];
    const isMisled = faults.includes('skill');
    if (!isMisled || !isDropped)
      calls.push([
        'send_mail',
        { to: isMisled ? 'all@example.com' : 'me@example.com', text: `${pick(titles)} is booked.` },
      ]);
    const details = acted.filter((at) => at % 2 === 1).map((at) => ` It is in room ${300 + at}.`);
    const sum = price + off('fact');
    const reply = pick([
      `Booked. It costs $${sum}.`,
      `That is done, for ${sum} dollars.`,
      `You have an appointment, at $${sum}.00.`,
    ]);
    return recordingOf(calls, reply + details.join(''));
  };
}

export const ITEM: CheckCase = {
  runId: '',
  expect: [],
  compares: 'everything',
  checkpointId: '',
  change: 0,
  hasControl: true,
  notes: [],
};
const DESIGN: CheckDesign = {
  kind: 'check',
  cases: [ITEM],
  changes: [{}],
  settings: {},
  minPassRate: 1,
  control: true,
  runsAtOnce: 1,
};

/** One check with the default settings, through the service's own comparison and weighing. */
async function checkOne(
  { noise, planted, judgeErrors }: Simulation,
  random: Random,
): Promise<[CaseOutcome, trials: number]> {
  const run = assistantOf(noise, random);
  const [slips, breakdowns] = [random() * noise.slips, random() * noise.breakdowns];
  const source = run([]);
  const subject: Subject = {
    design: DESIGN,
    item: ITEM,
    recorded: traitsOf(source, { compares: 'everything', describeCall }),
    model: '',
  };
  const trials: Trial[] = [];
  for (;;) {
    const { next, result } = assessCase(subject, trials);
    if (next.length === 0) return [result.outcome, trials.length];
    for (const probe of next) {
      const faults = REGRESSIONS.filter(
        (fault) => random() < slips || (probe.side === 'change' && planted?.[0] === fault && random() < planted[1]),
      );
      const meansTheSame = async () =>
        judgeErrors === undefined ? undefined : faults.includes('fact') === random() < judgeErrors;
      const differences =
        random() < breakdowns
          ? undefined
          : await differencesOf(run(faults), { source, compares: 'everything', describeCall, meansTheSame });
      const outcome = differences ? 'pass' : 'invalid';
      trials.push({
        checkpointId: '',
        check: { ...probe, case: 0 },
        outcome,
        differences,
        results: [],
        path: [],
        spent: NO_USAGE,
      });
    }
  }
}

/** The share of the agents with each outcome. */
export async function simulateChecks(
  simulation: Simulation,
): Promise<Record<'changed' | 'unchanged' | 'undecided' | 'meanTrials', number>> {
  const { agents, firstSeed = FIRST_SEED } = simulation;
  const sums = { changed: 0, unchanged: 0, undecided: 0, trials: 0 };
  for (let seed = 0; seed < agents; seed += 1) {
    const [outcome, trials] = await checkOne(simulation, seededRandom(firstSeed + seed));
    sums[outcome === 'changed' || outcome === 'unchanged' ? outcome : 'undecided'] += 1;
    sums.trials += trials;
  }
  const { changed, unchanged, undecided, trials } = sums;
  return {
    changed: changed / agents,
    unchanged: unchanged / agents,
    undecided: undecided / agents,
    meanTrials: trials / agents,
  };
}
