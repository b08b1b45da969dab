import type { OpenClawConfig, OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';

export type Runtime = OpenClawPluginApi['runtime'];
export type EmbeddedRunParams = Parameters<Runtime['agent']['runEmbeddedAgent']>[0];
export type SessionEntry = NonNullable<ReturnType<Runtime['agent']['session']['getSessionEntry']>>;

/** The config as it is now. `api.config` is only the one that the plugin was loaded with. */
export function currentConfig(runtime: Runtime): OpenClawConfig {
  return runtime.config.current() as OpenClawConfig;
}
