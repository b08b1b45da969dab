import { isUtf8 } from 'node:buffer';
import { UserError } from '../../model/errors.ts';
import { isRecord, type JsonObject, parseObject } from '../../model/json.ts';
import { createPacer } from '../../util/pacer.ts';
import type { Format, Row, Verdict, Warnings } from '../format.ts';
import { type ImportLimits, tooLarge } from '../limits.ts';
import { type ByteSource, decode } from './decode.ts';
import { type Piece, Splitter } from './splitter.ts';
import type { Spool } from './spool.ts';

/** A file that has shown no known row after this many is of another kind. */
const PATIENCE_ROWS = 1000;

const EXPECTED =
  'Expected an OpenClaw session transcript, a trajectory (the events.jsonl of a bundle, or a .trajectory.jsonl file), ' +
  'a Claude Code session, a Codex rollout or an ocdt export, as JSON lines, plain or packed with gzip or zstd. ' +
  'A file in UTF-16 needs its byte-order mark.';

interface ScanParts {
  formats: Format[];
  spool: Spool;
  warnings: Warnings;
  limits: ImportLimits;
}

/** Reads the whole file into the spool, and shows each row to the formats. Throws if the file is refused. */
export async function scan(source: ByteSource, { formats, spool, warnings, limits }: ScanParts): Promise<void> {
  const splitter = new Splitter(limits);
  const pace = createPacer();
  let rows = 0;
  let isKnown = false;
  let isBundlePart = false;
  let otherFormat: string | undefined;
  let gapAt: number | undefined;

  const refusal = (): UserError => {
    const kind = otherFormat ? `${otherFormat}, which cannot be imported` : 'of no known kind';
    const found = isBundlePart
      ? 'This file belongs to a trajectory but holds none of its events'
      : `This file is ${rows === 0 ? 'empty' : kind}`;
    return new UserError('UNRECOGNIZED_FORMAT', `${found}. ${EXPECTED}`);
  };
  const faultOf = ({ line, bytes }: Piece): string | undefined => {
    if (bytes && !isUtf8(bytes)) return 'is not valid UTF-8';
    const value = bytes && parseObject(bytes.toString());
    if (!bytes || !value) return 'is not a whole JSON object';
    const verdict = verdictOn({ value, row: spool.add(bytes), line, gapAt }, formats);
    isKnown ||= verdict === 'known';
    if (!isKnown) otherFormat ??= otherFormatOf(value);
    isBundlePart ||= 'traceSchema' in value || 'leafId' in value;
    if (verdict === undefined) return 'is not a row of a known format';
    return verdict === 'damaged' ? 'lacks a field that its type needs' : undefined;
  };
  const take = async (pieces: Piece[]): Promise<void> => {
    for (const piece of pieces) {
      rows += 1;
      if (rows > limits.rows) throw tooLarge(`The file has more than the limit of ${limits.rows} rows`);
      const fault = faultOf(piece);
      if (fault) warnings.add(`Line ${piece.line} ${fault}, and was skipped.`, piece.line);
      gapAt = fault ? piece.line : undefined;
      if (!isKnown && rows >= PATIENCE_ROWS) throw refusal();
      await pace();
    }
    await (spool.wantsFlush ? spool.flush() : pace());
  };

  for await (const chunk of decode(source, limits.fileBytes)) await take(splitter.push(chunk));
  await take(splitter.end());
  if (!isKnown) throw refusal();
  await spool.flush();
  for (const format of formats) await format.link();
}

function verdictOn(row: Row, formats: Format[]): Verdict | undefined {
  for (const format of formats) {
    const verdict = format.note(row);
    if (verdict) return verdict;
  }
  return undefined;
}

/** Names the file that a row is from, if it is another agent's record that people take for one of OpenClaw's. */
function otherFormatOf(row: JsonObject): string | undefined {
  if (typeof row.schema_version === 'string' && row.schema_version.startsWith('ATIF')) return 'an ATIF trajectory';
  // The first versions of Codex wrote their items bare, with no times and no token counts.
  if (row.record_type === 'state') return 'a rollout of an early version of Codex';
  if (isRecord(row.payload) && typeof row.timestamp === 'string' && typeof row.type === 'string' && !('uuid' in row))
    return 'like a Codex rollout, but in an unknown format';
  const isClaudeCode = ('uuid' in row && 'parentUuid' in row) || (row.type === 'summary' && 'leafUuid' in row);
  return isClaudeCode ? 'a Claude Code session with no message that can be read' : undefined;
}
