import type { OpenClawConfig, OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';

export type Runtime = OpenClawPluginApi['runtime'];
export type EmbeddedRunParams = Parameters<Runtime['agent']['runEmbeddedAgent']>[0];
export type SessionEntry = NonNullable<ReturnType<Runtime['agent']['session']['getSessionEntry']>>;

/** The config as it is now. `api.config` is only the one that the plugin was loaded with. */
export function currentConfig(runtime: Runtime): OpenClawConfig {
  return runtime.config.current() as OpenClawConfig;
}

const SCOPES: unique symbol = Symbol.for('openclaw.pluginInstanceInvocation');

interface Scopes {
  runFrame?<T>(frame: undefined, work: () => T): T;
}

/**
 * Runs `work`, and all that it starts, outside OpenClaw's async plugin scope. A service that a reload starts inherits
 * the reload's scope, which is retired moments later, and no model can then be prepared from it. The SDK has no call
 * for leaving it, so this uses the host's own holder where that exists.
 */
export function outsidePluginScope<T>(work: () => T): T {
  const scopes = (globalThis as { [SCOPES]?: Scopes })[SCOPES];
  return scopes?.runFrame ? scopes.runFrame(undefined, work) : work();
}
