import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import type { Stall } from '../support/measure.ts';
import { figure, type Row, table } from '../support/report.ts';

/** How long heavy work keeps the gateway's event loop from anything else. */
export const stalls: Row = async ({ dir, quick }) => {
  const [steps, importMb] = quick ? [300, 10] : [1000, 100];
  const transcript = join(dir, 'transcript.jsonl');
  await apart('importing.writeTranscript', transcript, importMb * 1e6);
  const results = await apart<Record<string, Stall>>('heavy.stalls', join(dir, 'store'), transcript, steps);
  table(
    [`During (the import is ${importMb} MB)`, 'Longest stall, ms', 'Longest in CPU time, ms', 'Took, ms', 'CPU, ms'],
    Object.entries(results).map(([name, stall]) => [
      name,
      ...[stall.longestMs, stall.longestCpuMs, stall.ms, stall.cpuMs].map(figure),
    ]),
  );
};
