import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { Holds } from '../holds.ts';
import { labelOf } from './columns.ts';
import { type Connector, Session } from './connection.ts';
import { CHANNEL, SERVER_LOCKS } from './schema/locks.ts';
import { migrate } from './schema/migrate.ts';

const RECONNECT_MS = 1000;
/** A migration is among what this connection does. */
const QUERY_TIMEOUT_MS = 10 * 60 * 1000;

const SAVE_HOLDS = `
  WITH held AS (SELECT unnest($2::text[]) AS run, true AS blocks UNION ALL SELECT unnest($3::text[]), false),
  ended AS (DELETE FROM ocdt.holds WHERE server = $1 AND (run, blocks_deletion) NOT IN (SELECT * FROM held))
  INSERT INTO ocdt.holds SELECT $1, run, blocks FROM held ON CONFLICT DO NOTHING`;

/** A server's standing connection. It hears of changes, and shows the other servers that this one and its holds are there. */
export class Presence {
  readonly server = randomInt(1, 2 ** 31 - 1);
  readonly #connector: Connector;
  readonly #onChange: () => void;
  readonly #holds = { run: new Holds(), content: new Holds() };
  #session: Session | undefined;
  readonly #saves = new PQueue({ concurrency: 1 });
  #lastSave: Promise<void> | undefined;
  #closed = false;

  constructor(connector: Connector, onChange: () => void) {
    this.#connector = connector;
    this.#onChange = onChange;
  }

  /** Makes or upgrades the schema too. Once it has succeeded, a lost connection is made again by itself. */
  async connect(): Promise<void> {
    const session = new Session(this.#connector, QUERY_TIMEOUT_MS);
    this.#session = session;
    try {
      const client = await session.connect();
      const ended = new Promise((resolve) => client.on('error', resolve).on('end', () => resolve(undefined)));
      await migrate(session);
      client.on('notification', this.#onChange);
      await session.all(
        `SELECT pg_advisory_lock(${SERVER_LOCKS}, ${this.server}); LISTEN ${CHANNEL}; SET synchronous_commit = off`,
      );
      void ended.then(() => this.#reconnect());
    } catch (error) {
      session.destroy();
      throw error;
    }
  }

  async #reconnect(): Promise<void> {
    for (let connected = false; !connected; ) {
      await sleep(RECONNECT_MS, undefined, { ref: false });
      if (this.#closed) return;
      connected = await this.connect().then(
        () => true,
        () => false,
      );
    }
    this.#save();
    // Whatever was written meanwhile went unheard.
    this.#onChange();
  }

  hold(kind: 'run' | 'content', runId: string): () => void {
    const release = this.#holds[kind].add(runId);
    this.#save();
    return () => {
      release();
      this.#save();
    };
  }

  /** Resolves once the database knows of every earlier hold and release, or could not be told. */
  get saved(): Promise<void> | undefined {
    return this.#lastSave;
  }

  #save(): void {
    // One that has yet to start will save this change too.
    if (this.#saves.size > 0) return;
    this.#lastSave = this.#saves.add(async () => {
      const lists = [this.#holds.run, this.#holds.content].map(({ runIds }) => runIds.map(labelOf));
      // They are saved again with the next connection.
      await this.#session?.all(SAVE_HOLDS, [this.server, ...lists]).catch(() => {});
    });
  }

  close(): void {
    this.#closed = true;
    this.#session?.destroy();
  }
}
