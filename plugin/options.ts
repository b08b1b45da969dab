import type { ProcessStatus } from '../src/app/status.ts';
import type { SavedOptions } from '../src/gateways/saved-options.ts';
import type { Host } from '../src/host/contract.ts';
import type { Limits } from '../src/limits.ts';
import type { RecorderMonitor } from '../src/recording/monitor.ts';
import type { Logger } from '../src/util/logger.ts';

export { type Options, optionsSchema } from '../src/settings.ts';

/** The host and the surroundings that the plugin runs in: the second argument of `createPlugin`. */
export interface Environment extends Partial<Host> {
  logger?: Logger;
  /** Serves a fleet's database in place of a store on disk. `storeDir` then holds only the token. */
  databaseUrl?: string;
  limits?: Partial<Limits>;
  /** Given by an adapter that counts the host's own events in it. */
  monitor?: RecorderMonitor;
  /** The gateway's state folder, and then its config file, which no snapshot holds and no fork's shell sees. */
  privatePaths?: string[];
  /** The gateway's config as it is saved, which can be ahead of the options. */
  savedOptions?: SavedOptions;
  /** Given where the plugin has a process of its own. */
  process?: ProcessStatus;
  /** Told what keeps the store or the port from opening, and nothing once both are open. */
  onHealth?(problem: string | undefined): void;
}
