import type { BreakpointService } from '../../breakpoints/service.ts';
import type { AgentToday, Host } from '../../host/contract.ts';
import type { ExpandedContext } from '../../model/checkpoint.ts';
import type { Message } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import type { Store } from '../../store/contracts/store.ts';
import type { Logger } from '../../util/logger.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';
import type { DebugContextEngine } from '../context-engine.ts';
import type { ForkEngine, ForkRecording } from '../fork-engine.ts';
import type { LookupCache } from '../lookup-cache.ts';
import type { LookupChoices } from '../lookup-choices.ts';
import type { PreparedFork } from '../prepare/prepare.ts';
import type { ReplayProvider } from '../replay-provider.ts';
import type { Clearance } from './clearance.ts';
import type { Lifetime } from './lifetime.ts';
import type { StorageGuard } from './storage-guard.ts';

/** What all the forks of a service share. */
export interface ForkParts {
  store: Omit<Store, 'changes' | 'textSearch'>;
  host: Host;
  forkEngine: ForkEngine;
  replayProvider: ReplayProvider;
  contextEngine: DebugContextEngine;
  lookupChoices: LookupChoices;
  workspaces?: Workspaces;
  breakpoints?: BreakpointService;
  forkQuotaMb: number;
  logger: Logger;
}

/** Sees each live model call of a fork. A throw from either ends the fork. */
export interface ModelCallObserver {
  beforeModelCall?(request: ExpandedContext): void | Promise<void>;
  afterModelCall?(output: Message): void;
}

/** What whoever starts a fork adds to its config. */
export interface RunOptions extends ModelCallObserver {
  /** Makes the fork a trial, which no breakpoint stops. */
  experimentId?: string;
  /** Is given the fork's private copy, if it has one at its end, and must remove it. */
  keepCopy?(copy: PrivateCopy): void;
  /** Is asked before each live model call but the first. If nothing more can matter to the caller, the fork ends there. */
  isSettled?(runId: string): Promise<boolean>;
  /** Shared by the trials of an experiment, so that all get the same answers. */
  lookups?: LookupCache;
  /** The sub-agent's fork whose answer this one starts from. */
  carriedFrom?: DebugRun;
}

/** One running fork. */
export interface ForkJob {
  runId: string;
  fork: PreparedFork;
  parts: ForkParts;
  options: RunOptions;
  recording: ForkRecording;
  storage: StorageGuard;
  clearance: Clearance;
  lifetime: Lifetime;
  /** For an import or a rerun, from its first live call: the local agent as the host alone describes it. */
  borrowedAgent?: Promise<AgentToday>;
}
