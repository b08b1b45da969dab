import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { accepted } from '../errors.ts';
import { ScrubDocument } from '../generated/graphql.ts';
import { count, words } from '../output/format.ts';
import { dim } from '../output/text.ts';

export const scrub: CommandSpec<{ dryRun?: boolean }> = {
  usage: 'scrub',
  summary: 'Wipe secrets from the stored snapshots of files',
  details:
    'It takes out of every snapshot what a new one would leave out: credential files, what git ignores today, and what ' +
    'workspace.exclude names. The runs stay, and so does whatever a tool call showed of those files.',
  examples: ['ocdt scrub --dry-run', 'ocdt scrub'],
  options: () => [new Option('--dry-run', 'only say what would go')],
  async run({ service, out, flags }, _args, { dryRun = false }) {
    const { files } = accepted((await service.request(ScrubDocument, { dryRun })).scrubSnapshots);
    if (flags.json) return void out.json({ dryRun, files });
    if (files.length === 0) return void out.block('No snapshot holds anything that a new one would leave out.');
    for (const { path, reason } of files) out.line([path, dim(`  ${words(reason)}`)]);
    out.block(`${dryRun ? 'Would wipe' : 'Wiped'} every stored version of ${count(files.length, 'path')}.`);
  },
};
