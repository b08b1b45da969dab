import { join } from 'node:path';
import { findingsOf } from '../../src/findings/find.ts';
import { readTurn } from '../../src/sessions/turn.ts';
import { indexed, recordRun, startPlugin } from '../support/drive.ts';
import { median, type Row, spread, table, verdict } from '../support/report.ts';
import { Text } from '../support/text.ts';

type Steps = ReturnType<Text['steps']>;

interface Sample {
  recordingMs: number;
  findingMs: number;
}

async function cpuMsOf(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** The first call and its result, over and over: the case in which every result has to be read. */
const looping = (steps: Steps): Steps => steps.flatMap((_, at) => steps[at % 2] ?? []);

/** The service's own marker is stopped, so that the two costs are measured apart. Each run is looked at once, at its end. */
async function sample(storeDir: string, runs: Steps[]): Promise<Sample> {
  const plugin = await startPlugin(storeDir);
  await plugin._stopServing();
  const recordingMs = await cpuMsOf(async () => {
    for (const [n, steps] of runs.entries()) {
      plugin.hooks.beforeAgentRun({ runId: `run-${n}`, sessionKey: 'agent:main:bench' });
      await recordRun(plugin, `run-${n}`, steps);
    }
    await indexed(plugin);
  });
  const { reader } = plugin._store;
  const findingMs = await cpuMsOf(async () => {
    const { items } = await plugin._store.changes.runsChangedAfter(0, {}, runs.length);
    for (const { item: run } of items) await findingsOf(await readTurn(reader, run));
  });
  await plugin.close();
  return { recordingMs, findingMs };
}

/** What working out the findings costs, beside recording the same runs, and how it grows with a run's length. */
export const findings: Row = async ({ dir, quick }) => {
  const [steps, trials] = quick ? [200, 3] : [1000, 5];
  const text = new Text();
  const cases: Record<string, Steps[]> = {
    [`${steps / 5} runs of 10 steps`]: Array.from({ length: steps / 5 }, () => text.steps(10)),
    [`A run of ${steps} steps`]: [text.steps(steps)],
    [`A loop of ${steps} steps`]: [looping(text.steps(steps))],
    [`A loop of ${steps * 10} steps`]: [looping(text.steps(steps * 10))],
  };
  const measured: { name: string; recording: number[]; finding: number[] }[] = [];
  for (const [name, runs] of Object.entries(cases)) {
    const samples: Sample[] = [];
    // The first trial warms the code up, and is left out.
    for (let trial = 0; trial <= trials; trial += 1)
      samples.push(await sample(join(dir, `${measured.length}-${trial}`), runs));
    const kept = samples.slice(1);
    measured.push({
      name,
      recording: kept.map((each) => each.recordingMs),
      finding: kept.map((each) => each.findingMs),
    });
  }
  table(
    [`${trials} trials`, 'Recording, CPU ms', 'Findings, CPU ms'],
    measured.map(({ name, recording, finding }) => [name, spread(recording), spread(finding)]),
  );
  for (const { name, recording, finding } of measured) {
    verdict(
      `findings against recording, for ${name.toLowerCase()}`,
      median(finding) / median(recording),
      'at most',
      0.1,
    );
  }
  const [short, long] = measured.slice(-2).map(({ finding }) => median(finding));
  verdict('a loop ten times as long', (long ?? 0) / (short ?? 0), 'at most', 12);
};
