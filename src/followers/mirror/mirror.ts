import { UserError } from '../../model/errors.ts';
import type { Backend } from '../../store/contracts/store.ts';
import { labelOf } from '../../store/postgres/columns.ts';
import { Connector, DatabaseFailure, Session } from '../../store/postgres/connection.ts';
import { freeGarbage } from '../../store/postgres/postgres-upkeep.ts';
import { OUTDATED } from '../../store/postgres/schema/functions.ts';
import { migrate } from '../../store/postgres/schema/migrate.ts';
import type { CursorFile, Destination } from '../follower.ts';
import { Chains } from './chains.ts';
import { readStretch } from './changes.ts';
import { complete, type Draft, draftOf } from './draft.ts';
import { FleetNames } from './fleet-names.ts';

const QUERY_TIMEOUT_MS = 120_000;
/** The name becomes part of ids, which stand in URLs and commands. */
const NAME = /^[\w.-]{1,63}$/;
const MIRROR_BATCH =
  'SELECT ocdt.mirror_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) AS "leftGarbage"';

export interface MirrorParts {
  store: Pick<Backend, 'reader' | 'changes'>;
  url: string | undefined;
  name: string;
  /** Tells this store from another that claims the same name. */
  storeId(): string;
  /** How far this store knows itself to be copied. The cursor that counts is committed with each batch. */
  cursorFile: CursorFile;
  /** The end of the last batch that was sent, whether or not it arrived. */
  sentFile: CursorFile;
}

/** Copies a store's changes to PostgreSQL. A batch is one statement, and copying it twice changes nothing. */
export class Mirror implements Destination {
  readonly #parts: MirrorParts;
  readonly #names: FleetNames;
  #chains: Chains;
  #session: Session | undefined;
  #storeId = '';
  /** In a backlog, the next batch is read while the database takes this one. */
  #next: Promise<Draft> | undefined;

  constructor(parts: MirrorParts) {
    this.#parts = parts;
    this.#names = new FleetNames(parts.name);
    this.#chains = new Chains(parts.store.reader);
  }

  async resume(signal: AbortSignal): Promise<number> {
    const { url, name, store, cursorFile, sentFile } = this.#parts;
    if (url === undefined) throw new UserError('INVALID_INPUT', 'It has no URL. Set mirror.url, or OCDT_DATABASE_URL.');
    if (!NAME.test(name)) {
      throw new UserError(
        'INVALID_INPUT',
        'mirror.name must be up to 63 letters, digits, dots, dashes or underscores.',
      );
    }
    this.#storeId = this.#parts.storeId();
    const latest = await store.changes.latestSeq();
    const copied = Math.min(cursorFile.read() ?? 0, latest);
    const sent = Math.min(Math.max(copied, sentFile.read() ?? 0), latest);
    await this.close();
    signal.throwIfAborted();
    const session = new Session(new Connector(url), QUERY_TIMEOUT_MS);
    this.#session = session;
    this.#startAfresh();
    return this.#hangingUpOnFailure(async () => {
      await session.connect();
      await migrate(session);
      // A fleet that has more than this store ever sent shows that the store was put back from a backup. The fleet may
      // then have deleted runs that are here again, so everything is copied anew.
      const wasRestored = (await this.#join(session, Number.MAX_SAFE_INTEGER)) > sent;
      const cursor = await this.#join(session, wasRestored ? 0 : copied);
      cursorFile.write(cursor);
      // This gateway may have been killed between a deletion and its freeing.
      await freeGarbage(session);
      return cursor;
    });
  }

  /** Takes the gateway's name, lowers the fleet's cursor to `maxCursor` if it is higher, and gives it. */
  async #join(session: Session, maxCursor: number): Promise<number> {
    const values = [this.#parts.name, this.#storeId, maxCursor];
    const [row] = await session.all<{ cursor: number }>('SELECT ocdt.join_fleet($1, $2, $3) AS cursor', values);
    return row?.cursor ?? 0;
  }

  advance(cursor: number): Promise<number> {
    return this.#hangingUpOnFailure(() =>
      this.#copy(cursor).catch((error: unknown) => {
        if (!(error instanceof DatabaseFailure) || error.sqlState !== OUTDATED) throw error;
        // Content that was taken to be there went with a deleted run.
        this.#startAfresh();
        return this.#copy(cursor);
      }),
    );
  }

  /** The connection holds the gateway's name, so it has to be gone before the next try. */
  async #hangingUpOnFailure(work: () => Promise<number>): Promise<number> {
    try {
      return await work();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async #draft(cursor: number): Promise<Draft> {
    const { changes, reader } = this.#parts.store;
    const chains = this.#chains;
    return draftOf(await readStretch(changes, reader, cursor), chains, this.#names);
  }

  async #copy(cursor: number): Promise<number> {
    const { store, name, cursorFile, sentFile } = this.#parts;
    const session = this.#session as Session;
    const draft = await (this.#next ?? this.#draft(cursor));
    const { end, deletions, hasMore } = draft.stretch;
    const batch = await complete(draft, session, store.reader, this.#names);
    const idsOf = (pruned: boolean): string[] =>
      deletions.filter((each) => (each.pruned ?? false) === pruned).map(({ runId }) => labelOf(this.#names.id(runId)));
    const head = [name, this.#storeId, cursor, end, idsOf(false), idsOf(true)];
    sentFile.write(end);
    const sending = session.all<{ leftGarbage: boolean }>(MIRROR_BATCH, [...head, ...batch.parameters]);
    this.#next = hasMore ? this.#draft(end) : undefined;
    const [[result]] = await Promise.all([sending, this.#next]);
    if (result?.leftGarbage) await freeGarbage(session);
    cursorFile.write(end);
    return end;
  }

  /** After a batch that failed, nothing that was worked out on top of it holds. */
  #startAfresh(): void {
    this.#chains = new Chains(this.#parts.store.reader);
    this.#next = undefined;
  }

  async close(): Promise<void> {
    this.#session?.destroy();
  }
}
