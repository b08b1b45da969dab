import { CODEX } from '../model/codex.ts';
import { defined, isRecord } from '../model/json.ts';
import { blocksOf } from '../model/message.ts';
import { COMPACTION, CodexRollout, type CodexTurn } from '../runtimes/codex/rollout.ts';
import { type Format, type Identity, importedRunId, type Row, type RunSink, type Verdict } from './format.ts';
import type { Spool } from './read/spool.ts';
import { GAP, RuntimeTurns } from './runtime-turns.ts';
import { nameOf } from './values.ts';

const ROW_TYPES = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg']);

/** The rows of one thread. */
interface Rows {
  numbers: number[];
  afterGaps: Set<number>;
  /** Codex numbers its rows, which shows those that come twice, as when two copies of a file were joined. */
  lastOrdinal: number;
}

/** A thread that was forked from another repeats its turns, under the same ids. */
const identityOf = (turnId: string): Identity => ['codex', turnId];

/** A Codex thread, as the program keeps it in the `sessions` folder of its home. */
export class CodexFormat implements Format {
  readonly #spool: Spool;
  readonly #threads = new Map<string | undefined, Rows>();
  #latest: Rows | undefined;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  note({ value: { type, payload, ordinal, timestamp }, row, gapAt }: Row): Verdict | undefined {
    const isKnown = ROW_TYPES.has(type);
    if (!isKnown && !(this.#latest && isRecord(payload) && typeof timestamp === 'string')) return undefined;
    if (!isRecord(payload)) return this.#latest && 'damaged';
    const beginsThread = type === 'session_meta' && !(Number(ordinal) > 0);
    if (beginsThread || !this.#latest) {
      const id = beginsThread ? nameOf(payload.id) : undefined;
      this.#latest = this.#threads.get(id) ?? { numbers: [], afterGaps: new Set(), lastOrdinal: -1 };
      this.#threads.set(id, this.#latest);
    }
    const rows = this.#latest;
    if (Number(ordinal) <= rows.lastOrdinal) return 'possible';
    if (typeof ordinal === 'number') rows.lastOrdinal = ordinal;
    rows.numbers.push(row);
    if (gapAt !== undefined) rows.afterGaps.add(row);
    return isKnown ? 'known' : 'possible';
  }

  async link(): Promise<void> {}

  async convert(sink: RunSink): Promise<void> {
    const writer = new RuntimeTurns(sink);
    for (const { numbers, afterGaps } of this.#threads.values()) {
      const rollout = new CodexRollout();
      const { turns } = rollout;
      for (const number of numbers) {
        if (afterGaps.has(number)) turns.at(-1)?.notices.push(GAP);
        rollout.add(this.#spool.read(number));
        for (const turn of turns.splice(0, turns.length - 1)) await write(writer, turn, rollout);
        await sink.pace();
      }
      for (const turn of turns) await write(writer, turn, rollout);
    }
  }
}

function write(writer: RuntimeTurns, turn: CodexTurn, { meta = {} }: CodexRollout): Promise<void> {
  const { id, rootTurnId = id } = turn;
  const claims = defined({
    format: 'codex' as const,
    runtime: CODEX,
    sessionId: nameOf(meta.id),
    thinkingLevel: nameOf(turn.thinkingLevel),
    spawnedByRunId: rootTurnId === id ? undefined : importedRunId(identityOf(rootTurnId)),
  });
  // A file that is still growing may end with a compaction, which is not the turn's answer.
  const isCompacting = !turn.isOver && (blocksOf(turn.steps.at(-1)?.output).at(-1)?.type ?? COMPACTION) === COMPACTION;
  return writer.write(isCompacting ? { ...turn, steps: turn.steps.slice(0, -1) } : turn, identityOf(id), claims, {});
}
