import type { Runtime } from '../host.ts';
import { HostObserver } from './gateway/observer.ts';
import { RunRouter } from './run-router.ts';

type Parts = ConstructorParameters<typeof RunRouter>[0] & { runtime: Runtime };

function optionsOf(runtime: Runtime): object | undefined {
  try {
    return runtime.config.current().plugins?.entries?.['openclaw-debug-toolkit']?.config;
  } catch {
    return undefined;
  }
}

/** Both halves of recording in one process. */
export class HostEventRouter extends HostObserver {
  readonly #runs: RunRouter;

  constructor(parts: Parts) {
    const runs = new RunRouter(parts);
    super({
      runtime: parts.runtime,
      exclusions: { excludeAgents: [], excludeSessions: [], ...optionsOf(parts.runtime) },
      forward: (name, event, context) => runs.receive(name, event, context),
      onFault(message) {
        parts.logger.error(message);
        parts.monitor.fault(message);
      },
    });
    this.#runs = runs;
  }

  close(): void {
    this.#runs.close();
  }
}
