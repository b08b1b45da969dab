import type { Write } from '../../recording/write.ts';
import type { Pause } from './background.ts';

/** Data that is kept beside the runs, in files of its own under `.store`, such as snapshots or experiments. */
export interface Extension {
  /** The length of its files. It counts in the store's size. */
  readonly bytes: number;
  /** Sees each write as it is queued. It must be quick, and must not throw. */
  onWrite?(write: Write): void;
  /**
   * Frees what only these deleted runs used. After a crash or a failure it is called again, so it can hear of a run
   * twice. Await `pause` between steps.
   */
  runsDeleted(runIds: readonly string[], pause: Pause): Promise<void> | void;
  /** For retention: about how many bytes each run frees, if they are deleted in this order and the others stay. */
  bytesFreedBy?(runIds: readonly string[], staying: readonly string[], pause: Pause): Promise<number[]>;
  close(): Promise<void> | void;
}

export interface ExtensionHost {
  /** This process holds the lock on it. */
  storeDir: string;
  hasRun(runId: string): boolean;
  /** Goes to the log and to the store's status. */
  warn(message: string): void;
}

/** Runs when the store opens, so it must not throw, even on a full disk: open files at their first use. */
export type OpenExtension<T extends Extension = Extension> = (host: ExtensionHost) => T;
