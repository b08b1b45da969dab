import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { MIB } from '../../src/client/amounts.ts';
import { messageOf } from '../../src/client/errors.ts';
import type { ImportResult } from '../../src/client/imports.ts';
import type { Context } from '../command.ts';
import { fileError, systemCodeOf } from '../errors.ts';
import { progressBar } from '../output/bars.ts';
import { bytes, count } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { cyan, dim, red } from '../output/text.ts';
import { WARNING } from '../views/status.ts';
import { findFiles, type InputFile } from './find-files.ts';

export interface ImportedFile extends ImportResult {
  path: string;
  error: string | null;
  /** It lay in a named folder, and is of another kind. */
  skipped: boolean;
  /** What kind that is, as far as can be told. */
  skipReason?: string;
}

const WARNINGS_SHOWN = 5;
/** These would meet every other file too. */
const FATAL = new Set(['UNREACHABLE', 'UNAUTHORIZED', 'FORBIDDEN']);

async function upload(
  { service, io }: Context,
  { path }: InputFile,
  onSent: (size: number) => void,
  agentId: string | undefined,
): Promise<ImportResult> {
  let readError: unknown;
  let source: Readable | undefined;
  async function* chunks(stream: Readable): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of stream) {
        yield chunk;
        onSent(chunk.length);
      }
    } catch (error) {
      readError = error;
      throw error;
    }
  }
  try {
    source = path === '-' ? io.stdin : (await open(path)).createReadStream({ highWaterMark: MIB });
    // Node's fetch takes an async iterable, though the web's types do not say so.
    const request = { method: 'POST', body: chunks(source) as unknown as ReadableStream, duplex: 'half' as const };
    const response = await service.rest(agentId ? `/import?agent=${encodeURIComponent(agentId)}` : '/import', request);
    return (await response.json()) as ImportResult;
  } catch (error) {
    throw source && !readError ? error : fileError('read', path, readError ?? error);
  } finally {
    // A file can be refused before all of it is sent.
    source?.destroy();
  }
}

/** Imports files and folders, a file at a time. One that is refused does not stop the others. */
export async function importAll(
  context: Context,
  paths: string[],
  onFile: (file: ImportedFile) => unknown,
  { signal, agentId }: { signal?: AbortSignal; agentId?: string } = {},
): Promise<ImportedFile[]> {
  const files = findFiles(paths);
  const total = files.reduce((sum, { size }) => sum + size, 0);
  const results: ImportedFile[] = [];
  let sent = 0;
  for (const file of files) {
    if (signal?.aborted) break;
    const { path } = file;
    const onSent = (size: number): void => {
      sent += size;
      context.err.progress(total > 0 && cyan(progressBar(sent, total), ' '), `${bytes(sent)}  `, dim(path));
    };
    onSent(0);
    const result = await upload(context, file, onSent, agentId).then(
      (imported): ImportedFile => ({ path, ...imported, error: null, skipped: false }),
      (error: unknown): ImportedFile => {
        const code = systemCodeOf(error) ?? '';
        if (FATAL.has(code)) throw error;
        const skipped = code === 'UNRECOGNIZED_FORMAT' && !file.isNamed && files.length > 1;
        const refused = { path, imported: 0, runIds: [], warnings: [], skipped };
        const message = messageOf(error);
        return skipped
          ? { ...refused, error: null, skipReason: message.split(' Expected ')[0] }
          : { ...refused, error: message };
      },
    );
    context.err.progress();
    results.push(result);
    onFile(result);
  }
  return results;
}

export function printImportNotes(err: Terminal, { path, error, skipped, skipReason, warnings }: ImportedFile): void {
  if (error) err.block(error.includes(path) ? error : `${path}: ${error}`, red('error: '));
  if (skipped)
    err.block(`${path} is no transcript, trajectory or export of OpenClaw's. ${skipReason}`, dim('skipped: '));
  for (const { message } of warnings.slice(0, WARNINGS_SHOWN)) err.block(`${path}: ${message}`, WARNING);
  if (warnings.length > WARNINGS_SHOWN) {
    err.block(
      `${path}: ${count(warnings.length - WARNINGS_SHOWN, 'more warning')}; "ocdt import --json" lists them.`,
      WARNING,
    );
  }
}

export const importFailed = (files: ImportedFile[]): boolean =>
  files.some(({ error }) => error) || files.every(({ skipped }) => skipped);
