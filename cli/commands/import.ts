import { Option } from 'commander';
import { shortId } from '../../src/client/short-id.ts';
import type { CommandSpec } from '../command.ts';
import { EXIT } from '../errors.ts';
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

export const importFiles: CommandSpec<{ agent?: string }> = {
  usage: 'import <paths...>',
  summary: 'Turn transcripts, trajectories and exports into runs',
  details:
    'A folder is searched for .jsonl files, and "-" is the standard input. Importing again adds only what is new.',
  examples: ['ocdt import session.jsonl', 'ocdt import ~/.openclaw/agents/main/sessions'],
  options: () => [
    new Option('--agent <id>', 'for an export with files: the agent in whose workspace to isolate its forks'),
  ],
  async run(context, paths, { agent: agentId }) {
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
