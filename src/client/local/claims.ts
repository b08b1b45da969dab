import { hash, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { systemCodeOf } from '../../model/errors.ts';
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from '../../util/private-files.ts';
import { DEFAULTS } from '../product.ts';
import { expandHome } from './addresses.ts';
import {
  configFileOf,
  defaultProfileOf,
  pluginEntryIn,
  readConfigFile,
  stateDirOf,
  valueAt,
} from './openclaw-config.ts';

// The default store and the default ports go to the gateway that asks first. A claim is a file that names it.

export const standardStore = (): string => expandHome(DEFAULTS.storeDir);
export const storeClaimFile = (): string => join(standardStore(), '.claim');
export const portClaimFile = (port: number): string => join(dirname(standardStore()), 'ports', String(port));

/** One name for a state folder, however it was reached. */
export const gatewayOf = (stateDir: string): string => (existsSync(stateDir) ? realpathSync(stateDir) : stateDir);

export function claimantOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** Says whether the claim is this gateway's now. Of two that ask at once, one gets it. */
export function claim(file: string, gateway: string): boolean {
  if (existsSync(file)) return claimantOf(file) === gateway;
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: OWNER_ONLY_FOLDER });
  try {
    writeFileSync(draft, `${gateway}\n`, { mode: OWNER_ONLY_FILE });
    // A link appears whole or not at all, and never replaces a file.
    linkSync(draft, file);
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return claimantOf(file) === gateway;
}

export function ownStoreOf(gateway: string): string {
  const name = `${basename(gateway).replace(/^\.+/, '')}-${hash('sha256', gateway).slice(0, 8)}`;
  return join(dirname(standardStore()), 'gateways', name);
}

/** The store of a gateway whose config names none. This claims nothing. */
export function defaultStoreOf(gateway: string): string {
  const own = ownStoreOf(gateway);
  const claimant = claimantOf(storeClaimFile()) ?? (existsSync(own) ? own : earlierUserOfStandardStore());
  return claimant === undefined || claimant === gateway ? standardStore() : own;
}

/** A store from before there were claims is taken to be the default profile's, if that is set up to use it. */
function earlierUserOfStandardStore(): string | undefined {
  if (!existsSync(standardStore())) return undefined;
  const env = defaultProfileOf(process.env);
  const entry = pluginEntryIn(readConfigFile(configFileOf(env)));
  const storeDir = valueAt(entry, 'config', 'storeDir');
  const usesIt = entry !== undefined && (typeof storeDir !== 'string' || expandHome(storeDir) === standardStore());
  return usesIt ? gatewayOf(stateDirOf(env)) : undefined;
}
