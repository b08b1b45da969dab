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
   * twice.
   */
  runsDeleted(runIds: readonly string[]): Promise<void> | void;
  /** For retention. The returned function gives about what a run takes, less what its earlier calls counted. */
  measurer?(): (runId: string) => Promise<number>;
  /**
   * Rewrites what an earlier release stored, in the background, and awaits `pause` between small steps. It is called
   * at each start until it has once ended, so the old form has to stay readable. Only a built-in extension is sure to be called.
   */
  upgrade?(pause: Pause): Promise<void>;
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
