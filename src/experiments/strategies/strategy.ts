import type { z } from 'zod';
import type { Expectation } from '../../model/expectation.ts';
import type { Answer, Design, Experiment, ToolOptions, Trial } from '../../model/experiment.ts';
import type { Recording } from '../recording.ts';
import type { Job, Lab } from '../running/lab.ts';
import type { Account } from '../running/meter.ts';
import type { CommonRequest } from '../running/request.ts';

/** So many trials like this one. */
export interface Batch {
  job: Job;
  times: number;
  /** The judge's calls for each, beside those for its rubrics. */
  judgeCalls?: number;
}

export interface Forecast {
  /** The fewest trials that could decide anything, and what they are, as in "the shortest search". */
  minimum: { batches: Batch[]; name: string };
  /** What it takes if all goes well, and if not. */
  from: Batch[];
  upTo: Batch[];
  /** How much longer than their source the trials of `upTo` are taken to run, if not by half. */
  overrun?: number;
  notes: string[];
  /** The runs that it will have to pass over. */
  refusals?: { runId: string; isError: boolean; reason: string }[];
}

export type Plan<Kind extends Design = Design> = Pick<
  Experiment<Kind>,
  'design' | 'sourceRunIds' | 'expect' | keyof Answer
>;

/** An experiment under way. It is told the trials that count, so it goes on after a resume as it would have. */
export interface Course {
  /** With none, the work is done. They all end before it is asked again. */
  nextTrials(trials: readonly Trial[], trialsLeft: number): Promise<Job[]>;
  /** The answer so far. `cutShort` is the number of further invalid trials, which are left out since they run again. */
  explain?(trials: readonly Trial[], trialsLeft: number, cutShort?: number): Promise<Answer>;
  /** What to keep of a trial's run beside its verdict, since the run may be deleted. */
  observe?(job: Job, trial: Recording, account: Account): Promise<Partial<Trial>>;
}

/** A kind of experiment. The service gives each the same tool options, budget, queue, storage and resuming. */
export interface Strategy<Request extends CommonRequest = CommonRequest, Kind extends Design = Design> {
  schema: z.ZodType<Request>;
  /** How many runs it is about, each of which adds to the default budget. Left out, one. */
  runsIn?(request: Request): number;
  /** Added to the default budget. */
  extraTrials?: number;
  /** All that `prepare` will evaluate, where that is more than the request's `expect`. Some need the token. */
  expectationsIn?(request: Request): Expectation[];
  /** The tool options that it takes over from an earlier experiment. The request's own come after them. */
  earlierTools?(request: Request, store: Lab['parts']['store']): Promise<ToolOptions>;
  /** Makes every check that costs nothing, and throws for a request that could not be answered. */
  prepare(request: Request, lab: Lab): Promise<Plan<Kind>>;
  estimate(plan: Plan<Kind>, lab: Lab): Promise<Forecast>;
  /** Runs once, before the first trial, and may spend. It may still refuse. Gives the design to store. */
  begin(plan: Plan<Kind>, lab: Lab): Promise<Kind>;
  open(plan: Plan<Kind>, lab: Lab): Promise<Course>;
  /** What one of its trials was for, in a few words. */
  labelOf(plan: Plan<Kind>, trial: Trial): string;
}
