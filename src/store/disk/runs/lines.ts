import { BOUNDARIES, type CheckpointHeader } from '../../../model/checkpoint.ts';
import { isRecord, type JsonObject, parseObject, toJson } from '../../../model/json.ts';
import { Content } from '../../../recording/content.ts';
import { isCurrent, RECORD_VERSION } from '../../upgrade.ts';

const CURRENT_START = `{"v":${RECORD_VERSION},`;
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

export interface ParsedLine {
  checkpoint: CheckpointLine;
  /** An earlier release wrote it, so it has yet to be upgraded. */
  isOld: boolean;
  isPacked: boolean;
}

/** Reads the lines of one run. The function gives undefined for a line that is damaged. */
export function lineParser(runId: string, readPack: ReadPack): (line: string) => ParsedLine | undefined {
  let last: { hash: unknown; list: unknown } | undefined;
  const unpacked = ({ checkpointId, boundary, seq, pack, at }: JsonObject): JsonObject | undefined => {
    if (typeof pack !== 'string' || typeof at !== 'number') return undefined;
    if (last?.hash !== pack) last = { hash: pack, list: JSON.parse(readPack(pack) ?? 'null') };
    const fields: unknown = Array.isArray(last.list) ? last.list[at] : undefined;
    return isRecord(fields) ? { checkpointId, runId, boundary, ...fields, seq } : undefined;
  };
  return (line) => {
    // Cutting the version from the text is much cheaper than taking it out of the object.
    const isCut = line.startsWith(CURRENT_START);
    const parsed = parseObject(isCut ? `{${line.slice(CURRENT_START.length)}` : line);
    if (!parsed) return undefined;
    const isOld = !isCut && !isCurrent(parsed.v);
    if (!isCut) delete parsed.v;
    const isPacked = 'pack' in parsed && !('runId' in parsed);
    const fields = isPacked ? unpacked(parsed) : parsed;
    const isWhole =
      typeof fields?.checkpointId === 'string' &&
      typeof fields.seq === 'number' &&
      BOUNDARIES.some((name) => name === fields.boundary);
    return isWhole ? { checkpoint: fields as unknown as CheckpointLine, isOld, isPacked } : undefined;
  };
}

/** The record's own `v` gives way to the store's, and stays in front. */
export const plainLine = (record: object): string =>
  `${toJson(Object.assign({ v: RECORD_VERSION }, record, { v: RECORD_VERSION }))}\n`;

export function checkpointLines(checkpoints: readonly CheckpointLine[], pack?: Pack): string {
  const lineOf = (checkpoint: CheckpointLine): string => {
    const { checkpointId, boundary, seq } = checkpoint;
    const at = pack?.places.get(seq);
    if (at === undefined) return plainLine(checkpoint);
    return plainLine({ checkpointId, boundary, seq, pack: pack?.content.hash, at });
  };
  return checkpoints.map(lineOf).join('');
}

export function ledgerLines(checkpoints: readonly CheckpointLine[], pack?: Pack): string {
  const lineOf = (checkpoint: CheckpointLine): string => {
    const { checkpointId, toolCallId, parentToolCallId, toolName, origin, isError, durationMs, refs } = checkpoint;
    if (pack?.places.has(checkpoint.seq)) return plainLine({ checkpointId, toolName, origin });
    return plainLine({ checkpointId, toolCallId, parentToolCallId, toolName, origin, isError, durationMs, refs });
  };
  return checkpoints
    .filter((checkpoint) => checkpoint.boundary === 'after_tool_call')
    .map(lineOf)
    .join('');
}
