import type { AgentSetup } from '../host/contract.ts';
import type { Settings } from '../settings.ts';
import type { StoreStatus } from '../store/contracts/upkeep.ts';
import { forkQuotaIsFull, forksAreOutOfQuota } from '../store/fork-quota.ts';
import { confinementObstacle } from '../workspace/confinement/self-test.ts';
import type { AppContext, Services } from './services.ts';
import { type ProcessStatus, pendingOptionsOf, problemsOf } from './status.ts';

export interface AgentStatus extends AgentSetup {
  excluded: boolean;
}

/** How the service is doing. What takes work is a function, so that only a caller who asks for it waits. */
export interface ServiceStatus extends Pick<Services, 'monitor' | 'mirror' | 'otlp'> {
  process?: ProcessStatus;
  auth: Settings['auth'];
  servesFleet: boolean;
  store(): Promise<StoreStatus>;
  problems(): Promise<string[]>;
  pendingOptions(): string[];
  agents(): Promise<AgentStatus[]>;
  confinementObstacle: typeof confinementObstacle;
}

export function statusOf({ services }: AppContext): ServiceStatus {
  const { monitor, process, mirror, otlp, settings, store, savedOptions } = services;
  let stored: Promise<StoreStatus> | undefined;
  const storeStatus = (): Promise<StoreStatus> => {
    stored ??= store.upkeep.status();
    return stored;
  };
  return {
    monitor,
    process,
    mirror,
    otlp,
    auth: settings.auth,
    servesFleet: store.isFleet,
    store: storeStatus,
    async problems() {
      const problems = problemsOf(monitor, await storeStatus());
      if (await forksAreOutOfQuota(store, settings.forkQuotaMb)) problems.push(forkQuotaIsFull(settings.forkQuotaMb));
      return problems;
    },
    pendingOptions: () => pendingOptionsOf(savedOptions),
    async agents() {
      const { excludeAgents } = savedOptions?.exclusions ?? settings;
      return ((await services.host.model?.agents?.()) ?? []).map((agent) => ({
        ...agent,
        excluded: excludeAgents.includes(agent.agentId),
      }));
    },
    confinementObstacle,
  };
}
