import { ADD_TO_TALLIES, problemTables, TAKE_FROM_TALLIES } from '../../problem-tables.ts';
import { MEASURE_INDEXES } from '../../run-order.ts';

/** Raise it whenever the tables change: an index with another number is built again. */
export const INDEX_VERSION = 9;

/** What changes with every step. While a run is going, no index but `runs_by_seq` holds these. */
const FIGURES = [
  'seq',
  'bytes',
  'fork_bytes',
  'imported',
  'input',
  'output',
  'cache_read',
  'cache_write',
  'total',
  'cost',
  'took',
  'review_tokens',
  'review_cost',
];
const LABELS = [
  'id',
  'started',
  'reviewed',
  'status',
  'mode',
  'agent',
  'session',
  'session_id',
  'trigger',
  'channel',
  'model',
  'parent',
  'root',
  'spawner',
  'experiment',
  'findings',
  'pinned',
  'background',
  'trial',
];
/** Columns with few values. `counts` has a row for each combination, so a count need not visit the runs. */
const KINDS = [
  'status',
  'mode',
  'agent',
  'trigger',
  'channel',
  'model',
  'pinned',
  'background',
  'trial',
  'tool_failed',
];

const ALWAYS_SET = ['status', 'mode', 'pinned'];
const OFTEN_UNSET = [
  'agent',
  'session',
  'session_id',
  'trigger',
  'channel',
  'model',
  'parent',
  'root',
  'spawner',
  'experiment',
];

const indexOn = (column: string, where = ''): string =>
  `CREATE INDEX runs_by_${column} ON runs (${column}, started) ${where};`;

function addToCounts(row: 'old' | 'new', sign: '-' | '+'): string {
  const kind = KINDS.map((column) => `${row}.${column}`);
  return `INSERT INTO counts VALUES (json_array(${kind}), ${kind}, ${sign}1, ${sign}${row}.bytes, ${sign}ifnull(${row}.imported, 0),
      ${sign}ifnull(${row}.fork_bytes, 0))
    ON CONFLICT (kind) DO UPDATE SET n = n + excluded.n, bytes = bytes + excluded.bytes, imported = imported + excluded.imported,
      fork_bytes = fork_bytes + excluded.fork_bytes;`;
}

/** `tool_counts` has how many runs called a tool (failed = 0), and in how many a call to it failed (failed = 1). */
function addToToolCounts(row: 'old' | 'new', sign: '-' | '+'): string {
  const count = (failed: 0 | 1, condition: string): string => `
    INSERT INTO tool_counts SELECT ${row}.name, ${failed}, ${sign}1 WHERE ${row}.failed >= ${failed} AND NOT EXISTS (
      SELECT 1 FROM tool_calls WHERE run = ${row}.run AND name = ${row}.name ${condition})
    ON CONFLICT (name, failed) DO UPDATE SET runs = runs + excluded.runs;`;
  return count(0, '') + count(1, 'AND failed = 1');
}

export const SCHEMA = `
  CREATE TABLE runs (
    key INTEGER PRIMARY KEY, id TEXT NOT NULL, seq INTEGER NOT NULL, started REAL NOT NULL,
    status TEXT NOT NULL, mode TEXT NOT NULL, agent TEXT, session TEXT, session_id TEXT, trigger TEXT, channel TEXT, model TEXT,
    parent TEXT, root TEXT, spawner TEXT, pinned INTEGER NOT NULL, bytes INTEGER NOT NULL, imported INTEGER,
    experiment TEXT, findings TEXT, background INTEGER NOT NULL, trial INTEGER NOT NULL,
    system_prompt TEXT, fork_bytes INTEGER, first_seq INTEGER NOT NULL, tool_failed INTEGER NOT NULL DEFAULT 0,
    input REAL, output REAL, cache_read REAL, cache_write REAL, total REAL, cost REAL,
    took REAL, reviewed REAL, review_tokens REAL, review_cost REAL);
  CREATE UNIQUE INDEX runs_by_id ON runs (id);
  CREATE INDEX runs_by_start ON runs (started, id);
  CREATE INDEX runs_by_start_without_trials ON runs (started, id) WHERE trial = 0;
  CREATE INDEX runs_with_findings ON runs (started) WHERE findings IS NOT NULL;
  CREATE INDEX runs_with_failed_tools ON runs (started) WHERE tool_failed = 1;
  CREATE INDEX turns_as_written ON runs (session, first_seq) WHERE session IS NOT NULL;
  CREATE INDEX runs_by_seq ON runs (seq);
  CREATE INDEX reviewed_runs ON runs (reviewed) WHERE reviewed IS NOT NULL;
  ${MEASURE_INDEXES};
  ${ALWAYS_SET.map((column) => indexOn(column)).join('\n')}
  ${OFTEN_UNSET.map((column) => indexOn(column, `WHERE ${column} IS NOT NULL`)).join('\n')}
  CREATE TABLE counts (kind TEXT PRIMARY KEY, ${KINDS}, n INTEGER, bytes INTEGER, imported INTEGER, fork_bytes INTEGER) WITHOUT ROWID;
  CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN ${addToCounts('new', '+')} END;
  CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN ${addToCounts('old', '-')} ${addToCounts('new', '+')} END;
  CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN ${addToCounts('old', '-')} DELETE FROM counts WHERE n = 0; END;
  CREATE TABLE checkpoints (seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, id TEXT NOT NULL);
  CREATE INDEX checkpoints_by_id ON checkpoints (id);
  CREATE INDEX checkpoints_by_run ON checkpoints (run);
  CREATE TABLE system_prompts (seq INTEGER PRIMARY KEY, run INTEGER NOT NULL, hash TEXT NOT NULL);
  CREATE INDEX system_prompts_by_hash ON system_prompts (hash);
  CREATE TABLE tool_calls (
    run INTEGER, name TEXT, seq INTEGER, failed INTEGER NOT NULL,
    live INTEGER NOT NULL, finished INTEGER NOT NULL, duration REAL,
    PRIMARY KEY (run, name, seq)) WITHOUT ROWID;
  CREATE INDEX tool_calls_by_name ON tool_calls (name, failed);
  CREATE TABLE tool_counts (name TEXT, failed INTEGER, runs INTEGER, PRIMARY KEY (name, failed)) WITHOUT ROWID;
  CREATE TRIGGER call_added BEFORE INSERT ON tool_calls BEGIN ${addToToolCounts('new', '+')} END;
  CREATE TRIGGER call_removed AFTER DELETE ON tool_calls BEGIN ${addToToolCounts('old', '-')} END;
  ${problemTables('TEXT', 'WITHOUT ROWID')};
  CREATE TRIGGER occurrence_added AFTER INSERT ON occurrences BEGIN ${ADD_TO_TALLIES} END;
  CREATE TRIGGER occurrence_removed AFTER DELETE ON occurrences BEGIN ${TAKE_FROM_TALLIES} END`;

const COLUMNS = [...FIGURES, ...LABELS];

/** Binds the figures, then the labels. It leaves the labels' indexes alone, and finds no row if a label changed. */
export const UPDATE_FIGURES = `
  UPDATE runs INDEXED BY runs_by_id SET ${FIGURES.map((column) => `${column} = ?`)}
  WHERE ${LABELS.map((column) => `${column} IS ?`).join(' AND ')} RETURNING key, system_prompt`;

/** Binds the figures, the labels, and the sequence number of the run's first write, which is set only once. */
export const UPSERT_RUN = `
  INSERT INTO runs (${COLUMNS}, first_seq) VALUES (${COLUMNS.map(() => '?')}, ?)
  ON CONFLICT (id) DO UPDATE SET ${COLUMNS.map((column) => `${column} = excluded.${column}`)} RETURNING key, system_prompt`;
