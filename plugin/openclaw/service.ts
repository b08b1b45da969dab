import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { outsidePluginScope } from './host.ts';
import { startDebugger } from './start.ts';

/** The host allows all of its services 5 seconds to stop, and fails a reload that takes longer. */
const STOP_WAIT_MS = 1000;

/** The debugger starts only here: the `openclaw` command loads plugins too, but starts no service. */
export function registerService(api: OpenClawPluginApi): void {
  let stopDebugger: (() => Promise<void>) | undefined;
  api.registerService({
    id: PLUGIN_ID,
    start(context) {
      stopDebugger = outsidePluginScope(() => startDebugger(api, context));
    },
    async stop() {
      const stopping = stopDebugger && outsidePluginScope(stopDebugger);
      stopDebugger = undefined;
      await Promise.race([stopping, sleep(STOP_WAIT_MS, undefined, { ref: false })]);
    },
  });
}
