import type { Settings } from '../settings.ts';
import type { StoreStatus } from '../store/contracts/upkeep.ts';
import { confinementObstacle } from '../workspace/confinement/self-test.ts';
import type { AppContext, Services } from './services.ts';
import { pendingOptionsOf } from './status.ts';

/** How the service is doing. What takes work is a function, so that only a caller who asks for it waits. */
export interface ServiceStatus extends Pick<Services, 'monitor' | 'process' | 'mirror' | 'otlp'> {
  auth: Settings['auth'];
  servesFleet: boolean;
  store(): Promise<StoreStatus>;
  pendingOptions(): string[];
  confinementObstacle: typeof confinementObstacle;
}

export function statusOf({ services }: AppContext): ServiceStatus {
  const { monitor, process, mirror, otlp, settings, store, savedOptions } = services;
  let stored: Promise<StoreStatus> | undefined;
  return {
    monitor,
    process,
    mirror,
    otlp,
    auth: settings.auth,
    servesFleet: store.isFleet,
    store() {
      stored ??= store.upkeep.status();
      return stored;
    },
    pendingOptions: () => pendingOptionsOf(savedOptions),
    confinementObstacle,
  };
}
