import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { Option } from 'commander';
import { readServiceUrl } from '../../src/client/local/token.ts';
import { shellWord } from '../../src/client/wording.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CliError, EXIT, type ExitCode, systemCodeOf } from '../errors.ts';
import { findFiles } from '../importing/find-files.ts';
import { importAll, importFailed, printImportNotes } from '../importing/import-all.ts';
import { interruptible } from '../io.ts';
import { repeatable, timeSpan, wholeNumber } from '../options.ts';
import { count } from '../output/format.ts';
import { bold, dim, green, red } from '../output/text.ts';
import { Service } from '../service/service.ts';
import { chooseServing, type ServeFlags, type Serving } from '../service/serving.ts';
import { type StartedService, startService } from '../service/start-service.ts';
import { WARNING } from '../views/status.ts';

async function start(
  { err }: Context,
  { options, databaseUrl }: Serving,
): Promise<{ plugin: StartedService; url: string }> {
  const { storeDir, port } = options;
  let isUp = false;
  const logger = {
    info: () => {},
    warn: (message: string) => err.block(message, WARNING),
    // A failure to start is worded for a gateway there, and for this command below.
    error: (message: string) => void (isUp && err.block(message, red('error: '))),
  };
  const plugin = await startService(options, { logger, databaseUrl });
  try {
    await plugin._ready;
    const { url } = plugin._server;
    if (!url)
      throw new CliError(
        'CONFLICT',
        `Port ${port}${options.host ? ` of ${options.host}` : ''} is in use or not allowed. Choose another with --port; 0 picks a free one.`,
      );
    isUp = true;
    return { plugin, url };
  } catch (error) {
    await plugin.close().catch(() => {});
    if (error instanceof CliError || systemCodeOf(error) !== 'CONFLICT') throw error;
    const url = readServiceUrl(storeDir);
    const remedy = url
      ? `Its service is at ${url}, and the other commands use it already.`
      : 'Stop it, or choose another --store-dir.';
    throw new CliError('CONFLICT', `Another process is using the store in ${storeDir}. ${remedy}`);
  }
}

async function serveUntil(signal: AbortSignal, context: Context, serving: Serving, paths: string[]): Promise<ExitCode> {
  const { out, err, flags } = context;
  const { isScratch, databaseUrl } = serving;
  const { storeDir } = serving.options;
  const { plugin, url } = await start(context, serving);
  try {
    const service = new Service({ ...context.location, url, storeDir }, {});
    const files = await importAll({ ...context, service }, paths, (file) => printImportNotes(err, file), { signal });
    const runIds = [...new Set(files.flatMap((file) => file.runIds))];
    if (signal.aborted) return EXIT.ok;
    if (paths.length > 0 && runIds.length === 0 && importFailed(files)) return EXIT.error;
    if (flags.json) {
      out.json({ url, storeDir, scratch: isScratch, runIds }, 0);
    } else {
      const prefix = isScratch || databaseUrl || flags.storeDir ? `ocdt --store-dir ${shellWord(storeDir)}` : 'ocdt';
      out.line(
        green('● '),
        'Serving at ',
        bold(url),
        paths.length > 0 && dim(`  ${count(runIds.length, 'run')} imported`),
      );
      if (databaseUrl) out.line(dim('  Store  '), "the fleet's database", dim(`  (the token is in ${storeDir})`));
      else out.line(dim('  Store  '), storeDir, isScratch && dim('  (deleted at the end)'));
      out.line(dim('  Try    '), `${prefix} open`);
      out.block(dim('With no gateway, forks replay the recording and execute nothing. Ctrl-C stops.'), '  ');
    }
    await once(signal, 'abort');
    return EXIT.ok;
  } finally {
    await plugin.close();
  }
}

export const serve: CommandSpec<ServeFlags> = {
  usage: 'serve [paths...]',
  summary: "Run the service and the viewer with no gateway, or over a fleet's database",
  details:
    'Given files go into a scratch store that is deleted at the end, unless --store-dir or --database-url is given.',
  examples: [
    'ocdt serve',
    'ocdt serve bug.jsonl --port 0',
    'ocdt serve --store-dir ./runs',
    'ocdt serve --database-url postgres://ocdt@localhost/fleet',
  ],
  options: () => [
    new Option('--port <port>', 'where to listen; 0 picks a free port').argParser(wholeNumber(0, 65535)),
    new Option('--host <address>', 'the address to bind; any but loopback needs the token for everything'),
    repeatable('--allow-host <name>', 'a further Host header to accept, such as that of a proxy'),
    new Option('--database-url <url>', 'serve the runs that gateways mirror there (or OCDT_DATABASE_URL)'),
    new Option('--keep-for <time>', 'keep deleting the runs that are older, such as 30d').argParser(timeSpan),
  ],
  async run(context, paths, flags) {
    // A mistyped name should fail before anything is started.
    findFiles(paths);
    const serving = chooseServing(context, paths.length > 0, flags);
    try {
      return await interruptible(context.io, (signal) => serveUntil(signal, context, serving, paths));
    } finally {
      if (serving.isScratch) rmSync(serving.options.storeDir, { recursive: true, force: true });
    }
  },
};
