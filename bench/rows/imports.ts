import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { figure, megabytes, type Row, table } from '../support/report.ts';
import type { ImportCost } from '../work/importing.ts';

/** The memory that an import takes, for a file and for one ten times its size. */
export const imports: Row = async ({ dir, quick }) => {
  const rows = [];
  for (const mb of quick ? [2, 20] : [10, 100]) {
    const transcript = join(dir, `${mb}.jsonl`);
    await apart('importing.writeTranscript', transcript, mb * 1e6);
    const { ms, cpuMs, resident } = await apart<ImportCost>('importing.cost', join(dir, `cost-${mb}`), transcript);
    const inUse = await apart<number>('importing.mostInUse', join(dir, `use-${mb}`), transcript);
    rows.push([`${mb} MB`, figure(ms), figure(cpuMs), megabytes(inUse), megabytes(resident)]);
  }
  table(['A transcript of', 'Took, ms', 'CPU, ms', 'Most in use, MB', 'Most resident, MB'], rows);
};
