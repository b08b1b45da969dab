import { type JsonObject, recordOf } from '../../model/json.ts';
import { createPacer } from '../../util/pacer.ts';
import type { Format, Row, RunSink, Verdict } from '../format.ts';
import { isMessage } from '../messages.ts';
import type { Spool } from '../read/spool.ts';
import { type RuntimeRun, RuntimeRuns } from '../runtime/runtime-runs.ts';
import { writeRuntimeRun } from '../runtime/runtime-turn.ts';
import { type Entry, entryOf, linkEntries, type Session } from '../transcript/entries.ts';
import { SessionWalk } from '../transcript/session-walk.ts';
import { nameOf } from '../values.ts';

/** A user message can be stored this long before its run starts, and an output this long after its attempt ends. */
const SLACK_MS = { before: 60_000, after: 1000 };

interface Trace {
  session: Session;
  runtime: RuntimeRuns;
  byEntryId: Map<unknown, Entry>;
  /** The runs that have a turn in the transcript. */
  matched: Set<RuntimeRun>;
}

/** The transcript row that an event was made from. */
function transcriptRowOf({ type, ts: timestamp, data }: JsonObject): JsonObject {
  const name = String(type);
  return {
    ...recordOf(data),
    timestamp,
    type: name.startsWith('session.') ? name.slice('session.'.length) : 'message',
  };
}

const endOf = (run: RuntimeRun): number => run.attempts.at(-1)?.outcome?.at ?? Number.POSITIVE_INFINITY;

/** Bundles and sidecar files. Content comes from the transcript events where there are any: they lose the least. */
export class TrajectoryFormat implements Format {
  readonly #spool: Spool;
  readonly #traces = new Map<string | undefined, Trace>();

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  note(row: Row): Verdict | undefined {
    const { traceSchema, type, source } = row.value;
    if (traceSchema !== 'openclaw-trajectory') return undefined;
    if (typeof type !== 'string') return 'damaged';
    const trace = this.#traceOf(row.value);
    if (source !== 'transcript') trace.runtime.add(row);
    // A `tool.call` repeats a block of its assistant message.
    else if (type !== 'tool.call') return this.#addEntry(trace, row);
    return 'known';
  }

  #traceOf({ sessionId: id, traceId, sessionKey }: JsonObject): Trace {
    const sessionId = nameOf(id ?? traceId);
    const trace = this.#traces.get(sessionId) ?? this.#newTrace(sessionId);
    trace.session.sessionKey ??= nameOf(sessionKey);
    return trace;
  }

  #newTrace(sessionId: string | undefined): Trace {
    const read = (entry: Entry): JsonObject => transcriptRowOf(this.#spool.read(entry.row));
    const session: Session = { sessionId, format: 'trajectory-bundle', entries: [], read };
    const trace: Trace = { session, runtime: new RuntimeRuns(this.#spool), byEntryId: new Map(), matched: new Set() };
    this.#traces.set(sessionId, trace);
    return trace;
  }

  #addEntry({ session: { entries }, byEntryId }: Trace, { value: event, row, gapAt }: Row): Verdict {
    const { entryId, sourceSeq } = event;
    const value = transcriptRowOf(event);
    if (value.type === 'message' && !isMessage(value.message)) return 'damaged';
    if (byEntryId.has(entryId)) return 'known';
    const order = typeof sourceSeq === 'number' ? sourceSeq : (entries.at(-1)?.order ?? 0);
    const entry = entryOf(value, { row, gapAt, order });
    if (value.firstKeptEntryId) entry.firstKept = byEntryId.get(value.firstKeptEntryId);
    if (typeof entryId === 'string') byEntryId.set(entryId, entry);
    entries.push(entry);
    return 'known';
  }

  async link(): Promise<void> {
    for (const trace of this.#traces.values()) {
      trace.byEntryId.clear();
      // A bundle holds one branch, but sorted by time, which need not be the transcript's order.
      const entries = trace.session.entries.sort((a, b) => a.order - b.order);
      for (const [order, entry] of entries.entries()) Object.assign(entry, { order, parent: entries[order - 1] });
      await linkEntries(entries);
      await matchRuns(trace);
    }
  }

  async convert(sink: RunSink): Promise<void> {
    for (const { session, runtime, matched } of this.#traces.values()) {
      await new SessionWalk(session, sink).run();
      for (const run of runtime.runs) {
        // In a bundle, a run that has only just started will be matched once its user message is there.
        const isPending = session.entries.length > 0 && !run.attempts.at(-1)?.outcome;
        const isSummariser = run.hostRunId?.includes(':compaction:');
        if (!matched.has(run) && !isPending && !isSummariser) await writeRuntimeRun(run, session.sessionId, sink);
      }
    }
  }
}

/** Pairs entries with runs: by the run id on the message where it has one, else by time. */
async function matchRuns({ session: { entries }, runtime, matched }: Trace): Promise<void> {
  const pace = createPacer();
  const assign = (entry: Entry, run: RuntimeRun | undefined): Promise<void> | undefined => {
    entry.runtime = run;
    if (run) matched.add(run);
    return pace();
  };
  for (const entry of entries.filter(({ kind }) => kind === 'output')) {
    const { hostRunId, at = 0 } = entry;
    const candidates = hostRunId === undefined ? runtime.runs : (runtime.byHostId.get(hostRunId) ?? []);
    const run = candidates.findLast(({ startedAt }) => startedAt <= at);
    const isOver = run !== undefined && at > endOf(run) + SLACK_MS.after;
    await assign(entry, hostRunId === undefined ? (isOver ? undefined : run) : (run ?? candidates[0]));
  }
  for (const entry of entries.filter(({ kind, nextStep }) => kind === 'user' && !nextStep)) {
    const { at = 0 } = entry;
    const fits = (run: RuntimeRun): boolean => run.startedAt - SLACK_MS.before <= at && at <= endOf(run);
    await assign(
      entry,
      runtime.runs.find((run) => !matched.has(run) && fits(run)),
    );
  }
}
