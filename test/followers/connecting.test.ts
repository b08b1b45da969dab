import { execFile, execFileSync } from 'node:child_process';
import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { Connector, Session } from '../../src/store/postgres/connection.ts';
import { throughPgBouncer } from '../support/pgbouncer.ts';
import { query, usePostgres } from '../support/postgres.ts';
import { scratchDir } from '../support/scratch.ts';
import { recordTurn } from '../support/turns.ts';
import { gatewayOn, patiently, serverOn } from './fleet.ts';

const postgres = usePostgres();

describe('through PgBouncer', () => {
  it('in session mode, a gateway copies, and a server hears of it, searches and deletes', async () => {
    const url = await throughPgBouncer(await postgres.server.createDatabase(), { pool_mode: 'session' });
    const [fleet, gateway] = [await serverOn(url), await gatewayOn(url, 'a')];
    const told = vi.fn();
    fleet.changes.onChange(told);
    recordTurn(gateway.hooks, { runId: 'r' });
    await gateway.copied();

    await expect.poll(() => told.mock.calls.length, patiently).toBeGreaterThan(0);
    expect(await fleet.textSearch.search({ text: 'was busy', limit: 9 })).toMatchObject([{ runId: 'r@a' }]);
    await fleet.upkeep.deleteRun('r@a');
    expect(await fleet.listRuns()).toEqual([]);
  });

  it('in session mode, a gateway that gets the last connection of the pool copies', async () => {
    const url = await throughPgBouncer(await postgres.server.createDatabase(), {
      pool_mode: 'session',
      default_pool_size: 1,
    });
    const gateway = await gatewayOn(url, 'a');
    recordTurn(gateway.hooks, { runId: 'r' });
    await gateway.copied();
    expect(gateway.logger.lines).toEqual([]);
  });

  it.each([
    { pool_mode: 'transaction' },
    { pool_mode: 'transaction', server_round_robin: 1, min_pool_size: 5 },
    { pool_mode: 'transaction', default_pool_size: 1 },
    { pool_mode: 'statement' },
  ])('with %j, both are refused with the reason, and leave no lock behind', async (settings) => {
    const direct = await postgres.server.createDatabase();
    const url = await throughPgBouncer(direct, settings);

    await expect(serverOn(url)).rejects.toThrow('pool_mode = session');
    expect(await (await gatewayOn(url, 'a')).failure()).toContain('pool_mode = session');
    const locks =
      "SELECT FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory' AND datname = current_database()";
    expect(await query(direct, locks)).toEqual([]);
  });
});

describe('TLS', () => {
  const IS_ENCRYPTED = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
  const inData = (name) => join(postgres.server.dir, 'data', name);
  const urlWith = (parameters, host = '127.0.0.1', database = 'postgres') =>
    `${postgres.server.urlOf(database).replace('127.0.0.1', host)}?${parameters.replace(/\w+\.crt/, inData)}`;

  async function byUs(url) {
    let session: Session | undefined;
    try {
      session = new Session(new Connector(url), 10_000);
      await session.connect();
      return (await session.all(IS_ENCRYPTED))[0].ssl ? 'encrypted' : 'plain';
    } catch {
      return 'refused';
    } finally {
      session?.destroy();
    }
  }

  const byPsql = (url) =>
    promisify(execFile)('psql', ['-XAtwc', IS_ENCRYPTED, url]).then(
      ({ stdout }) => (stdout.trim() === 't' ? 'encrypted' : 'plain'),
      (error) => (error.code === 2 ? 'refused' : Promise.reject(error)),
    );

  beforeEach(() => {
    vi.stubEnv('HOME', scratchDir());
    return () => vi.unstubAllEnvs();
  });

  it.each([
    ['', 'plain'],
    ['sslmode=prefer', 'plain'],
    ['sslmode=require', 'refused'],
  ])('with a server that has none, "%s" is %s, as for psql', async (parameters, outcome) => {
    expect([await byUs(urlWith(parameters)), await byPsql(urlWith(parameters))]).toEqual([outcome, outcome]);
  });

  describe('with a self-signed certificate', () => {
    beforeAll(async () => {
      const { uid, gid } = statSync(inData('.'));
      for (const name of ['server', 'other']) {
        const request =
          '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1';
        const files = ['-keyout', inData(`${name}.key`), '-out', inData(`${name}.crt`)];
        execFileSync('openssl', ['req', ...request.split(' '), '-subj', `/CN=${name}`, ...files], { stdio: 'ignore' });
        chownSync(inData(`${name}.key`), uid, gid);
      }
      const rules = 'hostnossl tls_only all all reject\nhostssl plain_only all all reject\n';
      writeFileSync(inData('pg_hba.conf'), rules + readFileSync(inData('pg_hba.conf'), 'utf8'));
      for (const sql of ['CREATE DATABASE tls_only', 'CREATE DATABASE plain_only', 'ALTER SYSTEM SET ssl = on']) {
        await query(postgres.server.urlOf('postgres'), sql);
      }
      await postgres.server.stop();
      await postgres.server.start();
    }, 120_000);

    it.each([
      ['', 'encrypted'],
      ['', 'plain', '127.0.0.1', 'plain_only'],
      ['sslmode=disable', 'plain'],
      ['sslmode=allow', 'plain'],
      ['sslmode=allow', 'encrypted', '127.0.0.1', 'tls_only'],
      ['sslmode=require', 'encrypted'],
      ['sslmode=require', 'refused', '127.0.0.1', 'plain_only'],
      ['sslmode=require&sslrootcert=server.crt', 'encrypted', 'localhost'],
      ['sslmode=require&sslrootcert=other.crt', 'refused'],
      ['sslmode=verify-ca', 'refused'],
      ['sslmode=verify-ca&sslrootcert=server.crt', 'encrypted', 'localhost'],
      ['sslmode=verify-ca&sslrootcert=other.crt', 'refused'],
      ['sslmode=verify-full', 'refused'],
      ['sslmode=verify-full&sslrootcert=server.crt', 'encrypted'],
      ['sslmode=verify-full&sslrootcert=server.crt', 'refused', 'localhost'],
      ['sslmode=verify-full&sslrootcert=system', 'refused'],
      ['sslmode=required', 'refused'],
      ['ssl=true', 'encrypted'],
    ])('"%s" is %s, as for psql', async (parameters, outcome, ...place) => {
      const url = urlWith(parameters, ...place);
      expect([await byUs(url), await byPsql(url)]).toEqual([outcome, outcome]);
    });

    it('PGSSLMODE and PGSSLROOTCERT count where the URL is silent, as for psql', async () => {
      vi.stubEnv('PGSSLMODE', 'verify-full');
      vi.stubEnv('PGSSLROOTCERT', inData('other.crt'));
      const urls = [urlWith(''), urlWith('sslrootcert=server.crt')];
      for (const by of [byUs, byPsql]) expect(await Promise.all(urls.map(by))).toEqual(['refused', 'encrypted']);
    });

    it("sslrootcert=system trusts the machine's authorities, and checks the name", async () => {
      // Node reads them once, so this needs a process of its own.
      const script = `import { Connector } from ${JSON.stringify(import.meta.resolve('../../src/store/postgres/connection.ts'))};
        for (const url of process.argv.slice(1)) console.log(await new Connector(url).connect({}).then((client) => client.end().then(() => 'ok'), (error) => error.message));`;
      const urls = ['127.0.0.1', 'localhost'].map((host) => urlWith('sslrootcert=system', host));
      const env = { ...process.env, SSL_CERT_FILE: inData('server.crt') };
      const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...urls], {
        env,
      });
      expect(stdout).toMatch(/^ok\nPostgreSQL: .*does not match certificate/);
    });

    it('every connection of a gateway and a server is encrypted, with nothing asked for', async () => {
      const url = postgres.server.urlOf('tls_only');
      const [fleet, gateway] = [await serverOn(url), await gatewayOn(url, 'a')];
      recordTurn(gateway.hooks, { runId: 'r' });
      await gateway.copied();
      expect(await fleet.textSearch.search({ text: 'was busy', limit: 9 })).toHaveLength(1);
    });
  });
});
