import { isAbsolute } from 'node:path';
import { isLoopback } from '../../src/client/local/addresses.ts';
import {
  configFileOf,
  readConfigFile,
  stateDirOf,
  substitute,
  valueAt,
  variablesOf,
} from '../../src/client/local/openclaw-config.ts';
import { PLUGIN_ID } from '../../src/client/product.ts';

/** What the user's openclaw.json says of this plugin. */
export interface HostConfig {
  path: string;
  hasEntry: boolean;
  /** The setting that keeps the plugin from loading. */
  blockedBy: string | undefined;
  conversationAccess: boolean;
  storeDir: string | undefined;
  /** `storeDir` rests on a variable, the home or the working folder, which may be others in the gateway than here. */
  storeDirVaries: boolean;
  port: number | undefined;
  guardsReading: boolean;
}

function blockerOf(plugins: unknown): string | undefined {
  const [allow, deny] = [valueAt(plugins, 'allow'), valueAt(plugins, 'deny')];
  if (valueAt(plugins, 'enabled') === false) return 'plugins.enabled';
  if (Array.isArray(deny) && deny.includes(PLUGIN_ID)) return 'plugins.deny';
  if (Array.isArray(allow) && allow.length > 0 && !allow.includes(PLUGIN_ID)) return 'plugins.allow';
  return valueAt(plugins, 'entries', PLUGIN_ID, 'enabled') === false
    ? `plugins.entries.${PLUGIN_ID}.enabled`
    : undefined;
}

/** Undefined where there is no such file, or it cannot be read. */
export function readHostConfig(env: NodeJS.ProcessEnv): HostConfig | undefined {
  const path = configFileOf(env);
  const config = readConfigFile(path);
  if (config === undefined) return undefined;
  const plugins = valueAt(config, 'plugins');
  const entry = valueAt(plugins, 'entries', PLUGIN_ID);
  const variables = variablesOf(config, stateDirOf(env), env);
  const option = (name: string): unknown => valueAt(entry, 'config', name);
  // A value that cannot be worked out here is taken to be one that guards.
  const guards = (name: string, test: (value: string) => boolean): boolean => {
    const value = substitute(option(name), variables);
    return option(name) !== undefined && (value === undefined || test(value));
  };
  const storeDir = substitute(option('storeDir'), variables);
  const port = option('port');
  return {
    path,
    hasEntry: entry !== undefined,
    blockedBy: blockerOf(plugins),
    conversationAccess: valueAt(entry, 'hooks', 'allowConversationAccess') === true,
    storeDir,
    storeDirVaries: storeDir === undefined || storeDir !== option('storeDir') || !isAbsolute(storeDir),
    port: typeof port === 'number' ? port : undefined,
    guardsReading: guards('auth', (auth) => auth === 'all') || guards('host', (host) => !isLoopback(host)),
  };
}
