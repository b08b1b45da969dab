import { SERVER_LOCKS } from './locks.ts';

/** Columns with few values. `counts` has a row for each combination, so a count need not visit the runs. */
const KINDS = 'gateway, status, mode, agent, trigger, channel, model, pinned, background, trial, tool_failed';

const changeCounts = (rows: string): string => `
  INSERT INTO counts SELECT md5(json_build_array(${KINDS})::text), ${KINDS}, sum(sign), sum(sign * imported),
    coalesce(sum(sign * (bytes + added_bytes)) FILTER (WHERE mode = 'fork' AND gateway IS NULL), 0)
  FROM (${rows}) AS changed GROUP BY ${KINDS}
  ON CONFLICT (kind) DO UPDATE SET n = counts.n + excluded.n, imported = counts.imported + excluded.imported,
    fork_bytes = counts.fork_bytes + excluded.fork_bytes
  WHERE excluded.n <> 0 OR excluded.imported <> 0 OR excluded.fork_bytes <> 0;`;
const ADDED = 'SELECT 1 AS sign, * FROM added';
const REMOVED = 'SELECT -1 AS sign, * FROM removed';

/**
 * A run or a checkpoint is kept whole in `doc`, as JSON text: `jsonb` cannot hold a NUL or a lone surrogate. The other
 * columns only find it. A row of `content` is a value (`json`), or a link of a conversation (`parent` and `message`).
 */
export const TABLES = `
  CREATE TABLE state (seq bigint NOT NULL);
  INSERT INTO state VALUES (0);
  CREATE TABLE gateways (
    name text PRIMARY KEY, number int GENERATED ALWAYS AS IDENTITY, store text NOT NULL,
    cursor bigint NOT NULL DEFAULT 0, seen_at timestamptz NOT NULL DEFAULT now());

  CREATE TABLE runs (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id text COLLATE "C" NOT NULL UNIQUE, doc text NOT NULL,
    seq bigint NOT NULL, first_seq bigint NOT NULL, started float8 NOT NULL, status text NOT NULL, mode text NOT NULL,
    gateway text, agent text, session text COLLATE "C", trigger text, channel text, model text,
    parent text COLLATE "C", root text COLLATE "C", spawner text COLLATE "C", experiment text, findings text[],
    pinned bool NOT NULL, background bool NOT NULL, trial bool NOT NULL, tool_failed bool NOT NULL,
    pinned_here bool, pruned_at_home bool NOT NULL DEFAULT false, server int,
    bytes bigint NOT NULL, added_bytes bigint NOT NULL, imported bigint NOT NULL,
    input float8, output float8, cache_read float8, cache_write float8, total float8, cost float8);
  CREATE INDEX ON runs (started, id);
  CREATE INDEX ON runs (seq);
  CREATE INDEX ON runs (first_seq);
  CREATE INDEX ON runs (gateway, started, id);
  CREATE INDEX ON runs (agent, started, id);
  CREATE INDEX ON runs (status, started, id) WHERE status <> 'completed';
  CREATE INDEX ON runs (mode, started, id) WHERE mode <> 'live';
  CREATE INDEX ON runs (session, first_seq) WHERE session IS NOT NULL;
  CREATE INDEX ON runs (parent) WHERE parent IS NOT NULL;
  CREATE INDEX ON runs (root) WHERE root IS NOT NULL;
  CREATE INDEX ON runs (spawner) WHERE spawner IS NOT NULL;
  CREATE INDEX ON runs (started, id) WHERE pinned;
  CREATE INDEX ON runs (started, id) WHERE tool_failed;
  CREATE INDEX ON runs (started, id) WHERE findings IS NOT NULL;

  CREATE TABLE counts (
    kind text PRIMARY KEY, gateway text, status text, mode text, agent text, trigger text, channel text, model text,
    pinned bool, background bool, trial bool, tool_failed bool, n bigint, imported bigint, fork_bytes bigint);
  CREATE FUNCTION count_runs() RETURNS trigger LANGUAGE plpgsql SET search_path = ocdt, pg_temp AS $$ BEGIN
    IF TG_OP = 'INSERT' THEN ${changeCounts(ADDED)}
    ELSIF TG_OP = 'DELETE' THEN ${changeCounts(REMOVED)}
    ELSE ${changeCounts(`${ADDED} UNION ALL ${REMOVED}`)}
    END IF;
    RETURN NULL;
  END $$;
  CREATE TRIGGER run_added AFTER INSERT ON runs REFERENCING NEW TABLE AS added EXECUTE FUNCTION count_runs();
  CREATE TRIGGER run_removed AFTER DELETE ON runs REFERENCING OLD TABLE AS removed EXECUTE FUNCTION count_runs();
  CREATE TRIGGER run_changed AFTER UPDATE ON runs REFERENCING OLD TABLE AS removed NEW TABLE AS added
    EXECUTE FUNCTION count_runs();

  CREATE TABLE checkpoints (
    seq bigint PRIMARY KEY, run bigint NOT NULL, position int NOT NULL, id text COLLATE "C" NOT NULL, doc text NOT NULL,
    tool text, failed bool NOT NULL, is_error bool NOT NULL, ran bool NOT NULL, duration float8, UNIQUE (run, position));
  CREATE INDEX ON checkpoints (id);
  CREATE INDEX ON checkpoints (tool, failed, run) WHERE tool IS NOT NULL;

  CREATE TABLE content (hash text COLLATE "C" PRIMARY KEY, json text, parent text COLLATE "C", message text COLLATE "C");
  CREATE INDEX ON content (parent) WHERE parent IS NOT NULL;
  CREATE INDEX ON content (message) WHERE message IS NOT NULL;
  DO $$ BEGIN ALTER TABLE content ALTER json SET COMPRESSION lz4; EXCEPTION WHEN feature_not_supported THEN END $$;
  CREATE TABLE uses (run text COLLATE "C", hash text COLLATE "C", PRIMARY KEY (run, hash));
  CREATE INDEX ON uses (hash);
  CREATE TABLE garbage (hash text COLLATE "C", run text COLLATE "C", PRIMARY KEY (hash, run));

  CREATE TABLE deletions (seq bigint PRIMARY KEY, run text COLLATE "C" NOT NULL, trial bool NOT NULL);
  CREATE TABLE tombstones (run text COLLATE "C" PRIMARY KEY);
  CREATE TABLE holds (server int, run text COLLATE "C", blocks_deletion bool, PRIMARY KEY (server, run, blocks_deletion));
  CREATE VIEW live_servers AS SELECT objid::int AS server FROM pg_locks
    WHERE locktype = 'advisory' AND classid = ${SERVER_LOCKS} AND objsubid = 2
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
  CREATE VIEW live_holds AS SELECT * FROM holds WHERE server IN (SELECT server FROM live_servers);

  CREATE TABLE search_progress (seq bigint NOT NULL);
  INSERT INTO search_progress VALUES (0);
  CREATE TABLE texts (key text COLLATE "C", piece int, folded text NOT NULL, PRIMARY KEY (key, piece));
  CREATE TABLE places (
    run bigint, seq bigint, field text, key text COLLATE "C" NOT NULL, repeated bool NOT NULL, PRIMARY KEY (run, seq, field));
  CREATE INDEX ON places (key, seq);
  CREATE INDEX ON places (seq);
  CREATE EXTENSION IF NOT EXISTS pg_trgm;
  DO $$ BEGIN
    EXECUTE format('CREATE INDEX ON texts USING gin (folded %s.gin_trgm_ops)',
      (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
  END $$`;
