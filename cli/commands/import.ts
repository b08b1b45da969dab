import { Option } from 'commander';
import { describeHistoryImport, followHistoryImport } from '../../src/client/imports.ts';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec, Context } from '../command.ts';
import { EXIT, type ExitCode, invalid } from '../errors.ts';
import { type ImportedFile, importAll, importFailed, printImportNotes } from '../importing/import-all.ts';
import { progressBar } from '../output/bars.ts';
import { count, number } from '../output/format.ts';
import { cyan, dim, green, red } from '../output/text.ts';
import { WARNING } from '../views/status.ts';

function yieldOf(files: ImportedFile[]): string {
  const held = new Set(files.flatMap(({ runIds }) => runIds)).size;
  const added = Math.min(
    held,
    files.reduce((sum, { imported }) => sum + imported, 0),
  );
  if (added === held) return count(held, 'run');
  return `${count(held, 'run')}, ${added === 0 ? 'nothing' : number(added)} new`;
}

async function importHistory({ service, out, err, flags }: Context): Promise<ExitCode> {
  const progress = await followHistoryImport(service.request, ({ doneCount, sessionCount, importedTurnCount }) =>
    err.progress(
      sessionCount > 0 && cyan(progressBar(doneCount, sessionCount), ' '),
      `${doneCount}/${sessionCount} sessions  `,
      dim(count(importedTurnCount, 'turn')),
    ),
  ).finally(() => err.progress());
  const { warnings, error, failedCount, importedTurnCount } = progress;
  if (flags.json) out.json(progress);
  else out.block(describeHistoryImport(progress));
  for (const warning of warnings) err.block(warning, WARNING);
  if (error) err.block(error, red('error: '));
  if (!flags.json && importedTurnCount > 0) err.line(dim('Look at them with: ocdt runs'));
  return error || failedCount > 0 ? EXIT.error : EXIT.ok;
}

export const importFiles: CommandSpec<{ agent?: string; history?: boolean }> = {
  usage: 'import [paths...]',
  summary: "Turn the gateway's history, transcripts and exports into runs",
  details:
    'A folder is searched for .jsonl files, and "-" is the standard input. Importing again adds only what is new.',
  examples: ['ocdt import --history', 'ocdt import session.jsonl'],
  options: () => [
    new Option('--history', "this gateway's earlier sessions, but for those that are excluded").conflicts('agent'),
    new Option('--agent <id>', 'for an export with files: the agent in whose workspace to isolate its forks'),
  ],
  async run(context, paths, { agent: agentId, history }) {
    if (history && paths.length > 0) throw invalid('--history takes no path. Import files with a second command.');
    if (history) return importHistory(context);
    if (paths.length === 0) throw invalid("Name a file or a folder, or give --history for this gateway's sessions.");
    const { out, err, flags } = context;
    const onFile = (file: ImportedFile): void => {
      if (flags.json) return;
      if (!file.error && !file.skipped) out.line(green('✓ '), file.path, dim(`  ${yieldOf([file])}`));
      printImportNotes(err, file);
    };
    const files = await importAll(context, paths, onFile, { agentId });
    const newest = files.flatMap(({ runIds }) => runIds).at(-1);
    if (flags.json) out.json(files);
    else if (files.length > 1) out.block(`In all: ${yieldOf(files)}.`);
    if (!flags.json && newest) err.line(dim(`Look at one with: ocdt show ${shortId(newest)}`));
    return importFailed(files) ? EXIT.error : EXIT.ok;
  },
};
