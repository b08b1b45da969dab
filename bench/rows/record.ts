import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { apart } from '../support/apart.ts';
import { diskUse, type Timing } from '../support/measure.ts';
import { installPeers } from '../support/peers.ts';
import { figure, median, megabytes, type Row, spread, table, verdict } from '../support/report.ts';
import { jsonBytes, Text } from '../support/text.ts';
import type { Recording } from '../work/ours.ts';

const WARM_UP = 200;

interface Contestant {
  name: string;
  module: string;
  saving?: string;
  reads: boolean;
  recordings: Recording[];
  readings: Timing[];
  bytes: number;
}

const contestant = (name: string, module: string, reads: boolean, saving?: string): Contestant => ({
  name,
  module,
  reads,
  saving,
  recordings: [],
  readings: [],
  bytes: 0,
});

const times = (timings: Timing[]): number[] => timings.map((timing) => timing.ms);
const cpuTimes = (timings: Timing[]): number[] => timings.map((timing) => timing.cpuMs);
const inside = ({ recordings }: Contestant): number[] => recordings.flatMap((recording) => recording.insideMs ?? []);

/** Recording a long run, the cost of its last step, and reading its last context. */
export const record: Row = async ({ dir, quick }) => {
  installPeers();
  const [steps, trials] = quick ? [300, 3] : [1000, 5];
  const ours = contestant('This plugin', 'ours', true);
  const floor = contestant('Appending to a file', 'floor', false);
  const plain = contestant('SqliteSaver', 'langgraph', true, 'plain');
  const delta = contestant('SqliteSaver with DeltaChannel', 'langgraph', true, 'delta');
  const none = contestant('The same graph with no saver', 'langgraph', false, 'none');
  const all = [ours, floor, delta, none, plain];
  const costs: { early: number; late: number }[] = [];
  for (let trial = 0; trial < trials; trial += 1) {
    const folder = join(dir, 'trial');
    mkdirSync(folder);
    for (const [n, each] of trial % 2 ? [...all.entries()].reverse() : all.entries()) {
      const place = join(folder, String(n));
      each.recordings.push(await apart(`${each.module}.record`, place, steps, WARM_UP, each.saving));
      if (each.reads) each.readings.push(await apart(`${each.module}.read`, place, steps, each.saving));
      each.bytes = diskUse(place).bytes;
      // Left there, a gigabyte would still be on its way to the disk during the next contestant's turn.
      rmSync(place, { recursive: true });
    }
    costs.push(await apart('ours.stepCosts', join(folder, 'steps'), steps));
    rmSync(folder, { recursive: true });
  }

  const content = jsonBytes(new Text().steps(steps));
  table(
    [`${steps} steps, ${trials} trials`, 'Until written, ms', 'CPU, ms', 'On disk, MB', 'Last context, ms'],
    all.map(({ name, recordings, readings, bytes }) => [
      ...[name, spread(times(recordings)), spread(cpuTimes(recordings))],
      bytes > 0 ? `${megabytes(bytes)} (${figure(bytes / content)}x)` : '',
      readings.length > 0 ? spread(times(readings)) : '',
    ]),
  );
  const indexing = ours.recordings.flatMap((recording) => recording.indexing ?? []);
  const [early, late] = [costs.map((cost) => cost.early), costs.map((cost) => cost.late)];
  console.log(`Inside the hooks: ${spread(inside(ours))} ms; inside the appends: ${spread(inside(floor))} ms`);
  console.log(`Search indexing afterwards: ${spread(times(indexing))} ms, CPU ${spread(cpuTimes(indexing))} ms`);
  console.log(`A step written by itself: step 10 ${spread(early)} ms, step ${steps} ${spread(late)} ms`);
  const took = ({ recordings }: Contestant): number => median(times(recordings));
  const read = ({ readings }: Contestant): number => median(times(readings));
  verdict('faster than SqliteSaver, less its graph', (took(plain) - took(none)) / took(ours), 'at least', 20);
  verdict('faster than DeltaChannel, with its graph', took(delta) / took(ours), 'at least', 1);
  verdict('faster than DeltaChannel, less its graph', (took(delta) - took(none)) / took(ours), 'at least', 1);
  verdict('inside the hooks, against the floor', median(inside(ours)) / median(inside(floor)), 'at most', 5);
  verdict(`step ${steps} against step 10`, median(late) / median(early), 'at most', 1.5);
  verdict('reading the last context, against SqliteSaver', read(ours) / read(plain), 'at most', 1);
};
