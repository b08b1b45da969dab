import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { OpenClawPluginApi, OpenClawPluginServiceContext } from 'openclaw/plugin-sdk/plugin-entry';
import { getPluginRuntimeGatewayRequestScope } from 'openclaw/plugin-sdk/plugin-runtime';
import { CONVERSATION_ACCESS_REMEDY, PLUGIN_ID } from '../../src/client/product.ts';
import { SavedOptions } from '../../src/gateways/saved-options.ts';
import type { Options } from '../../src/settings.ts';
import type { Logger } from '../../src/util/logger.ts';
import { PortServer } from '../process/gateway/port-server.ts';
import { type Attachment, Supervisor } from '../process/gateway/supervisor.ts';
import { FAULT } from '../process/protocol.ts';
import { HostObserver } from './capture/gateway/observer.ts';
import { isEnding } from './capture/host-events.ts';
import { CodexRelay } from './codex-relay.ts';
import { HeldCalls } from './held-calls.ts';
import { createHistoryPort } from './history.ts';
import { currentConfig } from './host.ts';
import { live } from './live.ts';
import { createPorts } from './ports.ts';

/**
 * The process runs from the installed package, and not from the copy that this module was loaded from, which the host
 * deletes at the next reload. An install from git has no build, and Node runs its source.
 */
function debuggerEntry({ rootDir, source }: OpenClawPluginApi): string {
  const root = rootDir ?? join(source, '..', '..', '..');
  const isBuilt = import.meta.url.endsWith('.js');
  return join(root, isBuilt ? 'dist/plugin/openclaw/debugger-main.js' : 'plugin/openclaw/debugger-main.ts');
}

/** Every version keeps its process under this key, so that the next can end it. */
const PROCESS_KEY: unique symbol = Symbol.for('@ocdb/plugin/live');

interface KeptProcess {
  /** `build` tells one installed copy of the plugin from another. */
  process?: { build: string; supervisor: Supervisor };
}

/** The process is kept through a reload, with the runs that it is recording, unless the plugin was updated. */
function supervisorOf(entry: string): Supervisor {
  const holder = globalThis as { [PROCESS_KEY]?: KeptProcess };
  holder[PROCESS_KEY] ??= {};
  const kept = holder[PROCESS_KEY];
  const build = `${entry} ${statSync(entry, { throwIfNoEntry: false })?.ctimeMs}`;
  if (kept.process?.build !== build || kept.process.supervisor.hasEnded) {
    kept.process = { build, supervisor: new Supervisor(entry, {}, kept.process?.supervisor) };
  }
  return kept.process.supervisor;
}

/** Connects the hooks and the ports to the debugger process, and gives the function that takes the ports back. */
export function startDebugger(api: OpenClawPluginApi, context: OpenClawPluginServiceContext): () => Promise<void> {
  const { runtime } = api;
  const { stateDir, serviceHealth } = context;
  const options: Options = api.pluginConfig ?? {};
  const logger: Logger = {
    info: (message) => api.logger.info(`[ocdt] ${message}`),
    warn: (message) => api.logger.warn(`[ocdt] ${message}`),
    error: (message) => api.logger.error(`[ocdt] ${message}`),
  };
  // Without the grant OpenClaw drops the conversation hooks, and tells the plugin nothing.
  const conversationAccess =
    currentConfig(runtime).plugins?.entries?.[PLUGIN_ID]?.hooks?.allowConversationAccess === true;
  if (!conversationAccess) logger.warn(CONVERSATION_ACCESS_REMEDY);

  // One for all reloads, so that a call which a reload let go is still recorded with its pause.
  live.holds ??= new HeldCalls();
  const { holds } = live;
  const hooks = currentConfig(runtime).plugins?.entries?.[PLUGIN_ID]?.hooks;
  holds.hookLimitMs = hooks?.timeouts?.before_tool_call ?? hooks?.timeoutMs;
  const namedFile = process.env.OPENCLAW_CONFIG_PATH?.trim().replace(/^~(?=[/\\])/, homedir);
  const configFile = resolve(namedFile || join(stateDir, 'openclaw.json'));
  const saved = new SavedOptions(options, { configFile, stateDir, pluginId: PLUGIN_ID });
  const attachment: Attachment = {
    setup: {
      options: JSON.parse(JSON.stringify(options)),
      stateDir,
      configFile,
      hostVersion: runtime.version,
      conversationAccess,
    },
    ports: new PortServer({
      ...createPorts(runtime),
      holds,
      history: createHistoryPort(runtime, () => saved.exclusions),
    }),
    logger,
    onHealth(problem) {
      const failure = problem ?? (conversationAccess ? undefined : CONVERSATION_ACCESS_REMEDY);
      if (failure) serviceHealth?.reportFailure(new Error(failure));
      else serviceHealth?.clearFailure();
    },
  };
  const supervisor = supervisorOf(debuggerEntry(api));
  supervisor.attach(attachment);

  const scansWorkspace = options.workspace?.record !== false;
  let lastFault: string | undefined;
  // These outlast the service, for the events that come between a reload's stop and its start.
  live.supervisor = supervisor;
  live.relay ??= new CodexRelay(() => getPluginRuntimeGatewayRequestScope()?.pluginRegistry);
  live.observer = new HostObserver({
    runtime,
    exclusions: () => saved.exclusions,
    forward(name, event, hostContext, startsScan = false) {
      supervisor.send(name, event, hostContext, scansWorkspace && startsScan);
      // A gateway that is stopping may exit as soon as its last run has ended.
      if ('phase' in event && isEnding(event)) supervisor.flush();
    },
    onFault(message) {
      if (message !== lastFault) logger.error(message);
      lastFault = message;
      supervisor.send(FAULT, { message }, {});
    },
  });
  return () => supervisor.detach(attachment);
}
