import type { RunFilter } from '../../contracts/filter.ts';
import type { Footprint } from '../../contracts/upkeep.ts';
import type { Pause } from '../background.ts';
import { type ContentDb, ROW_BYTES } from '../content/content-db.ts';
import type { RunRow } from '../index/run-index.ts';
import { folderNameOf } from '../layout.ts';
import type { CollectorParts } from './collector.ts';

const PAGE = 500;

/** One bit a row. */
class IdSet {
  #bits = new Uint8Array(1024);

  /** Gives whether the id is new. */
  add(id: number): boolean {
    const at = Math.floor(id / 8);
    if (at >= this.#bits.length) {
      const larger = new Uint8Array(at * 2);
      larger.set(this.#bits);
      this.#bits = larger;
    }
    const before = this.#bits[at] ?? 0;
    this.#bits[at] = before | (1 << (id % 8));
    return this.#bits[at] !== before;
  }
}

/** The returned function gives the bytes of an owner's content, less what its earlier calls counted. */
function contentMeasurer({ db }: ContentDb, pause: Pause): (owner: number | undefined) => Promise<number> {
  const [links, blobs] = [new IdSet(), new IdSet()];
  const blobBytes = (id: number): number => {
    if (!blobs.add(id)) return 0;
    return ROW_BYTES + (db.get<{ n: number }>('SELECT octet_length(data) AS n FROM blobs WHERE id = ?', id)?.n ?? 0);
  };
  return async (owner) => {
    if (owner === undefined) return 0;
    let bytes = 0;
    for (const { blob } of db.all<{ blob: number }>('SELECT blob FROM blob_uses WHERE owner = ?', owner)) {
      bytes += blobBytes(blob);
      await pause();
    }
    for (const use of db.all<{ link: number }>('SELECT link FROM link_uses WHERE owner = ?', owner)) {
      for (let id: number | null = use.link; id !== null && links.add(id); await pause()) {
        const link: { parent: number | null; blob: number } | undefined = db.get(
          'SELECT parent, blob FROM links WHERE id = ?',
          id,
        );
        if (link) bytes += ROW_BYTES + blobBytes(link.blob);
        id = link?.parent ?? null;
      }
    }
    return bytes;
  };
}

/** The bytes of all content, counted as the measurer counts them. */
async function allContentBytes({ db }: ContentDb, pause: Pause): Promise<number> {
  let total = 0;
  for (const [table, length] of [
    ['links', '0'],
    ['blobs', 'octet_length(data)'],
  ]) {
    const sql = `SELECT max(id) AS last, total(${ROW_BYTES} + bytes) AS bytes
      FROM (SELECT id, ${length} AS bytes FROM ${table} WHERE id > ? ORDER BY id LIMIT ${PAGE})`;
    for (let after: number | null = 0; after !== null; await pause()) {
      const page: { last: number | null; bytes: number } | undefined = db.get(sql, after);
      total += page?.bytes ?? 0;
      after = page?.last ?? null;
    }
  }
  return total;
}

/** Content counts for the last run to go that uses it. So the runs that stay are measured first, then the last to go. */
export async function measureFootprint(
  { content, keeper, searchIndex, extensions }: CollectorParts,
  options: { expiredBefore: number; isHeld(runId: string): boolean },
  pause: Pause,
): Promise<Footprint> {
  const rowsOf = (filter: RunFilter): Promise<RunRow[]> =>
    keeper.ask(async (index) => {
      const rows: RunRow[] = [];
      for (const page of index.pages({ ...filter, includeTrials: true })) {
        rows.push(...page);
        await pause();
      }
      return rows;
    });
  const idsOf = async (filter: RunFilter): Promise<Set<string>> =>
    new Set((await rowsOf(filter)).map((row) => row.runId));
  const all = await rowsOf({});
  const kept = (await idsOf({ status: 'running' })).union(await idsOf({ pinned: true }));
  const forks = await idsOf({ isFork: true });
  const rank = ({ runId, startedAt }: RunRow): number => {
    if (kept.has(runId) || options.isHeld(runId)) return 3;
    if (startedAt < options.expiredBefore) return 0;
    return forks.has(runId) ? 1 : 2;
  };
  const ranked = Map.groupBy(all, rank);
  const going = [0, 1, 2].flatMap((place) => ranked.get(place) ?? []);

  const runBytes = await keeper.ask((index) => index.sums().bytes);
  // The indexes and the databases' slack are shared out in proportion.
  const contentRoom = content.db.usedBytes + searchIndex.usedBytes;
  const perContentByte = contentRoom / Math.max(1, await allContentBytes(content, pause));
  const perRunByte = 1 + keeper.index.db.usedBytes / Math.max(1, runBytes);
  const contentOf = contentMeasurer(content, pause);
  const measurers = extensions.all.flatMap((extension) => extension.measurer?.() ?? []);
  const extrasOf = async (runId: string): Promise<number> => {
    let bytes = 0;
    for (const measure of measurers) bytes += await measure(runId);
    return bytes;
  };

  let bytes = runBytes * perRunByte;
  for (const extension of extensions.all) if (!extension.measurer) bytes += extension.bytes;
  const goingFolders = new Set(going.map(({ runId }) => folderNameOf(runId)));
  for (const page of content.uses.folders(PAGE)) {
    for (const folder of page.filter((name) => !goingFolders.has(name))) {
      bytes += (await contentOf(content.uses.find(folder))) * perContentByte;
    }
    await pause();
  }
  for (const { runId } of ranked.get(3) ?? []) bytes += await extrasOf(runId);
  // What a reader still holds of a deleted run is due to be freed, but no deletion now would free it.
  for (const { id, runId } of content.uses.deletedOwners()) if (runId && options.isHeld(runId)) await contentOf(id);

  const deletable: Footprint['deletable'] = [];
  for (const { runId, startedAt, bytes: own } of going.reverse()) {
    const shared = (await contentOf(content.uses.find(folderNameOf(runId)))) * perContentByte + (await extrasOf(runId));
    bytes += shared;
    deletable.push({ runId, startedAt, bytes: Math.round(shared + own * perRunByte) });
    await pause();
  }
  return { bytes: Math.round(bytes), deletable: deletable.reverse() };
}
