import { CHANNEL, CONTENT_LOCK, GATEWAY_LOCKS } from './locks.ts';

/** What a write is refused with when the rows that it was made from have changed. Making it anew helps. */
export const OUTDATED = '40001';

export const PLPGSQL = 'LANGUAGE plpgsql SET search_path = ocdt, pg_temp SET jit = off';
/** A gateway's role may call these, and needs no right to any table. */
const FOR_GATEWAYS = `${PLPGSQL} SECURITY DEFINER`;
const FREED_AT_ONCE = 500;

const LABELS = [
  'doc',
  'started',
  'status',
  'mode',
  'agent',
  'session',
  'trigger',
  'channel',
  'model',
  'parent',
  'root',
  'spawner',
  'experiment',
  'findings',
  'background',
  'trial',
  'imported',
  'server',
  'input',
  'output',
  'cache_read',
  'cache_write',
  'total',
  'cost',
];

/**
 * A sequence would hand out numbers in one order, and let them commit in another, so that a reader's cursor could pass
 * a change that is not visible yet. The row in `state` stays locked until the commit, which makes the two orders one.
 */
const TAKE_SEQS = `
  CREATE FUNCTION take_seqs(count bigint) RETURNS bigint ${PLPGSQL} AS $$
  DECLARE base bigint;
  BEGIN
    UPDATE state SET seq = seq + count RETURNING seq - count INTO base;
    PERFORM pg_notify('${CHANNEL}', '');
    RETURN base;
  END $$`;

/**
 * See `Batch` for the parameters. The content comes first, so that `state` is locked for as little as can be. A later
 * version of the schema replaces the function, to write the columns that it has added to `runs`.
 */
export function writeBatchFunction(create: 'CREATE' | 'CREATE OR REPLACE', addedColumns: string[] = []): string {
  const labels = [...LABELS, ...addedColumns];
  return `
  ${create} FUNCTION write_batch(source text, batch jsonb, docs text[],
    hashes text[], jsons text[], parents text[], messages text[], needed text[]) RETURNS void ${PLPGSQL} AS $$
  DECLARE base bigint;
  BEGIN
    PERFORM pg_advisory_xact_lock_shared(${CONTENT_LOCK});
    IF EXISTS (SELECT FROM unnest(needed) AS n(hash) WHERE NOT EXISTS (SELECT FROM content WHERE hash = n.hash)) THEN
      RAISE 'content was freed meanwhile' USING ERRCODE = '${OUTDATED}';
    END IF;
    -- In one order, or two writers of the same content could wait for each other.
    INSERT INTO content SELECT * FROM unnest(hashes, jsons, parents, messages) ORDER BY 1 ON CONFLICT DO NOTHING;
    INSERT INTO uses SELECT run, hash FROM jsonb_each(batch->'uses') AS u(run, list), jsonb_array_elements_text(list) AS hash
      ORDER BY 1, 2 ON CONFLICT DO NOTHING;
    IF batch->'runs' = '[]' THEN RETURN; END IF;

    base := take_seqs((batch->>'changes')::bigint);
    IF source IS NULL AND EXISTS (SELECT FROM jsonb_to_recordset(batch->'runs') AS r(id text, revision bigint)
      WHERE r.revision IS DISTINCT FROM (SELECT seq FROM runs WHERE id = r.id)) THEN
      RAISE 'a run was changed meanwhile' USING ERRCODE = '${OUTDATED}';
    END IF;
    INSERT INTO runs (id, gateway, seq, first_seq, pinned, pinned_here, tool_failed, bytes, added_bytes, ${labels})
      SELECT id, source, base + seq, base + first_seq, pinned, pinned_here, tool_failed, bytes, added_bytes, ${labels}
      FROM jsonb_populate_recordset(NULL::runs, batch->'runs') AS r
      WHERE source IS NULL OR NOT EXISTS (SELECT FROM tombstones WHERE run = r.id)
      ON CONFLICT (id) DO UPDATE SET seq = excluded.seq, ${labels.map((label) => `${label} = excluded.${label}`)},
        pinned = coalesce(excluded.pinned_here, runs.pinned_here, excluded.pinned),
        pinned_here = coalesce(excluded.pinned_here, runs.pinned_here),
        tool_failed = runs.tool_failed OR excluded.tool_failed,
        bytes = runs.bytes + excluded.bytes - length(runs.doc), added_bytes = runs.added_bytes + excluded.added_bytes;
    INSERT INTO checkpoints SELECT base + c.seq, runs.key, c.position, c.id, c.unnest, c.tool, c.failed, c.is_error, c.ran, c.duration
      FROM ROWS FROM (jsonb_to_recordset(batch->'checkpoints') AS (seq bigint, run text, position int, id text,
        tool text, failed bool, is_error bool, ran bool, duration float8), unnest(docs)) AS c,
      LATERAL (SELECT key FROM runs WHERE id = c.run LIMIT 1) AS runs
      ON CONFLICT (run, position) DO NOTHING;
  END $$`;
}

/** The caller holds the content lock alone. The content stays until `free_garbage`. */
const REMOVE_RUNS = `
  CREATE FUNCTION release_content(ids text[]) RETURNS void ${PLPGSQL} AS $$ BEGIN
    WITH released AS (DELETE FROM uses WHERE run = ANY (ids) RETURNING hash, run)
    INSERT INTO garbage SELECT * FROM released ON CONFLICT DO NOTHING;
  END $$;

  CREATE FUNCTION remove_runs(ids text[]) RETURNS void ${PLPGSQL} AS $$
  DECLARE keys bigint[] := ARRAY(SELECT key FROM runs WHERE id = ANY (ids)); text_keys text[]; base bigint;
  BEGIN
    IF keys = '{}' THEN RETURN; END IF;
    base := take_seqs(cardinality(keys));
    WITH removed AS (DELETE FROM runs WHERE key = ANY (keys) RETURNING id, trial)
    INSERT INTO deletions SELECT base + row_number() OVER (ORDER BY array_position(ids, id)), id, trial FROM removed;
    DELETE FROM checkpoints WHERE run = ANY (keys);
    WITH removed AS (DELETE FROM places WHERE run = ANY (keys) RETURNING key)
    SELECT array_agg(DISTINCT key) INTO text_keys FROM removed;
    DELETE FROM texts WHERE key = ANY (text_keys) AND NOT EXISTS (SELECT FROM places WHERE places.key = texts.key);
    PERFORM release_content(ids);
  END $$`;

/** Frees some of what only deleted runs used, and gives whether there may be more. A freed link adds what it named. */
const FREE_GARBAGE = `
  CREATE FUNCTION free_garbage() RETURNS bool ${FOR_GATEWAYS} AS $$
  DECLARE held text[]; item garbage; freed content;
  BEGIN
    PERFORM pg_advisory_xact_lock(${CONTENT_LOCK});
    held := ARRAY(SELECT run FROM live_holds);
    FOR step IN 1..${FREED_AT_ONCE} LOOP
      DELETE FROM garbage WHERE (hash, run) = (SELECT hash, run FROM garbage WHERE run <> ALL (held) ORDER BY hash, run LIMIT 1)
        RETURNING * INTO item;
      IF NOT FOUND THEN RETURN false; END IF;
      DELETE FROM content WHERE hash = item.hash
        AND NOT EXISTS (SELECT FROM uses WHERE hash = item.hash)
        AND NOT EXISTS (SELECT FROM garbage WHERE hash = item.hash)
        AND NOT EXISTS (SELECT FROM content WHERE parent = item.hash)
        AND NOT EXISTS (SELECT FROM content WHERE message = item.hash)
        RETURNING hash, NULL, parent, message INTO freed;
      INSERT INTO garbage SELECT hash, item.run FROM unnest(ARRAY[freed.parent, freed.message]) AS hash
        WHERE hash IS NOT NULL ON CONFLICT DO NOTHING;
    END LOOP;
    RETURN true;
  END $$`;

const MIRRORING = `
  CREATE FUNCTION join_fleet(gateway_name text, store_id text, own_cursor bigint) RETURNS bigint ${FOR_GATEWAYS} AS $$
  DECLARE known gateways;
  BEGIN
    INSERT INTO gateways (name, store) VALUES (gateway_name, store_id) ON CONFLICT DO NOTHING;
    SELECT * INTO known FROM gateways WHERE name = gateway_name;
    IF known.store <> store_id THEN
      RAISE 'the name "%" belongs to another gateway. Give this one a mirror.name of its own.', gateway_name;
    END IF;
    IF NOT pg_try_advisory_lock(${GATEWAY_LOCKS}, known.number) THEN
      RAISE 'a gateway named "%" is connected already. If this one has a copy of its store, give it a mirror.name of its own.', gateway_name;
    END IF;
    -- Either side can have been put back from a backup.
    UPDATE gateways SET cursor = least(cursor, own_cursor), seen_at = now() WHERE name = gateway_name RETURNING * INTO known;
    RETURN known.cursor;
  END $$;

  CREATE FUNCTION missing_content(hashes text[]) RETURNS text[] ${FOR_GATEWAYS} AS $$ BEGIN
    RETURN ARRAY(SELECT asked.hash FROM unnest(hashes) AS asked(hash)
      WHERE (SELECT 1 FROM content WHERE hash = asked.hash) IS NULL);
  END $$;

  CREATE FUNCTION mirror_batch(gateway_name text, store_id text, from_cursor bigint, to_cursor bigint, deleted text[], pruned text[],
    batch jsonb, docs text[], hashes text[], jsons text[], parents text[], messages text[], needed text[])
  RETURNS bool ${FOR_GATEWAYS} AS $$
  DECLARE
    ids text[] := ARRAY(SELECT id FROM jsonb_to_recordset(batch->'runs') AS r(id text));
    replaced text[] := ARRAY(SELECT id FROM runs WHERE id = ANY (ids) AND (pruned_at_home OR id = ANY (pruned)));
    refused text[];
  BEGIN
    UPDATE gateways SET cursor = to_cursor, seen_at = now() WHERE name = gateway_name AND store = store_id AND cursor = from_cursor;
    IF NOT FOUND THEN RAISE 'the cursor has moved' USING ERRCODE = '${OUTDATED}'; END IF;
    IF EXISTS (SELECT FROM unnest(ids || deleted || pruned || ARRAY(SELECT run FROM jsonb_to_recordset(batch->'checkpoints') AS c(run text))) AS id
      WHERE right(id, length(gateway_name) + 1) <> '@' || gateway_name) THEN
      RAISE 'a gateway may only write its own runs';
    END IF;
    IF deleted || replaced <> '{}' THEN
      PERFORM pg_advisory_xact_lock(${CONTENT_LOCK});
      PERFORM remove_runs(deleted || replaced);
    END IF;
    PERFORM write_batch(gateway_name, batch, docs, hashes, jsons, parents, messages, needed);
    IF deleted || pruned <> '{}' THEN
      PERFORM FROM state FOR UPDATE;
      UPDATE runs SET pruned_at_home = true WHERE id = ANY (pruned) AND id <> ALL (ids);
      DELETE FROM tombstones WHERE run = ANY (deleted || pruned) AND run <> ALL (ids);
    END IF;
    refused := ARRAY(SELECT run FROM tombstones WHERE run = ANY (ids));
    IF refused <> '{}' THEN PERFORM release_content(refused); END IF;
    RETURN deleted || replaced || refused <> '{}';
  END $$`;

export const FUNCTIONS = [TAKE_SEQS, writeBatchFunction('CREATE'), REMOVE_RUNS, FREE_GARBAGE, MIRRORING].join(';');
