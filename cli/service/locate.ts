import { expandHome } from '../../src/client/local/addresses.ts';
import { defaultStoreOf, gatewayOf, ownStoreOf, standardStore } from '../../src/client/local/claims.ts';
import { noteFileOfGateway, noteFileOfStore, readNote } from '../../src/client/local/notes.ts';
import { stateDirOf } from '../../src/client/local/openclaw-config.ts';
import { readServiceUrl } from '../../src/client/local/token.ts';
import { DEFAULTS } from '../../src/client/product.ts';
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
  /** The user named a store or a second gateway, and no address, so any other store's service is the wrong one. */
  wantsThisStore: boolean;
  /** The store's gateway asks for the token before anything is read. */
  guardsReading: boolean;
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

/** The store of the gateway that the environment names: what its config says, or else what its service noted. */
function storeOfGateway(stateDir: string, config: HostConfig | undefined): string {
  const gateway = gatewayOf(stateDir);
  const note = readNote(noteFileOfGateway(stateDir));
  // A state folder that was copied holds the note of the original.
  const noted = note?.stateDir === gateway ? note.storeDir : undefined;
  if (noted !== undefined && (config?.storeDirVaries ?? true)) return noted;
  const named = config?.storeDir === undefined ? standardStore() : expandHome(config.storeDir);
  return named === standardStore() && config?.hasEntry ? defaultStoreOf(gateway) : named;
}

/** Flags win over the environment, that over the caller's defaults, and those over what is found on disk. */
export function locate(flags: Place, env: NodeJS.ProcessEnv, defaults: Place): Location {
  const hostConfig = readHostConfig(env);
  const stateDir = stateDirOf(env);
  const namedStore = flags.storeDir || env.OCDT_STORE_DIR || defaults.storeDir;
  const namedUrl = flags.url || env.OCDT_URL || defaults.url;
  const hostStore = storeOfGateway(stateDir, hostConfig);
  const storeDir = namedStore ? expandHome(namedStore) : hostStore;
  const note = readNote(noteFileOfStore(storeDir));
  const configuredPort = storeDir === hostStore && hostConfig?.port !== DEFAULTS.port ? hostConfig?.port : undefined;
  const port = configuredPort || note?.port || DEFAULTS.port;
  // While a second gateway is down, the first may answer at the address that is left to guess.
  const isOneOfSeveral = storeDir === ownStoreOf(gatewayOf(stateDir)) || note?.port === 0;
  return {
    url: baseUrl(namedUrl || readServiceUrl(storeDir) || `http://${DEFAULTS.host}:${port}`),
    storeDir,
    port,
    wantsThisStore: (Boolean(namedStore) || isOneOfSeveral) && !namedUrl,
    guardsReading: Boolean(note?.guardsReading || hostConfig?.guardsReading),
    hostConfig,
  };
}
