import type { Experiment, Lookup, Spending, Trial } from '../../model/experiment.ts';

/** Experiments and their verdicts. The trials' runs are stored like any other. */
export interface ExperimentStore {
  /** Tells of deleted runs, so that an experiment can go with its source. It replaces an earlier listener. */
  onRunsDeleted(listener: (runIds: readonly string[]) => void): void;
  /** Newest first. One that was running when its process ended is `interrupted`. */
  list(): Promise<Experiment[]>;
  get(experimentId: string): Promise<Experiment | undefined>;
  /** In the order in which they finished. */
  trials(experimentId: string): Promise<Trial[]>;
  save(experiment: Experiment): Promise<void>;
  /** Called before every model call, so it must cost little however large the experiment is. */
  saveSpending(experimentId: string, spending: Spending): Promise<void>;
  addTrial(experimentId: string, trial: Trial): Promise<void>;
  /** The answers that its trials' real look-ups gave, so that a resume asks for none again. */
  lookups(experimentId: string): Promise<Lookup[]>;
  addLookup(experimentId: string, lookup: Lookup): Promise<void>;
  delete(experimentId: string): Promise<void>;
}
