import type { FollowerStatus } from '../followers/follower.ts';
import { CONVERSATION_ACCESS_REMEDY, type RecorderMonitor } from '../recording/monitor.ts';
import type { StoreStatus } from '../store/contracts/upkeep.ts';

/** A turn that began now would be recorded. */
export const isRecording = (monitor: RecorderMonitor, store: StoreStatus): boolean =>
  monitor.conversationAccess === true && store.writeError === undefined;

/** What is wrong with recording, each with its remedy. */
export function problemsOf(monitor: RecorderMonitor, store: StoreStatus): string[] {
  const { writeError, droppedCheckpoints, droppedRuns, warnings } = store;
  return [
    monitor.conversationAccess === false && CONVERSATION_ACCESS_REMEDY,
    writeError !== undefined && `The store cannot be written: ${writeError}. Recording resumes by itself once it can.`,
    droppedCheckpoints + droppedRuns > 0 &&
      `${droppedCheckpoints} checkpoints and ${droppedRuns} whole runs were dropped since the service started.`,
    monitor.faults > 0 && `${monitor.faults} events could not be recorded. The last: ${monitor.lastFault}`,
    ...warnings,
  ].filter((problem) => problem !== false);
}

/** The process in which the service runs beside a gateway. The counts go back to the gateway's start. */
export interface ProcessStatus {
  pid: number;
  restarts: number;
  /** Events of the host that were dropped, or that a process took with it. */
  lostEvents: number;
  /** Runs that were open when a process died. */
  cutRuns: number;
  /** A whole sentence. */
  lastFailure?: string;
}

export interface FollowerReport extends FollowerStatus {
  /** What it had to give up on, as a sentence. */
  lost?: string;
}

export interface FollowerView {
  status(): Promise<FollowerReport>;
}
