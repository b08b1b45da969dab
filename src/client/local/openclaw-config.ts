/** Where OpenClaw keeps its state and its config, and how that file is read. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseEnv } from 'node:util';
import JSON5 from 'json5';
import { isRecord } from '../../model/json.ts';
import { PLUGIN_ID } from '../product.ts';
import { expandHome } from './addresses.ts';

type Env = NodeJS.ProcessEnv;

const given = (value: string | undefined): string | undefined => value?.trim() || undefined;

/** The state folder of the gateway that an environment names, which is what tells one gateway from another. */
export function stateDirOf(env: Env): string {
  const profile = given(env.OPENCLAW_PROFILE);
  const suffix = profile && profile.toLowerCase() !== 'default' ? `-${profile}` : '';
  return expandHome(given(env.OPENCLAW_STATE_DIR) ?? join(given(env.OPENCLAW_HOME) ?? '~', `.openclaw${suffix}`));
}

export function configFileOf(env: Env): string {
  return expandHome(given(env.OPENCLAW_CONFIG_PATH) ?? join(stateDirOf(env), 'openclaw.json'));
}

/** The environment that names the same user's default profile. */
export const defaultProfileOf = ({ OPENCLAW_HOME }: Env): Env => ({ OPENCLAW_HOME });

export const pluginEntryIn = (config: unknown): unknown => valueAt(config, 'plugins', 'entries', PLUGIN_ID);

/** As in OpenClaw. It also ends a circle of includes. */
const MAX_INCLUDE_DEPTH = 10;

export function valueAt(root: unknown, ...path: string[]): unknown {
  return path.reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
}

/** An `openclaw.json` with its `$include`s put in. Undefined where a file is missing or cannot be read. */
export function readConfigFile(path: string, beforeReading?: (path: string) => void): unknown {
  try {
    return readWithIncludes(path, 0, beforeReading);
  } catch {
    return undefined;
  }
}

function readWithIncludes(path: string, depth: number, beforeReading?: (path: string) => void): unknown {
  if (depth > MAX_INCLUDE_DEPTH) throw new Error(`${path} is included too deeply.`);
  const expand = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(expand);
    if (!isRecord(value)) return value;
    const { $include = [], ...siblings } = value;
    const own = Object.entries(siblings).map(([key, item]) => [key, expand(item)]);
    const parts = [$include]
      .flat()
      .map((file) => readWithIncludes(resolve(dirname(path), String(file)), depth + 1, beforeReading));
    return (own.length > 0 || parts.length === 0 ? [...parts, Object.fromEntries(own)] : parts).reduce(merge);
  };
  beforeReading?.(path);
  return expand(JSON5.parse(readFileSync(path, 'utf8')));
}

function merge(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isRecord(earlier) || !isRecord(later)) return later;
  const merged = Object.entries(later).map(([key, value]) => [key, merge(earlier[key], value)]);
  return { ...earlier, ...Object.fromEntries(merged) };
}

/** What `${VAR}` stands for in a config: the environment, then the state folder's `.env`, then the config's own `env`. */
export function variablesOf(config: unknown, stateDir: string, env: NodeJS.ProcessEnv): Record<string, unknown> {
  const file = join(stateDir, '.env');
  const inline = [valueAt(config, 'env'), valueAt(config, 'env', 'vars')].filter(isRecord);
  let fromFile = {};
  try {
    if (existsSync(file)) fromFile = parseEnv(readFileSync(file, 'utf8'));
  } catch {
    // It may be another user's, and then its variables count as not set.
  }
  return Object.assign({}, ...inline, fromFile, env);
}

/** Undefined for what is no text, or names a variable that is not set. */
export function substitute(value: unknown, variables: Record<string, unknown>): string | undefined {
  if (typeof value !== 'string') return undefined;
  let isWhole = true;
  const text = value.replace(/(\$?)(\$\{([A-Z_][A-Z0-9_]*)\})/g, (_, escaped, literal, name) => {
    if (escaped) return literal;
    if (!variables[name]) isWhole = false;
    return String(variables[name]);
  });
  return isWhole ? text : undefined;
}
