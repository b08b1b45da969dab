import { existsSync, globSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { OWN_PROGRAMS } from './support.mjs';

/** The folder that holds PostgreSQL's server, if there is one. Debian keeps it off PATH. */
export function findPostgres() {
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    OWN_PROGRAMS,
    ...globSync('/usr/lib/postgresql/*/bin'),
  ];
  return folders.find((folder) => ['initdb', 'postgres'].every((name) => existsSync(join(folder, name))));
}

/** The pooler that is most often put before it. Debian keeps it in sbin. */
export function findPgBouncer() {
  const folders = [...(process.env.PATH ?? '').split(delimiter), OWN_PROGRAMS, '/usr/sbin'];
  return folders.map((folder) => join(folder, 'pgbouncer')).find(existsSync);
}
