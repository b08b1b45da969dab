import { InvalidArgumentError, Option } from 'commander';
import { DAY_MS } from '../../src/client/amounts.ts';
import type { CommandSpec } from '../command.ts';
import { accepted, invalid } from '../errors.ts';
import { PruneDocument } from '../generated/graphql.ts';
import { timeSpan } from '../options.ts';
import { bytes, count } from '../output/format.ts';
import { dim } from '../output/text.ts';
import { WARNING } from '../views/status.ts';

const LISTED = 20;

function mebibytes(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?([mg])(?:i?b)?$/i.exec(text) ?? [];
  if (!unit) throw new InvalidArgumentError('Give a size such as 500MB or 2GB.');
  return Number(amount) * (unit.toLowerCase() === 'g' ? 1024 : 1);
}

export const prune: CommandSpec<{ olderThan?: number; maxSize?: number; dryRun?: boolean }> = {
  usage: 'prune',
  summary: 'Delete the oldest runs',
  details: "Runs that are pinned or running stay. With no limit given, those of the config's retention apply.",
  examples: ['ocdt prune --older-than 30d --dry-run', 'ocdt prune --max-size 2GB'],
  options: () => [
    new Option('--older-than <age>', 'delete runs older than this, such as 30d').argParser(timeSpan),
    new Option('--max-size <size>', 'delete the oldest while the store is larger, such as 500MB').argParser(mebibytes),
    new Option('--dry-run', 'only say what would go'),
  ],
  async run({ service, out, err, flags }, _args, { olderThan, maxSize, dryRun = false }) {
    const input = { maxAgeDays: olderThan && olderThan / DAY_MS, maxSizeMb: maxSize, dryRun };
    const { pruneRuns } = await service.request(PruneDocument, { input });
    if ((olderThan ?? maxSize) === undefined && pruneRuns.userErrors[0]?.code === 'INVALID_INPUT') {
      throw invalid('Give --older-than or --max-size: the config sets no retention limit.');
    }
    const { runIds, freedBytes, notCopiedRunIds } = accepted(pruneRuns);
    if (flags.json) return void out.json({ dryRun, runIds, freedBytes, notCopiedRunIds });
    if (runIds.length === 0) return void out.block('No run is past the limits.');
    const listed = out.isLive ? runIds.slice(0, LISTED) : runIds;
    for (const id of listed) out.line(dim(id));
    if (listed.length < runIds.length) out.line(dim(`and ${runIds.length - listed.length} more`));
    const [deleted, freed] = dryRun ? ['Would delete', 'free'] : ['Deleted', 'freed'];
    out.block(`${deleted} ${count(runIds.length, 'run')} and ${freed} about ${bytes(freedBytes)}.`);
    if (notCopiedRunIds.length > 0)
      err.block(`The mirror has no whole copy of ${notCopiedRunIds.length} of them.`, WARNING);
  },
};
