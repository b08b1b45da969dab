import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import type { Stall } from '../support/measure.ts';
import { figure, type Row, table } from '../support/report.ts';
import { gatewayStalls } from './gateway-stalls.ts';

/** How long heavy work holds the gateway's event loop, and that of the debugger's process, which writes the steps. */
export const stalls: Row = async ({ dir, quick }) => {
  const [steps, importMb] = quick ? [300, 10] : [1000, 100];
  const transcript = join(dir, 'transcript.jsonl');
  await apart('importing.writeTranscript', transcript, importMb * 1e6);
  await gatewayStalls(dir, transcript);
  const results = await apart<Record<string, Stall>>('heavy.stalls', join(dir, 'store'), transcript, steps);
  table(
    [
      `In the debugger's process, during (the import is ${importMb} MB)`,
      'Longest stall, ms',
      'Longest in CPU time, ms',
      'Took, ms',
      'CPU, ms',
    ],
    Object.entries(results).map(([name, stall]) => [
      name,
      ...[stall.longestMs, stall.longestCpuMs, stall.ms, stall.cpuMs].map(figure),
    ]),
  );
};
