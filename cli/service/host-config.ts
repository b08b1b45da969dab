import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import JSON5 from 'json5';
import { isRecord } from '../../src/model/json.ts';
import { expandHome, PLUGIN_ID } from '../../src/settings.ts';

/** What the user's openclaw.json says of this plugin. */
export interface HostConfig {
  path: string;
  hasEntry: boolean;
  /** The setting that keeps the plugin from loading. */
  blockedBy: string | undefined;
  conversationAccess: boolean;
  storeDir: string | undefined;
  port: number | undefined;
  guardsReading: boolean;
}

function valueAt(root: unknown, ...path: string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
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
  const stateDir = env.OPENCLAW_STATE_DIR || join(env.OPENCLAW_HOME || '~', '.openclaw');
  const path = expandHome(env.OPENCLAW_CONFIG_PATH || join(stateDir, 'openclaw.json'));
  let plugins: unknown;
  try {
    plugins = valueAt(JSON5.parse(readFileSync(path, 'utf8')), 'plugins');
  } catch {
    return undefined;
  }
  const entry = valueAt(plugins, 'entries', PLUGIN_ID);
  const [storeDir, port] = [valueAt(entry, 'config', 'storeDir'), valueAt(entry, 'config', 'port')];
  return {
    path,
    hasEntry: entry !== undefined,
    blockedBy: blockerOf(plugins),
    conversationAccess: valueAt(entry, 'hooks', 'allowConversationAccess') === true,
    storeDir: typeof storeDir === 'string' ? storeDir : undefined,
    port: typeof port === 'number' ? port : undefined,
    guardsReading: valueAt(entry, 'config', 'auth') === 'all',
  };
}
