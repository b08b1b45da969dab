import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import {
  claim,
  claimantOf,
  defaultStoreOf,
  gatewayOf,
  ownStoreOf,
  portClaimFile,
  storeClaimFile,
} from '../client/local/claims.ts';
import { noteFileOfGateway, noteFileOfStore, readNote, writeNote } from '../client/local/notes.ts';
import { messageOf } from '../model/errors.ts';
import { resolveSettings, type Settings } from '../settings.ts';
import type { Logger } from '../util/logger.ts';

const MAX_GATEWAYS = 100;

/**
 * A gateway's settings, with a store and a port that no other gateway of this user has, and noted for the `ocdt`
 * command. OpenClaw fills the defaults in, so an option that has its default value counts as not set.
 */
export async function placeGateway(options: unknown, stateDir: string, logger: Logger): Promise<Settings> {
  const standard = resolveSettings({});
  const settings = resolveSettings(options);
  const gateway = gatewayOf(stateDir);
  const attempt = async (what: string, work: () => unknown): Promise<void> => {
    try {
      await work();
    } catch (error) {
      logger.warn(`${what}: ${messageOf(error)}`);
    }
  };

  if (settings.storeDir === standard.storeDir) {
    settings.storeDir = defaultStoreOf(gateway);
    await attempt('The store could not be marked as belonging to this gateway', () => {
      const lostRace = settings.storeDir === standard.storeDir && !claim(storeClaimFile(), gateway);
      if (lostRace) settings.storeDir = ownStoreOf(gateway);
    });
  }
  const hasOwnStore = settings.storeDir === ownStoreOf(gateway);
  if (hasOwnStore) logger.info(`${standard.storeDir} belongs to another gateway, so this one has a store of its own.`);
  if (settings.port === standard.port) {
    await attempt('No port could be reserved for this gateway', async () => {
      settings.port = await claimPort(gateway, settings, hasOwnStore);
    });
  }

  const { storeDir, port, auth } = settings;
  const other = readNote(noteFileOfStore(storeDir))?.stateDir;
  if (other !== undefined && other !== gateway && existsSync(other)) {
    logger.warn(`The gateway in ${other} has used ${storeDir} too. Give each gateway a storeDir of its own.`);
  }
  const note = { stateDir: gateway, storeDir, port, guardsReading: auth === 'all' };
  for (const file of [noteFileOfStore(storeDir), noteFileOfGateway(stateDir)]) {
    await attempt('The settings could not be noted for the ocdt command', () => writeNote(file, note));
  }
  return settings;
}

/** The default port goes with the default store, so a gateway with a store of its own starts from the next. */
async function claimPort(gateway: string, { host, port: first }: Settings, hasOwnStore: boolean): Promise<number> {
  const ports = Array.from({ length: MAX_GATEWAYS }, (_, offset) => first + offset).slice(hasOwnStore ? 1 : 0);
  const held = ports.find((port) => claimantOf(portClaimFile(port)) === gateway);
  if (held !== undefined) return held;
  for (const port of ports) {
    const claimant = claimantOf(portClaimFile(port));
    if (claimant !== undefined && existsSync(claimant)) continue;
    if (claimant !== undefined) rmSync(portClaimFile(port), { force: true });
    // The default port is worth waiting for, since the docs and the user's bookmarks name it.
    if ((port === first || (await isFree(host, port))) && claim(portClaimFile(port), gateway)) return port;
  }
  throw new Error(`the ports from ${first} to ${ports.at(-1)} are all taken`);
}

async function isFree(host: string, port: number): Promise<boolean> {
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
  } catch {
    return false;
  }
  await once(server.close(), 'close');
  return true;
}
