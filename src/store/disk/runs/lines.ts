import { BOUNDARIES, type CheckpointHeader } from '../../../model/checkpoint.ts';
import { isRecord, type JsonObject, toJson } from '../../../model/json.ts';
import { Content } from '../../../recording/content.ts';
import { soundCheckpoint } from '../../sound-values.ts';

const PLAIN_START = '{"v":1,';
/** Fewer copies than this are not worth a line that cannot be read by itself. */
const MIN_PACKED = 32;

export type CheckpointLine = Omit<CheckpointHeader, 'index'>;

/** The JSON text under a hash, or undefined if it is lost. */
export type ReadPack = (hash: string) => string | undefined;

/** Checkpoints that repeat another run's. Their fields are stored together as one value, which compresses well. */
export interface Pack {
  content: Content;
  /** Each checkpoint's place in the value, by its sequence number. */
  places: Map<number, number>;
}

export function packOf(copies: readonly CheckpointLine[]): Pack | undefined {
  if (copies.length < MIN_PACKED) return undefined;
  const fields = copies.map(({ checkpointId: _id, runId: _run, boundary: _boundary, seq: _seq, ...rest }) => rest);
  return { content: Content.of(fields), places: new Map(copies.map(({ seq }, at) => [seq, at])) };
}

export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the lines of one run. The function gives undefined for a line that is damaged. */
export function lineParser(runId: string, readPack: ReadPack): (line: string) => CheckpointLine | undefined {
  let last: { hash: unknown; list: unknown } | undefined;
  const unpacked = ({ checkpointId, boundary, seq, pack, at }: JsonObject): JsonObject | undefined => {
    if (typeof pack !== 'string' || typeof at !== 'number') return undefined;
    if (last?.hash !== pack) last = { hash: pack, list: JSON.parse(readPack(pack) ?? 'null') };
    const fields: unknown = Array.isArray(last.list) ? last.list[at] : undefined;
    return isRecord(fields) ? { checkpointId, runId, boundary, ...fields, seq } : undefined;
  };
  return (line) => {
    // Cutting the version from the text is much cheaper than taking it out of the object.
    const isPlain = line.startsWith(PLAIN_START);
    const parsed = parseObject(isPlain ? `{${line.slice(PLAIN_START.length)}` : line);
    const fields = !isPlain && parsed?.v === 2 ? unpacked(parsed) : parsed;
    const isWhole =
      typeof fields?.checkpointId === 'string' &&
      typeof fields.seq === 'number' &&
      BOUNDARIES.some((name) => name === fields.boundary);
    return isWhole ? soundCheckpoint(fields as unknown as CheckpointLine) : undefined;
  };
}

/** The record's own `v` gives way to the store's, and stays in front. */
export const plainLine = (record: object): string => `${toJson(Object.assign({ v: 1 }, record, { v: 1 }))}\n`;

export function checkpointLines(checkpoints: readonly CheckpointLine[], pack?: Pack): string {
  const lineOf = (checkpoint: CheckpointLine): string => {
    const { checkpointId, boundary, seq } = checkpoint;
    const at = pack?.places.get(seq);
    if (at === undefined) return plainLine(checkpoint);
    return `${toJson({ v: 2, checkpointId, boundary, seq, pack: pack?.content.hash, at })}\n`;
  };
  return checkpoints.map(lineOf).join('');
}

export function ledgerLines(checkpoints: readonly CheckpointLine[], pack?: Pack): string {
  const lineOf = (checkpoint: CheckpointLine): string => {
    const { checkpointId, toolCallId, parentToolCallId, toolName, origin, isError, durationMs, refs } = checkpoint;
    if (pack?.places.has(checkpoint.seq)) return `${toJson({ v: 2, checkpointId, toolName, origin })}\n`;
    return plainLine({ checkpointId, toolCallId, parentToolCallId, toolName, origin, isError, durationMs, refs });
  };
  return checkpoints
    .filter((checkpoint) => checkpoint.boundary === 'after_tool_call')
    .map(lineOf)
    .join('');
}
