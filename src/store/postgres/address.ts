/** Reads a database's URL as `psql` does. The driver gives `sslmode` and `sslrootcert` other meanings. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { type ConnectionOptions, getCACertificates } from 'node:tls';
import { messageOf, UserError } from '../../model/errors.ts';

/** False for a connection in plain text. */
export type Encryption = ConnectionOptions | false;

export interface Address {
  /** Without its parameters for TLS. */
  url: string;
  /** The ways to connect, in the order in which to try them. */
  encryptions: Encryption[];
}

/** For each `sslmode`, whether each try uses TLS. */
const TRIES = new Map([
  ['disable', [false]],
  ['allow', [false, true]],
  ['prefer', [true, false]],
  ['require', [true]],
  ['verify-ca', [true]],
  ['verify-full', [true]],
]);
const TLS_PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslpassword'];
const SYSTEM = 'system';

const invalid = (message: string): UserError => new UserError('INVALID_INPUT', message);

/** Throws if the URL is not valid, or names a file that cannot be read. */
export function readAddress(text: string): Address {
  const url = URL.parse(text);
  if (!url || !/^postgres(ql)?:$/.test(url.protocol)) {
    const form = 'postgres://user:password@host/database, with any special character in the password percent-encoded';
    throw invalid(`The database's URL must have the form ${form}.`);
  }
  const isLocalSocket = /^(\/|%2f)/i.test(url.searchParams.get('host') || url.hostname || (process.env.PGHOST ?? ''));
  const encryptions = isLocalSocket ? [false as const] : encryptionsOf(url.searchParams);
  for (const name of TLS_PARAMETERS) url.searchParams.delete(name);
  return { url: url.href, encryptions };
}

const setting = (parameters: URLSearchParams, name: string): string | undefined =>
  parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;

function fileOf(parameters: URLSearchParams, name: string, usualName: string): Buffer | undefined {
  const usual = join(homedir(), '.postgresql', usualName);
  const path = setting(parameters, name) ?? (existsSync(usual) ? usual : undefined);
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (error) {
    throw invalid(`The database's ${name} cannot be read: ${messageOf(error)}`);
  }
}

function encryptionsOf(parameters: URLSearchParams): Encryption[] {
  const trustsSystem = setting(parameters, 'sslrootcert') === SYSTEM;
  const usualMode = trustsSystem ? 'verify-full' : parameters.get('ssl') === 'true' ? 'require' : 'prefer';
  const mode = setting(parameters, 'sslmode') ?? usualMode;
  const tries = TRIES.get(mode);
  if (!tries) throw invalid(`The database's sslmode must be one of ${[...TRIES.keys()].join(', ')}.`);
  // Anybody can get a certificate from a public authority, so only the name in it proves anything.
  if (trustsSystem && mode !== 'verify-full') throw invalid('sslrootcert=system needs sslmode=verify-full.');
  if (mode === 'disable') return [false];

  const roots = trustsSystem ? undefined : fileOf(parameters, 'sslrootcert', 'root.crt');
  if (mode === 'verify-ca' && !roots) throw invalid('sslmode=verify-ca needs sslrootcert, the file of the authority.');
  const checks: ConnectionOptions =
    mode === 'verify-full'
      ? { rejectUnauthorized: true, ca: roots ?? [...getCACertificates('default'), ...getCACertificates('system')] }
      : { rejectUnauthorized: roots !== undefined, ca: roots, checkServerIdentity: () => undefined };
  const tls: ConnectionOptions = {
    ...checks,
    cert: fileOf(parameters, 'sslcert', 'postgresql.crt'),
    key: fileOf(parameters, 'sslkey', 'postgresql.key'),
    passphrase: parameters.get('sslpassword') ?? undefined,
  };
  return tries.map((usesTls) => usesTls && tls);
}
