import pg from 'pg';
import { isUserError, messageOf, systemCodeOf, UserError } from '../../model/errors.ts';

const CONNECT_TIMEOUT_MS = 10_000;

/** Anything that runs SQL. Values are only ever bound. */
export interface Sql {
  all<Row>(sql: string, values?: readonly unknown[], signal?: AbortSignal): Promise<Row[]>;
}

/** A failure of the database or of the way to it. `sqlState` is PostgreSQL's code, if it answered. */
export class DatabaseFailure extends UserError {
  readonly sqlState: string | undefined;

  constructor(error: unknown, url: string) {
    const { password, searchParams } = new URL(url);
    // A refused connection to a name with several addresses has only a code.
    let cause = messageOf(error) || (systemCodeOf(error) ?? 'no answer');
    for (const secret of [password, searchParams.get('password')]) if (secret) cause = cause.replaceAll(secret, '***');
    super('UNAVAILABLE', `PostgreSQL: ${cause}`);
    this.sqlState = error instanceof pg.DatabaseError ? error.code : undefined;
  }
}

function configOf(url: string): pg.ClientConfig {
  if (!/^postgres(ql)?:$/.test(URL.parse(url)?.protocol ?? '')) {
    const form = 'postgres://user:password@host/database, with any special character in the password percent-encoded';
    throw new UserError('INVALID_INPUT', `The database's URL must have the form ${form}.`);
  }
  // Counts and sequence numbers stay far below 2^53.
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  return {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    fallback_application_name: 'ocdt',
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
    types,
  };
}

const failureOf = (error: unknown, url: string): unknown =>
  isUserError(error) ? error : new DatabaseFailure(error, url);

/** One connection, for what belongs to a session: its locks and its notifications. It does not come back once lost. */
export class Session implements Sql {
  readonly client: pg.Client;
  /** Resolves when the connection is gone. */
  readonly ended: Promise<void>;
  readonly #url: string;

  constructor(url: string, queryTimeoutMs: number) {
    this.#url = url;
    this.client = new pg.Client({ ...configOf(url), query_timeout: queryTimeoutMs });
    this.ended = new Promise((resolve) => this.client.on('error', () => resolve()).on('end', resolve));
  }

  async connect(): Promise<void> {
    await this.client.connect().catch((error: unknown) => Promise.reject(failureOf(error, this.#url)));
    // The database must notice a peer that vanished, or the session's locks would outlive it by hours.
    await this.all(`SELECT set_config('tcp_keepalives_idle', '30', false),
      set_config('tcp_keepalives_interval', '10', false), set_config('tcp_keepalives_count', '3', false)`);
  }

  async all<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    try {
      return (await this.client.query(sql, values && [...values])).rows as Row[];
    } catch (error) {
      throw failureOf(error, this.#url);
    }
  }

  /** Never waits for the database, and fails whatever is under way. */
  destroy(): void {
    this.client.connection.stream.destroy();
  }
}

export class Pool implements Sql {
  readonly #pool: pg.Pool;
  readonly #url: string;
  readonly #busy = new Set<pg.PoolClient>();
  readonly #prepared = new WeakSet<pg.PoolClient>();

  constructor(url: string, size: number) {
    this.#url = url;
    this.#pool = new pg.Pool({ ...configOf(url), max: size, idle_in_transaction_session_timeout: 60_000 });
    // A lost connection fails its query, which is where that is handled.
    this.#pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  }

  all<Row>(sql: string, values?: readonly unknown[], signal?: AbortSignal): Promise<Row[]> {
    return this.#withClient((client) => client.all<Row>(sql, values), signal);
  }

  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.#withClient(async (sql) => {
      await sql.all('BEGIN');
      const result = await work(sql);
      await sql.all('COMMIT');
      return result;
    });
  }

  /** After a failure or an abort the connection is dropped, which ends its query and its transaction. */
  async #withClient<T>(work: (sql: Sql) => Promise<T>, signal?: AbortSignal): Promise<T> {
    let client: pg.PoolClient | undefined;
    const drop = (): void => void (client && this.#release(client, true));
    try {
      signal?.throwIfAborted();
      const taken = await this.#pool.connect();
      client = taken;
      this.#busy.add(taken);
      signal?.addEventListener('abort', drop);
      if (!this.#prepared.has(taken)) await this.#prepare(taken);
      signal?.throwIfAborted();
      const result = await work({ all: async (sql, values) => (await taken.query(sql, values && [...values])).rows });
      this.#release(taken, false);
      return result;
    } catch (error) {
      drop();
      throw signal?.aborted ? signal.reason : failureOf(error, this.#url);
    } finally {
      signal?.removeEventListener('abort', drop);
    }
  }

  async #prepare(client: pg.PoolClient): Promise<void> {
    this.#prepared.add(client);
    // With this, a query stops once its connection is dropped. A database on Windows cannot do it.
    await client.query('SET client_connection_check_interval = 500').catch(() => {});
    // Compiling a query takes longer than any of these run.
    await client.query('SET jit = off');
  }

  #release(client: pg.PoolClient, drop: boolean): void {
    if (this.#busy.delete(client)) client.release(drop);
  }

  async close(): Promise<void> {
    const ended = this.#pool.end();
    for (const client of this.#busy) this.#release(client, true);
    await ended;
  }
}
