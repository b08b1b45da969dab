import { readServiceUrl } from '../../src/http/token.ts';
import { expandHome, optionsSchema } from '../../src/settings.ts';
import { invalid } from '../errors.ts';
import { type HostConfig, readHostConfig } from './host-config.ts';

export interface Place {
  storeDir?: string;
  url?: string;
}

export interface Location {
  url: string;
  storeDir: string;
  /** The port that this store's service is meant to have. */
  port: number;
  /** The user named a store and no address, so any other store's service is the wrong one. */
  wantsThisStore: boolean;
  hostConfig: HostConfig | undefined;
}

function baseUrl(given: string): string {
  const url = URL.parse(given.includes('://') ? given : `http://${given}`);
  if (url?.username || url?.password) throw invalid('The address must hold no credentials. Set OCDT_TOKEN instead.');
  if (!url || !['http:', 'https:'].includes(url.protocol)) {
    throw invalid(`"${given}" is not the address of a service. Give one such as http://127.0.0.1:7887.`);
  }
  return url.origin + url.pathname.replace(/\/(graphql\/?)?$/, '');
}

/** Flags win over the environment, that over the caller's defaults, and those over what is found on disk. */
export function locate(flags: Place, env: NodeJS.ProcessEnv, defaults: Place): Location {
  const standard = optionsSchema.parse({});
  const hostConfig = readHostConfig(env);
  const namedStore = flags.storeDir || env.OCDT_STORE_DIR || defaults.storeDir;
  const namedUrl = flags.url || env.OCDT_URL || defaults.url;
  const hostStore = expandHome(hostConfig?.storeDir ?? standard.storeDir);
  const storeDir = namedStore ? expandHome(namedStore) : hostStore;
  const port = (storeDir === hostStore && hostConfig?.port) || standard.port;
  return {
    url: baseUrl(namedUrl || readServiceUrl(storeDir) || `http://${standard.host}:${port}`),
    storeDir,
    port,
    wantsThisStore: Boolean(namedStore) && !namedUrl,
    hostConfig,
  };
}
