import { type CheckpointHeader, hasFailed } from '../../../model/checkpoint.ts';
import { toJson } from '../../../model/json.ts';
import type { DebugRun } from '../../../model/run.ts';
import { occurrencesOf } from '../../problem-tables.ts';
import { MEASURES } from '../../run-order.ts';
import { spentBy } from '../../totals.ts';
import { RECORD_VERSION } from '../../upgrade.ts';
import { labelOf, labelOrNull, textArray } from '../columns.ts';
import type { Sql } from '../connection.ts';

/** What a row costs beside its text. */
const ROW_BYTES = 150;

const figure = (value: unknown): number | null => (Number.isFinite(value) ? (value as number) : null);

interface RunChanges {
  /** The numbers of its first and last change within the batch. */
  first: number;
  last: number;
  bytes: number;
  addedBytes: number;
  toolFailed: boolean;
  uses: Set<string>;
}

/** What only a server says of a run that it writes. */
export interface ServerWrite {
  server: number;
  /** The run's sequence number when it was read. The batch is refused if that has changed. */
  revision: number | undefined;
  /** A pin that was set here outlasts what the run's gateway says. */
  pinnedHere: boolean | undefined;
}

export async function missingContent(sql: Sql, hashes: Iterable<string>): Promise<Set<string>> {
  const asked = [...hashes];
  if (asked.length === 0) return new Set();
  const [row] = await sql.all<{ missing: string[] }>('SELECT ocdt.missing_content($1) AS missing', [asked]);
  return new Set(row?.missing);
}

/** Changes that are made in one call to the database: all or none. Add them in their order, and then each run. */
export class Batch {
  /** Content that is counted on to be there. The batch is refused if any is not. */
  readonly needed = new Set<string>();
  readonly #content = new Map<string, { json?: string; parent?: string; message?: string }>();
  readonly #changes = new Map<string, RunChanges>();
  readonly #runs: object[] = [];
  readonly #checkpoints: object[] = [];
  readonly #checkpointDocs: string[] = [];
  #count = 0;

  #changesOf(runId: string): RunChanges {
    const changes = this.#changes.get(runId) ?? {
      first: 0,
      last: 0,
      bytes: 0,
      addedBytes: 0,
      toolFailed: false,
      uses: new Set(),
    };
    this.#changes.set(runId, changes);
    return changes;
  }

  /** Notes a change to the run, which gets the next sequence number. */
  touch(runId: string): number {
    const changes = this.#changesOf(runId);
    changes.last = ++this.#count;
    changes.first ||= changes.last;
    return changes.last;
  }

  /** Keeps the content for as long as the run is stored. */
  use(runId: string, hashes: Iterable<string>): void {
    const { uses } = this.#changesOf(runId);
    for (const hash of hashes) uses.add(labelOf(hash));
  }

  addValue(runId: string, hash: string, json: string): void {
    if (!this.#content.has(hash)) this.#changesOf(runId).addedBytes += ROW_BYTES + json.length;
    this.#content.set(hash, { json });
  }

  addLink(hash: string, parent: string | undefined, message: string): void {
    this.#content.set(hash, { parent, message });
  }

  addCheckpoint({ index, ...checkpoint }: Omit<CheckpointHeader, 'seq'>): void {
    const { runId, boundary, origin } = checkpoint;
    const isCall = boundary === 'before_tool_call' || boundary === 'after_tool_call';
    const isError = isCall && checkpoint.isError === true;
    const failed = isCall && hasFailed(checkpoint);
    const doc = toJson({ ...checkpoint, seq: undefined, v: RECORD_VERSION });
    const changes = this.#changesOf(runId);
    changes.bytes += ROW_BYTES + doc.length;
    changes.toolFailed ||= failed;
    this.#checkpointDocs.push(doc);
    this.#checkpoints.push({
      seq: this.touch(runId),
      run: labelOf(runId),
      position: index,
      id: labelOf(checkpoint.checkpointId),
      tool: isCall ? (labelOrNull(checkpoint.toolName) ?? '') : null,
      failed,
      is_error: isError,
      ran: boundary === 'after_tool_call' && origin === 'LIVE',
      duration: figure(checkpoint.durationMs),
    });
  }

  addRun(run: DebugRun, write?: ServerWrite): void {
    const changes = this.#changesOf(run.runId);
    const spent = spentBy(run);
    const kinds = Array.isArray(run.findingKinds) ? [...new Set(run.findingKinds.map(labelOrNull))] : [];
    const occurrences = occurrencesOf(run);
    const doc = toJson({ ...run, v: RECORD_VERSION });
    this.#runs.push({
      id: labelOf(run.runId),
      doc,
      seq: changes.last,
      first_seq: changes.first,
      started: run.startedAt,
      status: run.status,
      mode: run.mode,
      agent: labelOrNull(run.agentId),
      session: labelOrNull(run.sessionKey ?? run.sessionId),
      trigger: labelOrNull(run.trigger),
      channel: labelOrNull(run.channel),
      model: labelOrNull(run.model),
      parent: labelOrNull(run.parentRunId),
      root: labelOrNull(run.fork?.rootRunId),
      spawner: labelOrNull(run.spawnedByRunId),
      experiment: labelOrNull(run.experimentId),
      findings: kinds.length > 0 ? kinds : null,
      pinned: run.pinned === true,
      background: run.background === true,
      trial: typeof run.experimentId === 'string',
      tool_failed: changes.toolFailed,
      bytes: changes.bytes + doc.length,
      added_bytes: changes.addedBytes,
      // A gateway's imports count against its own quota.
      imported: run.gateway === undefined ? Math.round(figure(run.import?.bytes) ?? 0) : 0,
      input: figure(spent.input),
      output: figure(spent.output),
      cache_read: figure(spent.cacheRead),
      cache_write: figure(spent.cacheWrite),
      total: figure(spent.total),
      cost: figure(spent.cost),
      took: MEASURES.duration.of(run),
      reviewed: figure(run.review?.at),
      review_tokens: figure(run.review?.usage?.total),
      review_cost: figure(run.review?.usage?.cost),
      problem_list: occurrences.length > 0 ? occurrences : undefined,
      server: write?.server,
      revision: write?.revision,
      pinned_here: write?.pinnedHere,
    });
  }

  /** The last seven parameters of `write_batch` and `mirror_batch`. */
  get parameters(): unknown[] {
    const uses = Object.fromEntries(
      [...this.#changes].map(([runId, { uses: hashes }]) => [labelOf(runId), [...hashes]]),
    );
    const content = [...this.#content.values()];
    return [
      JSON.stringify({ changes: this.#count, runs: this.#runs, checkpoints: this.#checkpoints, uses }),
      textArray(this.#checkpointDocs),
      textArray([...this.#content.keys()]),
      ...(['json', 'parent', 'message'] as const).map((column) => textArray(content.map((row) => row[column]))),
      [...this.needed],
    ];
  }
}
