import { createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { systemCodeOf } from '../../model/errors.ts';
import { isRecord } from '../../model/json.ts';
import { OWNER_ONLY_FILE, replaceFile } from '../../util/private-files.ts';

const TOKEN_FILE = '.token';
const SERVICE_FILE = '.service.json';

export const newSecret = (): string => randomBytes(32).toString('base64url');

export const sameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function readToken(storeDir: string): string | undefined {
  return readIfThere(join(storeDir, TOKEN_FILE))?.trim() || undefined;
}

/** The store's token, made on first use. */
export function ensureToken(storeDir: string): string {
  const path = join(storeDir, TOKEN_FILE);
  const token = readToken(storeDir);
  if (token) {
    chmodSync(path, OWNER_ONLY_FILE);
    return token;
  }
  const made = newSecret();
  replaceFile(path, `${made}\n`);
  return made;
}

/**
 * Shows a client that a service holds the token, before the client sends it there. The Host header is part of it,
 * so another port cannot pass the question on to the real service.
 */
export function proofOf(token: string, host: string, nonce: string): string {
  return createHmac('sha256', token).update(`${host.toLowerCase()}\n${nonce}`).digest('base64url');
}

/** What is signed has no line break, so no answer of `proofOf` can be this. */
export function tokenForUser(token: string, uid: number): string {
  return createHmac('sha256', token).update(`user ${uid}`).digest('base64url');
}

/** Tells the `ocdt` command where this store's service listens. Gives the function that takes the note away. */
export function noteServiceUrl(storeDir: string, url: string): () => void {
  const path = join(storeDir, SERVICE_FILE);
  replaceFile(path, `${JSON.stringify({ url, pid: process.pid })}\n`);
  return () => rmSync(path, { force: true });
}

/** A crash leaves the note behind, so what answers there must still give its proof. */
export function readServiceUrl(storeDir: string): string | undefined {
  try {
    const note: unknown = JSON.parse(readIfThere(join(storeDir, SERVICE_FILE)) ?? 'null');
    return isRecord(note) && typeof note.url === 'string' ? note.url : undefined;
  } catch {
    return undefined;
  }
}
