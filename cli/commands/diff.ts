import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';
import { EXIT, invalid } from '../errors.ts';
import { readDiff } from '../service/diffs.ts';
import { findRun } from '../service/ids.ts';
import { readRun } from '../service/runs.ts';
import type { Service } from '../service/service.ts';
import { printDiff } from '../views/diff.ts';

async function parentOf(service: Service, id: string): Promise<string> {
  const { parent } = await readRun(service, id);
  if (!parent) throw invalid(`${id} has no parent here to be compared with. Name a second run.`);
  return parent.id;
}

export const diff: CommandSpec<{ all?: boolean }> = {
  usage: 'diff <run> [other]',
  summary: 'Compare two runs, or a fork with its parent',
  details: 'Exits with 1 when they differ. Ids, times and token counts are not differences.',
  examples: ['ocdt diff fork-7b1e', 'ocdt diff 3f2a last --all'],
  options: () => [new Option('--all', 'list the steps that are alike, too')],
  async run({ service, out, flags }, [typed = '', other], { all }) {
    const id = await findRun(service, typed);
    const [a, b] = other === undefined ? [await parentOf(service, id), id] : [id, await findRun(service, other)];
    const found = await readDiff(service, a, b, !all);
    if (flags.json) out.json(found);
    else printDiff(out, found);
    return found.identical ? EXIT.ok : EXIT.differs;
  },
};
