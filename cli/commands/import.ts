import { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec } from '../command.ts';
import { EXIT, invalid } from '../errors.ts';
import { importHistory } from '../importing/history.ts';
import { type ImportedFile, importAll, importFailed, printImportNotes } from '../importing/import-all.ts';
import { count, number } from '../output/format.ts';
import { dim, green } from '../output/text.ts';

function yieldOf(files: ImportedFile[]): string {
  const held = new Set(files.flatMap(({ runIds }) => runIds)).size;
  const added = Math.min(
    held,
    files.reduce((sum, { imported }) => sum + imported, 0),
  );
  if (added === held) return count(held, 'run');
  return `${count(held, 'run')}, ${added === 0 ? 'nothing' : number(added)} new`;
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
