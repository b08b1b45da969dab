import { isRecord, type JsonObject } from '../../model/json.ts';

const CODEX_ROWS = new Set<unknown>(['session_meta', 'turn_context', 'response_item', 'event_msg']);

/** Names the file that a row is from, if it is another agent's record that people take for one of OpenClaw's. */
export function otherFormatOf(row: JsonObject): string | undefined {
  if (typeof row.schema_version === 'string' && row.schema_version.startsWith('ATIF')) return 'an ATIF trajectory';
  if (CODEX_ROWS.has(row.type) && isRecord(row.payload)) return 'a Codex rollout';
  const isClaudeCode = ('uuid' in row && 'parentUuid' in row) || (row.type === 'summary' && 'leafUuid' in row);
  return isClaudeCode ? 'a Claude Code session' : undefined;
}
