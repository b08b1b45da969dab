import { expect, it } from 'vitest';
import { cli } from '../cli/support.ts';
import { laboratory, RIGHT, read, stepOf, WRONG } from './support.ts';

const save = (text) => ({ calls: [{ tool: 'save_report', args: { text }, result: 'saved' }] });
const RECORDED = { steps: [read('old-figures'), save('0'), { text: WRONG }] };
/** It reads a file that the recording never did, and saves another text each time. */
const straying = () => {
  let saves = 0;
  return (request) => [() => read('new-figures'), () => save(`try ${saves++}`)][stepOf(request)]?.() ?? { text: RIGHT };
};
const EXPERIMENT = ['experiment', 'source', '--repeat', '20', '--expect-reply', '1,284,000'];

it('an experiment whose trials miss stops early, names the tool and gives no rate, and goes on with it allowed', async () => {
  const { ocdt, host } = await laboratory({ turn: RECORDED, answer: straying() });
  const stopped = await ocdt(...EXPERIMENT);
  expect(stopped.code).toBe(2);
  expect(stopped.stdout).toMatch(/[5-9] of [5-9] trials were invalid, for want of a true result of read_notes/);
  expect(host.executed).toEqual([]);

  const advised = /ocdt (experiments \S+ --resume --lookup read_notes)$/m.exec(stopped.stdout)[1];
  const resumed = await ocdt(...advised.split(' '));
  expect(resumed.code).toBe(0);
  expect(resumed.stdout).toMatch(/20\/20.*100%/);
  const shown = [...resumed.stderr.matchAll(/ (\d+)\/20 /g)].map(([, done]) => Number(done));
  expect(Math.max(...shown), 'The progress leaves out the earlier trials.').toBeLessThanOrEqual(20);
  expect(resumed.stdout).toContain('20 of 20 valid trials rest on looked-up answers (read_notes).');
  expect(resumed.stdout).toContain('20 of 20 valid trials rest on dry-run answers (save_report). A dry run shows');
  expect(host.executed).toMatchObject([{ toolName: 'read_notes', args: { path: 'new-figures' } }]);
});

it('the valid trials give no rate where many others missed', async () => {
  let trials = 0;
  const answer = (request) => {
    if (stepOf(request) > 0) return { text: RIGHT };
    return read(trials++ % 2 === 0 ? 'new-figures' : 'old-figures');
  };
  const { compare } = await laboratory({ turn: RECORDED, answer });
  expect((await compare({ repeat: 4 })).variants).toMatchObject([{ passed: 2, void: 2, passRate: null }]);
});

it('both sides get one answer for a look-up, after a restart too', async () => {
  const first = await laboratory({ turn: RECORDED, answer: straying() });
  const variants = [{ label: 'a' }, { label: 'b', edits: { userMessage: 'Mind the figures.' } }];
  const { id, status } = await first.compare({ variants, repeat: 3, lookups: ['read_*'], budget: { maxTrials: 4 } });
  expect([status, first.host.executed.length]).toEqual(['STOPPED', 1]);
  await first.plugin.close();

  const { mutate, finished, host } = await laboratory({ turn: null, answer: straying(), storeDir: first.storeDir });
  expect((await mutate('resumeExperiment', { id, budget: { maxTrials: 6 } })).userErrors).toEqual([]);
  expect([(await finished(id)).variants, host.executed]).toMatchObject([[{ passed: 3 }, { passed: 3 }], []]);
});

it('a terminal is asked before the first trial', async () => {
  const { env, host } = await laboratory({ turn: RECORDED, answer: straying() });
  const argv = ['experiment', 'source', '--repeat', '2', '--expect-reply', '1,284,000'];
  const { code, stderr } = await cli(argv, { env, tty: 200, stdin: 'y\n' });
  expect([code, stderr.includes('look read-only, by their names alone: read_notes'), host.executed.length]).toEqual([
    0,
    true,
    1,
  ]);
});

it('a look-up that the host would refuse is not advised', async () => {
  const { ocdt, host } = await laboratory({ turn: RECORDED, answer: straying() });
  host.tools.refusals = async ({ calls }) => calls.map(() => 'It starts an agent.');
  const { stdout } = await ocdt(...EXPERIMENT);
  expect(stdout).toContain("--mock 'read_notes=result'");
  expect(stdout).not.toContain('--lookup');
});

it('a tool whose name does not tell is answered where only its note differs, and is never advised as a look-up', async () => {
  const water = (args) => ({ calls: [{ tool: 'water_bed', args, result: 'watered' }] });
  const turn = { steps: [water({ bed: 'B7', note: 'dry soil' }), { text: WRONG }] };
  const { ocdt, host } = await laboratory({ turn });
  const trying = async (args) => {
    host.answer = (request) => (stepOf(request) === 0 ? water(args) : { text: RIGHT });
    return (await ocdt(...EXPERIMENT.with(3, '6'))).stdout;
  };
  expect(await trying({ bed: 'B7', note: 'as asked' })).toContain('6 of 6 valid trials rest on similar answers');
  const missed = await trying({ bed: 'B8', note: 'dry soil' });
  expect([missed.includes("--mock 'water_bed=result'"), missed.includes('--lookup')]).toEqual([true, false]);
  expect(host.executed).toEqual([]);
});

it('an MCP tool that is named without its server is not taken for one that was never called', async () => {
  const drain = { calls: [{ tool: 'green__drain_tank', args: {}, result: 'drained' }] };
  const { ocdt } = await laboratory({ turn: { steps: [drain, { text: WRONG }] } });
  const { code, stdout, stderr } = await ocdt('expect', 'source', '--expect-not-tool', 'drain_tank');
  expect([code, stdout + stderr]).toEqual([2, expect.stringContaining('It called green__drain_tank')]);
});
