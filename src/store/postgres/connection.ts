import pg from 'pg';
import { isUserError, messageOf, systemCodeOf, UserError } from '../../model/errors.ts';
import { type Encryption, readAddress } from './address.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/** What PostgreSQL and PgBouncer answer when their rules want TLS, or forbid it. */
const REFUSED_BY_RULE = ['28000', '08P01'];
const POOLER_PROBE_MS = 2000;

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

const failureOf = (error: unknown, url: string): unknown =>
  isUserError(error) ? error : new DatabaseFailure(error, url);

/** A wrong password, or a host that cannot be reached, would fail with or without TLS. */
function mayDependOnTls(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return REFUSED_BY_RULE.includes(error.code ?? '');
  return /SSL|TLS|certificate/i.test(messageOf(error));
}

/** Makes connections to one database, and remembers whether the last one needed TLS. */
export class Connector {
  readonly url: string;
  readonly #config: pg.ClientConfig;
  readonly #encryptions: Encryption[];
  #encryption: Encryption | undefined;

  /** Throws if the URL is not valid. */
  constructor(url: string) {
    const address = readAddress(url);
    // Counts and sequence numbers stay far below 2^53.
    const types = new pg.TypeOverrides();
    for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
    this.url = url;
    this.#encryptions = address.encryptions;
    this.#encryption = address.encryptions[0];
    // A pooler refuses most settings at the start of a connection, so they are made once it stands.
    this.#config = {
      connectionString: address.url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      fallback_application_name: 'ocdt',
      keepAlive: true,
      keepAliveInitialDelayMillis: 30_000,
      types,
    };
  }

  /** Tries each way that the URL allows. The signal ends the connection, at any time, without waiting for the database. */
  async connect({ queryTimeoutMs, signal }: { queryTimeoutMs?: number; signal?: AbortSignal }): Promise<pg.Client> {
    const errors: unknown[] = [];
    for (const ssl of this.#encryptions) {
      signal?.throwIfAborted();
      const client = new pg.Client({ ...this.#config, ssl, query_timeout: queryTimeoutMs }).on('error', () => {});
      const destroy = (): void => void client.connection.stream.destroy();
      signal?.addEventListener('abort', destroy);
      try {
        await client.connect();
        this.#encryption = ssl;
        return client;
      } catch (error) {
        destroy();
        errors.push(error);
        if (!mayDependOnTls(error)) break;
      }
    }
    const [first, second] = errors;
    const lacksTls = /does not support SSL/.test(messageOf(first));
    if (second === undefined || lacksTls) throw failureOf(second ?? first, this.url);
    throw failureOf(new Error(`${messageOf(first)}. The second try: ${messageOf(second)}`), this.url);
  }

  /** Its connections are made in the way that last worked. */
  pool(size: number): pg.Pool {
    const configNow = (): pg.ClientConfig => ({ ...this.#config, ssl: this.#encryption });
    class Client extends pg.Client {
      constructor() {
        super(configNow());
      }
    }
    return new pg.Pool({ Client, max: size, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
  }
}

const backendOf = async (client: pg.Client): Promise<number | undefined> =>
  (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid;

/**
 * A pooler does not tell its mode, but it shows: outside session mode a client changes its server process, or shares
 * it with a second client. A second client that gets no turn is waiting for a session of its own.
 */
async function ownsItsSession(client: pg.Client, connector: Connector, signal: AbortSignal): Promise<boolean> {
  const own = await backendOf(client);
  if ('processID' in client && client.processID === own) return true;
  const probing = new AbortController();
  try {
    const deadline = AbortSignal.any([signal, probing.signal, AbortSignal.timeout(POOLER_PROBE_MS)]);
    const other = await connector.connect({ signal: deadline }).catch(() => undefined);
    for (let round = 0; round < 3; round += 1) {
      if (other && (await backendOf(other).catch(() => undefined)) === own) return false;
      if ((await backendOf(client)) !== own || (await backendOf(client)) !== own) return false;
    }
    return true;
  } finally {
    probing.abort();
  }
}

/** One connection, for what belongs to a session: its locks and its notifications. It does not come back once lost. */
export class Session implements Sql {
  readonly #connector: Connector;
  readonly #queryTimeoutMs: number;
  readonly #destroyed = new AbortController();
  #client: pg.Client | undefined;

  constructor(connector: Connector, queryTimeoutMs: number) {
    this.#connector = connector;
    this.#queryTimeoutMs = queryTimeoutMs;
  }

  async connect(): Promise<pg.Client> {
    const { signal } = this.#destroyed;
    try {
      const client = await this.#connector.connect({ queryTimeoutMs: this.#queryTimeoutMs, signal });
      this.#client = client;
      if (!(await ownsItsSession(client, this.#connector, signal))) {
        throw new UserError(
          'UNSUPPORTED',
          'The database is behind a pooler that shares sessions between its clients, which loses locks and ' +
            'notifications. Connect to it directly, or set pool_mode = session for it.',
        );
      }
      // The database must notice a peer that vanished, or the session's locks would outlive it by hours.
      await client.query(`SELECT set_config('tcp_keepalives_idle', '30', false),
        set_config('tcp_keepalives_interval', '10', false), set_config('tcp_keepalives_count', '3', false)`);
      return client;
    } catch (error) {
      throw failureOf(error, this.#connector.url);
    }
  }

  async all<Row>(sql: string, values?: readonly unknown[]): Promise<Row[]> {
    try {
      if (!this.#client) throw new Error('not connected yet');
      return (await this.#client.query(sql, values && [...values])).rows as Row[];
    } catch (error) {
      throw failureOf(error, this.#connector.url);
    }
  }

  /** Never waits for the database, and fails whatever is under way. */
  destroy(): void {
    this.#destroyed.abort();
  }
}

export class Pool implements Sql {
  readonly #pool: pg.Pool;
  readonly #url: string;
  readonly #busy = new Set<pg.PoolClient>();
  readonly #prepared = new WeakSet<pg.PoolClient>();

  constructor(connector: Connector, size: number) {
    this.#url = connector.url;
    this.#pool = connector.pool(size);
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
    await client.query("SET jit = off; SET idle_in_transaction_session_timeout = '60s'");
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
