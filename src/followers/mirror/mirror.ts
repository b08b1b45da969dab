import { UserError } from '../../model/errors.ts';
import type { Backend } from '../../store/contracts/backend.ts';
import { DatabaseFailure, Session } from '../../store/postgres/connection.ts';
import { labelOf } from '../../store/postgres/label.ts';
import { freeGarbage } from '../../store/postgres/postgres-upkeep.ts';
import { OUTDATED } from '../../store/postgres/schema/functions.ts';
import { migrate } from '../../store/postgres/schema/migrate.ts';
import { Batch, missingContent } from '../../store/postgres/writing/batch.ts';
import { hashesNamedBy } from '../../store/writes.ts';
import type { CursorFile } from '../cursor-file.ts';
import type { Destination } from '../follower.ts';
import { Chains, type Link } from './chains.ts';
import { readStretch, type Stretch } from './changes.ts';
import { FleetNames } from './fleet-names.ts';

const QUERY_TIMEOUT_MS = 120_000;
/** The name becomes part of ids, which stand in URLs and commands. */
const NAME = /^[\w.-]{1,63}$/;
const MIRROR_BATCH = 'SELECT ocdt.mirror_batch($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) AS "leftGarbage"';

export interface MirrorParts {
  store: Pick<Backend, 'reader' | 'changes'>;
  url: string | undefined;
  name: string;
  /** Tells this store from another that claims the same name. */
  storeId(): string;
  /** How far this store knows itself to be copied. The cursor that counts is committed with each batch. */
  cursorFile: CursorFile;
}

/** Copies a store's changes to PostgreSQL. A batch is one statement, and copying it twice changes nothing. */
export class Mirror implements Destination {
  readonly #parts: MirrorParts;
  readonly #names: FleetNames;
  #chains: Chains;
  #session: Session | undefined;
  #storeId = '';

  constructor(parts: MirrorParts) {
    this.#parts = parts;
    this.#names = new FleetNames(parts.name);
    this.#chains = new Chains(parts.store.reader);
  }

  async resume(signal: AbortSignal): Promise<number> {
    const { url, name, store, cursorFile } = this.#parts;
    if (url === undefined) throw new UserError('INVALID_INPUT', 'It has no URL. Set mirror.url, or OCDT_DATABASE_URL.');
    if (!NAME.test(name)) {
      throw new UserError(
        'INVALID_INPUT',
        'mirror.name must be up to 63 letters, digits, dots, dashes or underscores.',
      );
    }
    this.#storeId = this.#parts.storeId();
    const ownCursor = Math.min(cursorFile.read() ?? 0, await store.changes.latestSeq());
    await this.close();
    signal.throwIfAborted();
    const session = new Session(url, QUERY_TIMEOUT_MS);
    this.#session = session;
    this.#chains = new Chains(store.reader);
    return this.#hangingUpOnFailure(async () => {
      await session.connect();
      await migrate(session);
      const select = 'SELECT ocdt.join_fleet($1, $2, $3) AS cursor';
      const [{ cursor = 0 } = {}] = await session.all<{ cursor?: number }>(select, [name, this.#storeId, ownCursor]);
      cursorFile.write(cursor);
      // This gateway may have been killed between a deletion and its freeing.
      await freeGarbage(session);
      return cursor;
    });
  }

  advance(cursor: number): Promise<number> {
    return this.#hangingUpOnFailure(() =>
      this.#copy(cursor).catch((error: unknown) => {
        if (!(error instanceof DatabaseFailure) || error.sqlState !== OUTDATED) throw error;
        // Content that was taken to be there went with a deleted run.
        this.#chains = new Chains(this.#parts.store.reader);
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

  async #copy(cursor: number): Promise<number> {
    const { store, name, cursorFile } = this.#parts;
    const session = this.#session as Session;
    const stretch = await readStretch(store.changes, store.reader, cursor);
    const batch = new Batch();
    await this.#addContent(stretch, batch, session);
    for (const { runId, checkpoint } of stretch.changes) {
      if (checkpoint) batch.addCheckpoint(this.#names.checkpoint(checkpoint));
      else batch.touch(this.#names.id(runId));
    }
    for (const run of stretch.runs.values()) batch.addRun(this.#names.run(run));
    const idsOf = (pruned: boolean): string[] =>
      stretch.deletions
        .filter((each) => (each.pruned ?? false) === pruned)
        .map(({ runId }) => labelOf(this.#names.id(runId)));
    const head = [name, this.#storeId, cursor, stretch.end, idsOf(false), idsOf(true)];
    const [result] = await session.all<{ leftGarbage: boolean }>(MIRROR_BATCH, [...head, ...batch.parameters]);
    if (result?.leftGarbage) await freeGarbage(session);
    cursorFile.write(stretch.end);
    return stretch.end;
  }

  /** Adds the content that the changes name, as far as the fleet does not have it. */
  async #addContent({ changes, runs }: Stretch, batch: Batch, session: Session): Promise<void> {
    const links = new Map<string, Link>();
    /** Each value with a run that names it. */
    const values = new Map<string, string>();
    const counted = new Set<string>();
    for (const { runId, checkpoint } of changes) {
      const run = runs.get(runId);
      const context = checkpoint?.context;
      const named = hashesNamedBy({ runId, run, checkpoint });
      const id = this.#names.id(runId);
      batch.use(id, named);
      for (const hash of named) if (hash !== context?.messages) values.set(hash, id);
      if (!context?.messages) continue;
      const added = await this.#chains.newLinks(run?.sessionKey ?? runId, context);
      const base = added?.length === 0 ? context.messages : added?.[0]?.parent;
      if (base !== undefined) counted.add(base);
      for (const link of added ?? []) {
        links.set(link.hash, link);
        values.set(link.message, id);
      }
    }
    for (const hash of counted) if (!links.has(hash)) batch.needed.add(hash);

    const asked = [...links.keys(), ...values.keys()];
    const missing = await missingContent(session, asked.map(labelOf));
    for (const hash of asked) if (!missing.has(labelOf(hash))) batch.needed.add(hash);
    for (const { hash, parent, message } of links.values()) if (missing.has(hash)) batch.addLink(hash, parent, message);
    const wanted = [...values].filter(([hash]) => missing.has(hash));
    const jsons = await this.#parts.store.reader.contents(wanted.map(([hash]) => hash));
    for (const [at, [hash, runId]] of wanted.entries()) {
      // What this store has lost reads as lost in the fleet too.
      const json = jsons[at];
      if (json !== undefined) batch.addValue(runId, hash, json);
    }
  }

  async close(): Promise<void> {
    this.#session?.destroy();
  }
}
