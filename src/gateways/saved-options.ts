import { statSync } from 'node:fs';
import { readConfigFile, substitute, valueAt, variablesOf } from '../client/local/openclaw-config.ts';
import { isRecord } from '../model/json.ts';

/** What the options keep out of the store. */
export interface AllExclusions {
  excludeAgents: string[];
  excludeSessions: string[];
  workspace: { record: boolean; exclude: string[] };
}

interface Place {
  configFile: string;
  stateDir: string;
  pluginId: string;
}

function versionOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return '';
  }
}

function withVariables(value: unknown, variables: Record<string, unknown>): unknown {
  if (Array.isArray(value)) return value.map((item) => withVariables(item, variables));
  if (!isRecord(value)) return substitute(value, variables) ?? value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withVariables(item, variables)]));
}

/** The options are not checked here: a mistake in another one must not put an exclusion off. */
function exclusionsOf(...versions: unknown[]): AllExclusions {
  const names = (...path: string[]): string[] =>
    versions.flatMap((options) => valueAt(options, ...path)).filter((name) => typeof name === 'string');
  return {
    excludeAgents: names('excludeAgents'),
    excludeSessions: names('excludeSessions'),
    workspace: {
      record: versions.every((options) => valueAt(options, 'workspace', 'record') !== false),
      exclude: names('workspace', 'exclude'),
    },
  };
}

/**
 * The plugin's options as they were loaded, and as `openclaw.json` has them now. OpenClaw can put a reload off while a
 * turn runs, and an exclusion cannot wait for that. Asking costs one `stat` for each file of the config.
 */
export class SavedOptions {
  readonly loaded: unknown;
  readonly #place: Place;
  #versions: Map<string, string>;
  #saved: unknown;
  #exclusions: AllExclusions;

  constructor(loaded: unknown, place: Place) {
    this.loaded = loaded;
    this.#place = place;
    this.#versions = new Map([[place.configFile, '']]);
    this.#saved = loaded;
    this.#exclusions = exclusionsOf(loaded);
  }

  /** The last that could be read, since a file can be caught half written. */
  get saved(): unknown {
    this.#refresh();
    return this.#saved;
  }

  /** Those of both versions, so that only lifting one waits for the reload. The same object until the file changes. */
  get exclusions(): AllExclusions {
    this.#refresh();
    return this.#exclusions;
  }

  #refresh(): void {
    if (this.#versions.entries().every(([path, version]) => versionOf(path) === version)) return;
    const { configFile, stateDir, pluginId } = this.#place;
    this.#versions = new Map();
    const config = readConfigFile(configFile, (path) => this.#versions.set(path, versionOf(path)));
    const entry = valueAt(config, 'plugins', 'entries', pluginId);
    if (config === undefined) return;
    this.#saved = withVariables(valueAt(entry, 'config') ?? {}, variablesOf(config, stateDir, process.env));
    const turnedOff = valueAt(entry, 'enabled') === false ? { excludeSessions: ['*'] } : {};
    this.#exclusions = exclusionsOf(this.loaded, this.#saved, turnedOff);
  }
}
