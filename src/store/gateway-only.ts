import { UserError } from '../model/errors.ts';
import type { ExperimentStore } from './contracts/experiments.ts';
import type { FileArchive } from './file-store.ts';

const refuse = (problem: string) => (): Promise<never> => Promise.reject(new UserError('UNSUPPORTED', problem));
const refuseExperiment = refuse("An experiment needs a live model, so it runs on a gateway, not on a fleet's server.");

/** What a fleet's store has in place of snapshots. */
export const NO_FILES: FileArchive = {
  trees: async function* () {},
  overwrite: async () => {},
  read: async (hashes) => hashes.map(() => undefined),
  lease: () => ({
    hold: async () => false,
    put: refuse("A fleet's store keeps no workspace files. Export the run without them, or import it on a gateway."),
    release: () => {},
  }),
};

/** And in place of experiments. */
export const NO_EXPERIMENTS: ExperimentStore = {
  onRunsDeleted: () => {},
  list: async () => [],
  get: async () => undefined,
  trials: async () => [],
  save: refuseExperiment,
  saveSpending: refuseExperiment,
  addTrial: refuseExperiment,
  lookups: async () => [],
  addLookup: refuseExperiment,
  delete: refuseExperiment,
};
