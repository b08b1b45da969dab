import type { BreakpointService } from '../../breakpoints/service.ts';
import type { HostPorts } from '../../host/contract.ts';
import type { Resolution } from '../../model/breakpoint.ts';
import type { ExpandedContext } from '../../model/checkpoint.ts';
import type { Message } from '../../model/message.ts';
import type { ForkInfo } from '../../model/run.ts';
import type { CheckpointStore } from '../../store/checkpoint-store.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';
import type { DebugContextEngine } from '../context-engine.ts';
import type { ForkRecording } from '../fork-engine.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import type { ReplayProvider } from '../replay-provider.ts';
import type { ForkStop } from '../stop.ts';
import type { StorageGuard } from './storage-guard.ts';

/** Sees each live model call of a fork. A throw from either ends the fork. */
export interface ModelCallObserver {
  beforeModelCall?(request: ExpandedContext): void | Promise<void>;
  afterModelCall?(output: Message): void;
}

/** All that one running fork works with. */
export interface ForkJob {
  runId: string;
  fork: PreparedFork;
  store: CheckpointStore;
  recording: ForkRecording;
  storage: StorageGuard;
  replayProvider: ReplayProvider;
  contextEngine: DebugContextEngine;
  /** The loop gets only the ports that the plan declared, so no fault in it can cause an effect that was not cleared. */
  ports: HostPorts;
  /** Whether the plan declared calls outside a private copy. */
  mayExecute: boolean;
  /** Clears the fork for what a change at a pause can lead to, or throws a UserError. */
  clearChange(change: Resolution): Promise<void>;
  /** Absent for a trial, which nothing stops. */
  breakpoints: BreakpointService | undefined;
  /** The fork's time limit stands still until the pause ends. */
  whilePaused<T>(pause: Promise<T>): Promise<T>;
  timeLeftMs(): number;
  workspaces: Workspaces | undefined;
  /** Is given the fork's private copy, if it has one at its end, and must remove it. */
  keepCopy?(copy: PrivateCopy): void;
  observer: ModelCallObserver;
  /** The stale and missed calls of a sub-agent's fork whose answer this one starts from. */
  doubts?: Pick<ForkInfo, 'staleCalls' | 'missedCalls'>;
  signal: AbortSignal;
  /** Ends the fork early, by its signal. */
  stop(reason: ForkStop): void;
}
