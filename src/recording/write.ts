import type { CheckpointHeader } from '../model/checkpoint.ts';
import type { DebugRun } from '../model/run.ts';
import type { Content, Conversation } from './content.ts';

export type NewCheckpoint = Omit<CheckpointHeader, 'seq' | 'index'>;

/** One change to one run. Its content is written first, then its checkpoint, then the run. */
export interface Write {
  runId: string;
  contents?: Content[];
  conversation?: Conversation;
  checkpoint?: NewCheckpoint;
  /** The stored checkpoint that `checkpoint` repeats, so that a store can keep the repeat in less room. */
  copyOf?: CheckpointHeader;
  run?: DebugRun;
  patch?: Partial<DebugRun>;
  /** About how much memory the write holds while it waits. */
  bytes?: number;
  /** It may wait a little longer, so that more are made in one commit. A reader still sees it at once. */
  unhurried?: boolean;
  /** A write that someone waits for is not tried again: they get the error. */
  done?: (error?: unknown) => void;
}

/** The side of a store that recordings are written to. */
export interface WriteSink {
  /** Queues the write. Never throws. */
  write(write: Write): void;
  /** Resolves once every earlier write was made, or was tried and failed. */
  settled(): Promise<void>;
  /**
   * Why the run's record is not whole: its writes are failing, or some of its steps were dropped. It costs nothing,
   * and knows of every write that came before the last `settled`.
   */
  failureOf(runId: string): string | undefined;
  /** Whether the id is taken, by a queued run too. A store that several processes share knows only this one's runs. */
  has(runId: string): boolean;
}
