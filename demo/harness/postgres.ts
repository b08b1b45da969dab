import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findPostgres } from '../../scripts/find-postgres.mjs';
import { freePort, waitFor } from './waiting.ts';

const NOBODY = 65534;
/** The server ends when its standard input closes, which happens however this process ends. */
const UNTIL_INPUT_ENDS = '"$@" & read -r signal || signal=INT; kill -$signal $!; wait';

/** A real PostgreSQL server on loopback that lives in a scratch folder, and ends when this process does. */
export class Postgres {
  readonly dir = mkdtempSync(join(tmpdir(), 'ocdt-postgres-'));
  readonly password = randomUUID();
  readonly port: number;
  readonly #programs: string;
  readonly #isDurable: boolean;
  /** PostgreSQL refuses to run as root. */
  readonly #user: { uid?: number; gid?: number } = {};
  readonly #prefix: string[] = [];
  #server: ChildProcess | undefined;
  #log = '';
  #databaseCount = 0;

  /** Unless it is `durable`, the server never waits for the disk. That loses nothing while the machine runs. */
  static async start({ durable = false } = {}): Promise<Postgres> {
    const postgres = new Postgres(await freePort(), durable);
    try {
      await postgres.#initialize();
      await postgres.start();
    } catch (error) {
      await postgres.dispose();
      throw error;
    }
    return postgres;
  }

  private constructor(port: number, isDurable: boolean) {
    const programs = findPostgres();
    if (!programs) throw new Error('This needs PostgreSQL. `npm test` fetches it, or put its initdb on PATH.');
    this.port = port;
    this.#programs = programs;
    this.#isDurable = isDurable;
    if (process.getuid?.() !== 0) return;
    const nobody = { uid: NOBODY, gid: NOBODY };
    if (spawnSync(join(programs, 'initdb'), ['--version'], { ...nobody, cwd: '/' }).status === 0) this.#user = nobody;
    // The programs lie where only root may look, so root goes by another id instead.
    else this.#prefix = ['unshare', '--user', `--map-user=${NOBODY}`];
  }

  /** As the superuser. */
  urlOf(database: string): string {
    return `postgres://postgres:${this.password}@127.0.0.1:${this.port}/${database}`;
  }

  /** Makes an empty database, and gives its URL. */
  async createDatabase(): Promise<string> {
    this.#databaseCount += 1;
    const name = `fleet_${this.#databaseCount}`;
    await query(this.urlOf('postgres'), `CREATE DATABASE ${name}`);
    return this.urlOf(name);
  }

  /** The id of the server's main process, while it runs. */
  get pid(): number {
    return Number.parseInt(readFileSync(join(this.dir, 'data', 'postmaster.pid'), 'utf8'), 10);
  }

  /** Starts it again after `stop`, on the same port and with the same data. */
  async start(): Promise<void> {
    const settings = [`port=${this.port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories='];
    if (!this.#isDurable) settings.push('fsync=off');
    const command = this.#command('postgres', '-D', 'data', ...settings.flatMap((setting) => ['-c', setting]));
    const server = spawn('/bin/sh', ['-c', UNTIL_INPUT_ENDS, 'sh', ...command], {
      ...this.#user,
      cwd: this.dir,
      detached: true,
      stdio: ['pipe', 'ignore', 'pipe'],
    });
    this.#server = server;
    this.#log = '';
    server.stderr.on('data', (text) => {
      this.#log = (this.#log + text).slice(-4000);
    });
    await waitFor('PostgreSQL to start', () => {
      if (/database system is shut down/.test(this.#log)) throw new Error(`PostgreSQL did not start:\n${this.#log}`);
      return query(this.urlOf('postgres'), 'SELECT 1').catch(() => false);
    });
  }

  /** With `crash` it ends at once, and has to recover at its next start. */
  async stop({ crash = false } = {}): Promise<void> {
    const server = this.#server;
    this.#server = undefined;
    if (!server) return;
    server.stdin?.end(crash ? 'QUIT\n' : '');
    await once(server, 'close');
  }

  /** Stops it and deletes its data. */
  async dispose(): Promise<void> {
    await this.stop({ crash: true });
    rmSync(this.dir, { recursive: true, force: true });
  }

  async #initialize(): Promise<void> {
    writeFileSync(join(this.dir, 'password'), this.password);
    if (this.#user.uid) for (const path of ['.', 'password']) chownSync(join(this.dir, path), NOBODY, NOBODY);
    const locale = process.platform === 'linux' ? 'C.UTF-8' : 'en_US.UTF-8';
    const flags = ['--username=postgres', '--pwfile=password', '--auth=scram-sha-256', `--locale=${locale}`];
    const [program = '', ...args] = this.#command('initdb', ...flags, '--encoding=UTF8', '--no-sync', 'data');
    await promisify(execFile)(program, args, { ...this.#user, cwd: this.dir });
  }

  #command(program: string, ...args: string[]): string[] {
    return [...this.#prefix, join(this.#programs, program), ...args];
  }
}

/** One statement, on a connection of its own. */
export async function query<Row extends object>(url: string, sql: string, values?: unknown[]): Promise<Row[]> {
  const client = new pg.Client(url);
  client.on('error', () => {});
  await client.connect();
  try {
    return (await client.query<Row>(sql, values)).rows;
  } finally {
    await client.end();
  }
}
