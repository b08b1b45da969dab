import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { freePort, waitFor } from '../../demo/harness/waiting.ts';
import { findPgBouncer } from '../../scripts/find-postgres.mjs';
import { query } from './postgres.ts';
import { scratchDir } from './scratch.ts';

/** Puts a real PgBouncer before the database until the test ends, and gives the URL that leads through it. */
export async function throughPgBouncer(databaseUrl: string, settings: Record<string, string | number>) {
  const program = findPgBouncer();
  if (!program) throw new Error('This needs PgBouncer. `npm test` fetches it, or put pgbouncer on PATH.');
  const dir = scratchDir();
  const url = new URL(databaseUrl);
  const port = await freePort();
  const all = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    ...settings,
  };
  const lines = Object.entries({ ...all, auth_file: 'users' }).map(([name, value]) => `${name} = ${value}`);
  writeFileSync(join(dir, 'users'), `"${url.username}" "${url.password}"\n`);
  writeFileSync(
    join(dir, 'config'),
    ['[databases]', `* = host=127.0.0.1 port=${url.port}`, '[pgbouncer]', ...lines, ''].join('\n'),
  );
  // It refuses to stay root.
  const user = process.getuid?.() === 0 ? ['--user=nobody'] : [];
  const pooler = spawn(program, [...user, '--quiet', 'config'], { cwd: dir, stdio: 'ignore' });
  const ended = once(pooler, 'exit');
  onTestFinished(async () => {
    pooler.kill('SIGKILL');
    await ended;
  });
  url.port = String(port);
  await waitFor('PgBouncer to start', () => query(url.href, 'SELECT 1').catch(() => false));
  return url.href;
}
