import { CLAUDE_CODE } from '../model/claude-code.ts';
import { isRecord } from '../model/json.ts';
import { textOf } from '../model/message.ts';
import { ClaudeSession } from '../runtimes/claude-code/session.ts';
import type { RuntimeTurn } from '../runtimes/turn.ts';
import { type Format, type Identity, importedRunId, type Row, type RunSink, type Verdict } from './format.ts';
import type { Spool } from './read/spool.ts';
import { GAP, RuntimeTurns } from './runtime-turns.ts';
import { nameOf } from './values.ts';

/** These repeat the conversation as it was sent, and are most of some files. */
const UNUSED_ROW = 'api-request-blob';
/** The program notes the user's commands to itself, such as /model, as if they were prompts. */
const LOCAL_COMMAND = /^\s*<(?:command-name|command-message|local-command-\w+|bash-\w+)>/;

/** The rows of a session, or of one of its sub-agents. */
interface Rows {
  sessionId: string | undefined;
  agentId: string | undefined;
  numbers: number[];
  /** A row can come twice, as when two copies of a file were joined. */
  ids: Set<string>;
  afterGaps: Set<number>;
}

/** A session that is resumed as a new one repeats its turns, under the same ids. */
const identityOf = (turnId: string): Identity => ['claude-code', turnId];

/** A Claude Code session, as the program keeps it in `~/.claude/projects`, or the file of one of its sub-agents. */
export class ClaudeCodeFormat implements Format {
  readonly #spool: Spool;
  readonly #threads = new Map<string, Rows>();
  #latest: Rows | undefined;
  #hasGap = false;

  constructor(spool: Spool) {
    this.#spool = spool;
  }

  note({ value, row, gapAt }: Row): Verdict | undefined {
    const { type, message } = value;
    const isLinked = 'uuid' in value && 'parentUuid' in value;
    if (typeof type !== 'string' || !(isLinked || typeof value.sessionId === 'string')) return undefined;
    const isMessage = type === 'user' || type === 'assistant';
    const content = isRecord(message) ? message.content : undefined;
    if (isMessage && !(isLinked && (typeof content === 'string' || Array.isArray(content)))) return 'damaged';
    this.#hasGap ||= gapAt !== undefined;
    if (type === UNUSED_ROW) return 'possible';
    const rows = this.#rowsOf(value);
    const id = nameOf(value.uuid) ?? (type === 'api-request' ? nameOf(value.id) : undefined);
    if (id === undefined || !rows.ids.has(id)) rows.numbers.push(row);
    if (id !== undefined) rows.ids.add(id);
    if (this.#hasGap) rows.afterGaps.add(row);
    this.#hasGap = false;
    return isMessage ? 'known' : 'possible';
  }

  #rowsOf(row: Row['value']): Rows {
    const sessionId = nameOf(row.sessionId) ?? this.#latest?.sessionId;
    const agentId = row.isSidechain === false ? undefined : (nameOf(row.agentId) ?? (row.isSidechain ? '' : undefined));
    const key = JSON.stringify([sessionId, agentId]);
    this.#latest = this.#threads.get(key) ?? { sessionId, agentId, numbers: [], ids: new Set(), afterGaps: new Set() };
    this.#threads.set(key, this.#latest);
    return this.#latest;
  }

  async link(): Promise<void> {
    for (const { ids } of this.#threads.values()) ids.clear();
  }

  async convert(sink: RunSink): Promise<void> {
    const writer = new RuntimeTurns(sink);
    for (const rows of this.#threads.values()) {
      const session = new ClaudeSession();
      const { turns } = session;
      for (const number of rows.numbers) {
        if (rows.afterGaps.has(number)) turns.at(-1)?.notices.push(GAP);
        session.add(this.#spool.read(number));
        for (const turn of turns.splice(0, turns.length - 1)) await write(writer, turn, rows);
        await sink.pace();
      }
      for (const turn of turns) await write(writer, turn, rows);
    }
  }
}

async function write(writer: RuntimeTurns, turn: RuntimeTurn, { sessionId, agentId }: Rows): Promise<void> {
  if (turn.steps.length === 0 && LOCAL_COMMAND.test(textOf(turn.prompt))) return;
  const claims = { format: 'claude-code', runtime: CLAUDE_CODE, sessionId } as const;
  const model = { provider: CLAUDE_CODE };
  if (agentId === undefined) return writer.write(turn, identityOf(turn.id), claims, model);
  // A sub-agent's rows carry the id of the turn that started it.
  const ofSubagent = { sessionId: `${sessionId}:${agentId}`, spawnedByRunId: importedRunId(identityOf(turn.id)) };
  return writer.write(turn, [...identityOf(turn.id), agentId, turn.startedAt], { ...claims, ...ofSubagent }, model);
}
