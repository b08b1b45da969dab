import type { LookupCache } from '../../fork/lookup-cache.ts';
import type { PlanReport } from '../../fork/prepare/plan-request.ts';
import type { Host, ToolPort } from '../../host/contract.ts';
import type { ForkConfig, ResolvedAgent } from '../../model/fork-config.ts';
import type { Message } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import type { RunSource, Store } from '../../store/contracts/store.ts';
import type { Logger } from '../../util/logger.ts';
import type { PrivateCopy, Workspaces } from '../../workspace/workspaces.ts';

export interface ModelCallRequest {
  systemPrompt: string | undefined;
  tools: unknown[];
  messages: Message[];
}

/** What experiments need of the fork service. */
export interface TrialForks {
  /** Runs nothing. Throws for a config that is not valid. */
  plan(config: ForkConfig, permission: { mayCauseEffects: true }): Promise<PlanReport>;
  /** Undefined if the config changes nothing about the agent. */
  resolveAgent(config: ForkConfig, signal: AbortSignal): Promise<ResolvedAgent | undefined>;
  systemPromptOf(config: ForkConfig, signal: AbortSignal): Promise<string | undefined>;
  runTrial(
    config: ForkConfig,
    trial: {
      experimentId: string;
      signal: AbortSignal;
      lookups: LookupCache;
      keepCopy?(copy: PrivateCopy): void;
      isSettled?(runId: string): Promise<boolean>;
      beforeModelCall(request: ModelCallRequest): Promise<void>;
      afterModelCall(output: Message): void;
    },
  ): Promise<DebugRun>;
}

export interface ExperimentParts {
  store: RunSource & Pick<Store, 'isOpen' | 'upkeep' | 'experiments'>;
  forks: TrialForks;
  workspaces: Workspaces;
  host: Pick<Host, 'model' | 'describeCall'> & { tools?: Pick<ToolPort, 'refusals'> };
  logger: Logger;
}
