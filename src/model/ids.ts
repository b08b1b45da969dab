import { randomUUID } from 'node:crypto';

export const CHECKPOINT = 'ckp-';
const TOOL_CALL = 'call-';
const FORK = 'fork-';
export const IMPORT_PREFIX = 'import-';

/** What can stand before the random part of a run's id. The last two are those of OpenClaw's HTTP endpoints. */
export const RUN_ID_PREFIXES = [FORK, IMPORT_PREFIX, 'chatcmpl_', 'resp_'];

/** 64 random bits, cut from a UUID because Node buffers those. */
function randomHex(): string {
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(28);
}

export const newCheckpointId = (): string => CHECKPOINT + randomHex();
export const newForkId = (): string => FORK + randomHex();

/** A ToolCall is named after its first checkpoint, so one lookup finds either. */
export function toolCallNodeId(firstCheckpointId: string): string {
  return (
    TOOL_CALL +
    (firstCheckpointId.startsWith(CHECKPOINT) ? firstCheckpointId.slice(CHECKPOINT.length) : firstCheckpointId)
  );
}

export function checkpointIdOfToolCall(id: string): string | undefined {
  return id.startsWith(TOOL_CALL) ? CHECKPOINT + id.slice(TOOL_CALL.length) : undefined;
}

/** The host's run id can be a caller's own string. It is kept unless it would pass for another kind of id. */
export function liveRunId(hostRunId: string): string {
  const id = hostRunId.toWellFormed().replace(/\p{Cc}/gu, '_');
  return id === '' || [CHECKPOINT, TOOL_CALL, FORK, IMPORT_PREFIX].some((prefix) => id.startsWith(prefix))
    ? `live-${id}`
    : id;
}
