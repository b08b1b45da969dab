import type { Host } from '../../host/contract.ts';
import type { UserError } from '../../model/errors.ts';
import type { ForkConfig, ResolvedAgent, ToolPolicy } from '../../model/fork-config.ts';
import type { Message } from '../../model/message.ts';
import type { DebugRun } from '../../model/run.ts';
import type { RunSource, Store } from '../../store/contracts/store.ts';
import type { Logger } from '../../util/logger.ts';
import type { Workspaces } from '../../workspace/workspaces.ts';

export interface ModelCallRequest {
  systemPrompt: string | undefined;
  tools: unknown[];
  messages: Message[];
}

/** What experiments need of the fork service. */
export interface TrialForks {
  /** Runs nothing. Throws for a config that is not valid. */
  plan(
    config: ForkConfig,
    permission: { mayCauseEffects: true },
  ): Promise<{ refusal?: UserError; defaultPolicy: ToolPolicy }>;
  /** Undefined if the config changes nothing about the agent. */
  resolveAgent(config: ForkConfig, signal: AbortSignal): Promise<ResolvedAgent | undefined>;
  runTrial(
    config: ForkConfig,
    trial: {
      experimentId: string;
      signal: AbortSignal;
      beforeModelCall(request: ModelCallRequest): Promise<void>;
      afterModelCall(output: Message): void;
    },
  ): Promise<DebugRun>;
}

export interface ExperimentParts {
  store: RunSource & Pick<Store, 'isOpen' | 'upkeep' | 'experiments'>;
  forks: TrialForks;
  workspaces: Workspaces;
  host: Pick<Host, 'model' | 'describeCall'>;
  logger: Logger;
}
