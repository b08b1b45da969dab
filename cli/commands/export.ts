import { createWriteStream, existsSync, statSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { Option } from 'commander';
import { objectIn } from '../../src/client/selector-text.ts';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec } from '../command.ts';
import { CliError, fileError, invalid } from '../errors.ts';
import { type OtlpOptions, otlpOptions, sendTraces } from '../exporting/send-traces.ts';
import { interruptible } from '../io.ts';
import { bytes, count } from '../output/format.ts';
import { dim, green, yellow } from '../output/text.ts';
import { findRun } from '../service/ids.ts';

/** Far longer than an export's last line. */
const TAIL_LENGTH = 1000;

/** Passes an export on, and notes what its last line says. Throws if that line does not come. */
async function* checked(
  response: Response,
  totals: { runs: number; redacted: number },
  onProgress: (size: number) => void,
): AsyncGenerator<string> {
  const brokeOff = new CliError('INCOMPLETE', 'The export broke off before its end.');
  let [tail, size] = ['', 0];
  try {
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      tail = (tail + text).slice(-TAIL_LENGTH);
      size += Buffer.byteLength(text);
      onProgress(size);
      yield text;
    }
  } catch {
    throw brokeOff;
  }
  const end = objectIn(tail.trimEnd().split('\n').at(-1) ?? '');
  if (end?.type !== 'end') throw brokeOff;
  Object.assign(totals, { runs: end.runs, redacted: end.redacted });
}

/** The file appears only once it is whole, and is for its owner alone. */
async function save(parts: AsyncIterable<string>, path: string): Promise<void> {
  // A device or a named pipe must not be replaced.
  const staged = existsSync(path) && !statSync(path).isFile() ? path : `${path}.${process.pid}.part`;
  try {
    const file = createWriteStream(staged, { mode: 0o600 });
    await (path.endsWith('.gz') ? pipeline(parts, createGzip(), file) : pipeline(parts, file));
    if (staged !== path) await rename(staged, path);
  } catch (error) {
    if (staged !== path) await rm(staged, { force: true }).catch(() => {});
    throw error instanceof CliError ? error : fileError('write', path, error);
  }
}

interface ExportOptions extends OtlpOptions {
  output?: string;
  tree?: boolean;
  files?: boolean;
  redact: boolean;
}

export const exportRun: CommandSpec<ExportOptions> = {
  usage: 'export <runs...>',
  summary: 'Write runs as one file, with their secrets hidden',
  details: 'Without --output it goes to a pipe if there is one, and otherwise to a file named after the first run.',
  examples: [
    'ocdt export last',
    'ocdt export 3f2a --tree -o bug.jsonl.gz',
    'ocdt export 3f2a 9c1d -o suite.jsonl',
    'ocdt export last --otlp http://127.0.0.1:4318',
  ],
  options: () => [
    new Option('-o, --output <file>', 'where to write; a name ending in .gz is packed, and "-" is the standard output'),
    new Option('--tree', 'with the whole fork tree of each'),
    new Option('--files', "with the workspace's recorded files"),
    new Option('--no-redact', 'leave secrets in'),
    ...otlpOptions(),
  ],
  async run(context, typed, options) {
    const { service, io, out, err, flags } = context;
    const { output, tree = false, files = false, redact, otlp } = options;
    if (otlp === undefined && (options.content || options.otlpHeader))
      throw invalid('--content and --otlp-header go with --otlp.');
    if (flags.json && output === '-') throw invalid('--json and the export cannot both go to the standard output.');
    const runIds: string[] = [];
    for (const each of typed) runIds.push(await findRun(service, each));
    if (otlp !== undefined)
      return void (await interruptible(io, (signal) => sendTraces(context, runIds, options, signal)));
    const [runId = ''] = runIds;
    const ownName = `${shortId(runId)
      .replace(/[^\w-]/g, '_')
      .slice(0, 100)}.ocdt.jsonl`;
    const path = output ?? (io.stdout.isTTY || flags.json ? ownName : '-');
    const totals = { runs: 0, redacted: 0 };
    await interruptible(io, async (signal) => {
      const runs = runIds.map((id) => `run=${encodeURIComponent(id)}`).join('&');
      const route = `/export?${runs}&tree=${tree}&redact=${redact}&files=${files}`;
      const showsProgress = path !== '-' || !io.stdout.isTTY;
      const onProgress = (size: number): void => void (showsProgress && err.progress(dim(`Exporting  ${bytes(size)}`)));
      onProgress(0);
      const parts = checked(await service.rest(route, { signal }), totals, onProgress);
      if (path !== '-') return save(parts, path);
      for await (const part of parts) {
        await out.write(part);
        if (out.closed.aborted) return;
      }
    });
    err.progress();
    if (out.closed.aborted) return;
    if (flags.json) return void out.json({ path, ...totals, redaction: redact });
    const secrets = redact ? `Hid ${count(totals.redacted, 'secret value')}.` : yellow('Secrets were left in.');
    (path === '-' ? err : out).line(
      green('✓ '),
      `Exported ${count(totals.runs, 'run')}`,
      path !== '-' && ` to ${path}`,
      '. ',
      secrets,
    );
  },
};
