import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';
import { PLUGIN_ID } from './live.ts';

/** The port and the store open only here: the `openclaw` command loads plugins too, but starts no service. */
export function registerService(api: OpenClawPluginApi): void {
  let started: Promise<() => Promise<void>> | undefined;
  api.registerService({
    id: PLUGIN_ID,
    async start() {
      started = import('./start.ts').then(({ startDebugger }) => startDebugger(api));
      await started;
    },
    async stop() {
      const stop = await started?.catch(() => undefined);
      started = undefined;
      await stop?.();
    },
  });
}
