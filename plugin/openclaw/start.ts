import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';
import { CONVERSATION_ACCESS_REMEDY, RecorderMonitor } from '../../src/recording/monitor.ts';
import type { Logger } from '../../src/util/logger.ts';
import { createPlugin } from '../create-plugin.ts';
import { HostEventRouter } from './capture/router.ts';
import { currentConfig } from './host.ts';
import { outsidePluginScope } from './host-scope.ts';
import { live, PLUGIN_ID } from './live.ts';
import { createPorts } from './ports.ts';

/** Starts the one live instance, and gives the function that stops it. */
export async function startDebugger(api: OpenClawPluginApi): Promise<() => Promise<void>> {
  const { runtime } = api;
  const logger: Logger = {
    info: (message) => api.logger.info(`[ocdt] ${message}`),
    warn: (message) => api.logger.warn(`[ocdt] ${message}`),
    error: (message) => api.logger.error(`[ocdt] ${message}`),
  };
  const monitor = new RecorderMonitor();
  monitor.hostVersion = runtime.version;
  // Without the grant OpenClaw drops the conversation hooks, and tells the plugin nothing.
  monitor.conversationAccess =
    currentConfig(runtime).plugins?.entries?.[PLUGIN_ID]?.hooks?.allowConversationAccess === true;
  if (!monitor.conversationAccess) logger.warn(CONVERSATION_ACCESS_REMEDY);

  const ports = createPorts(runtime);
  const plugin = outsidePluginScope(() => createPlugin(api.pluginConfig, { ...ports, logger, monitor }));
  const router = new HostEventRouter({ hooks: plugin.hooks, runtime, monitor, logger });
  live.router = router;

  // A store that cannot be opened is logged and tried again, so it does not fail the service.
  await plugin._ready.catch(() => {});

  return async () => {
    if (live.router === router) live.router = undefined;
    router.close();
    await plugin.close();
  };
}
