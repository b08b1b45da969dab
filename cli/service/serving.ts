import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DAY_MS } from '../../src/client/amounts.ts';
import { standardStore } from '../../src/client/local/claims.ts';
import type { Context } from '../command.ts';
import { invalid } from '../errors.ts';
import type { ServiceOptions } from './start-service.ts';

export interface ServeFlags {
  port?: number;
  host?: string;
  allowHost?: string[];
  databaseUrl?: string;
  /** In milliseconds. */
  keepFor?: number;
}

/** What `ocdt serve` serves, and how. */
export interface Serving {
  options: ServiceOptions & { storeDir: string; port: number };
  /** The fleet's database, in which case `storeDir` holds only the token and the service's address. */
  databaseUrl: string | undefined;
  /** The store is to be deleted at the end. */
  isScratch: boolean;
}

/** Makes the scratch folder, if one is needed. */
export function chooseServing({ flags, io, location }: Context, hasFiles: boolean, given: ServeFlags): Serving {
  // A gateway's machine may have the variable for its mirror, and a file that is looked at there must not go to the fleet.
  const namesLocalRuns = hasFiles || (flags.storeDir !== undefined && isStore(location.storeDir));
  const databaseUrl = given.databaseUrl || (namesLocalRuns ? undefined : io.env.OCDT_DATABASE_URL || undefined);
  if (databaseUrl && flags.storeDir && isStore(location.storeDir)) {
    throw invalid(`${location.storeDir} is a store. With a database, --store-dir names a folder for the token alone.`);
  }
  if (given.keepFor === 0) throw invalid('--keep-for: give a time that is longer than 0.');
  const isScratch = hasFiles && !flags.storeDir && !databaseUrl;
  const lasting = databaseUrl && !flags.storeDir ? join(dirname(standardStore()), 'fleet') : location.storeDir;
  const options = {
    storeDir: isScratch ? mkdtempSync(join(tmpdir(), 'ocdt-')) : lasting,
    port: given.port ?? location.port,
    host: given.host,
    allowedHosts: given.allowHost,
    // What the gateway keeps from its own user's programs must not lie open here.
    auth: location.guardsReading ? ('all' as const) : ('effects' as const),
    retention: { maxAgeDays: given.keepFor && given.keepFor / DAY_MS },
  };
  return { options, databaseUrl, isScratch };
}

const isStore = (folder: string): boolean => existsSync(join(folder, '.store', 'format.json'));
