import type { ProcessStatus } from '../src/app/status.ts';
import type { HostPorts } from '../src/fork/ports.ts';
import type { Limits } from '../src/limits.ts';
import type { RecorderMonitor } from '../src/recording/monitor.ts';
import type { Logger } from '../src/util/logger.ts';

export { type Options, optionsSchema } from '../src/settings.ts';

/** What a gateway lends the plugin: the second argument of `createPlugin(options, host)`. */
export interface Host extends HostPorts {
  logger?: Logger;
  /** Serves a fleet's database in place of a store on disk. `storeDir` then holds only the token. */
  databaseUrl?: string;
  limits?: Partial<Limits>;
  /** Given by an adapter that counts the host's own events in it. Otherwise the calls to `hooks` are counted. */
  monitor?: RecorderMonitor;
  /** The gateway's state folder, and then its config file, which no snapshot holds and no fork's shell sees. */
  privatePaths?: string[];
  /** Given where the plugin has a process of its own. */
  process?: ProcessStatus;
  /** Told what keeps the store or the port from opening, and nothing once both are open. */
  onHealth?(problem: string | undefined): void;
}
