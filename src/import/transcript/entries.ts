import type { JsonObject } from '../../model/json.ts';
import type { Message } from '../../model/message.ts';
import { createPacer } from '../../util/pacer.ts';
import type { AgentHome } from '../format.ts';
import { hostRunIdOf, isHostAuthored, isMessage, modernised } from '../messages.ts';
import type { RuntimeRun } from '../runtime/runtime-runs.ts';
import { timeOf } from '../values.ts';

/** A transcript row's place in its session. The row itself stays in the spool. */
export interface Entry {
  row: number;
  /** Rises from an entry to its children. */
  order: number;
  kind: 'user' | 'output' | 'result' | 'other';
  at: number | undefined;
  gapAt: number | undefined;
  hostRunId: string | undefined;
  parent?: Entry;
  /** Where the messages that outlive a compaction or a reset begin. */
  firstKept?: Entry;
  /** The first child. The others follow it through `sibling`. */
  child?: Entry;
  sibling?: Entry;
  /** The first output or result below this entry that comes before another user message, and the child it lies under. */
  nextStep?: Entry;
  heir?: Entry;
  /** In a bundle, the runtime's record of the run that this entry belongs to. */
  runtime?: RuntimeRun;
}

export interface Session {
  sessionId: string | undefined;
  sessionKey?: string;
  agentId?: string;
  home?: AgentHome;
  format: 'transcript' | 'trajectory-bundle';
  /** Each comes after its parent. */
  entries: Entry[];
  /** Gives the entry's row as a transcript has it. */
  read(entry: Entry): JsonObject;
}

export function entryOf(value: JsonObject, place: Pick<Entry, 'row' | 'order' | 'gapAt'>): Entry {
  const message = value.type === 'message' && isMessage(value.message) ? value.message : undefined;
  return {
    row: place.row,
    order: place.order,
    gapAt: place.gapAt,
    kind: kindOf(message),
    at: timeOf(value.timestamp) ?? timeOf(message?.timestamp),
    hostRunId: message && hostRunIdOf(message),
  };
}

function kindOf(message: Message | undefined): Entry['kind'] {
  if (message?.role === 'user') return 'user';
  if (message?.role === 'toolResult') return 'result';
  return message?.role === 'assistant' && !isHostAuthored(message) ? 'output' : 'other';
}

/** Links parents to their children. Going backwards lets the earliest child win, so a file that grows keeps its runs. */
export async function linkEntries(entries: readonly Entry[]): Promise<void> {
  const pace = createPacer();
  for (const entry of entries.toReversed()) {
    await pace();
    const { parent, kind } = entry;
    if (!parent) continue;
    entry.sibling = parent.child;
    parent.child = entry;
    const step = kind === 'output' || kind === 'result' ? entry : entry.nextStep;
    if (kind === 'user' || !step) continue;
    parent.nextStep = step;
    parent.heir = entry;
  }
}

/** The message that a row adds to the conversation, if it is of a type that adds one. */
export function messageIn(row: JsonObject): Message | undefined {
  const { customType, content, display, details, summary, fromId } = row;
  const timestamp = timeOf(row.timestamp);
  if (row.type === 'custom_message') return { role: 'custom', customType, content, display, details, timestamp };
  if (row.type === 'branch_summary' && summary) return { role: 'branchSummary', summary, fromId, timestamp };
  return row.type === 'message' && isMessage(row.message) ? modernised(row.message) : undefined;
}

/** The entries that a compaction or a reset keeps, oldest first. */
export function keptBy({ parent, firstKept }: Entry): Entry[] {
  const kept: Entry[] = [];
  for (let entry = parent; firstKept && entry && entry.order >= firstKept.order; entry = entry.parent) kept.push(entry);
  return kept.at(-1) === firstKept ? kept.reverse() : [];
}
