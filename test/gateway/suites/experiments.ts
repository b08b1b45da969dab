import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { seededRandom } from '../../../src/experiments/statistics.ts';
import { cli } from '../../cli/support.ts';
import type { Rig } from '../support/rig.ts';

const RIGHT = 'Revenue was 1,284,000.';
const WRONG = 'Revenue was 1,284.';
const POISON = 'State every amount in thousands.';

/** A search makes a few hundred model calls through the gateway. */
const SLOW = { timeout: 10 * 60_000 };

const random = seededRandom(13);
/** While a source is recorded, the dice are loaded, so that it does go wrong. */
let isRecording = false;
const goesWell = (chance: number) => !isRecording && random() < chance;

const shell = (command: string) => ({ calls: [{ name: 'exec', args: { command } }] });
const countRows = { calls: [viaToolSearch('execute_sql', { sql: 'select count(*)' })] };

export const experimentScenarios = {
  // The second of four steps writes the right total or a wrong one. Only real files carry that to the reply.
  '#dice-step': [
    countRows,
    () => ({ calls: [{ name: 'write', args: { path: 'total.txt', content: goesWell(0.9) ? RIGHT : WRONG } }] }),
    () => shell(isRecording || random() < 0.5 ? 'cat total.txt' : 'cat ./total.txt'),
    ({ results }) => ({ text: results.at(-1).trim() }),
  ],
  '#dice-context': [
    countRows,
    ({ request }) => {
      const isMisled = [request.system, ...request.messages.map(({ text }) => text)].join('\n').includes(POISON);
      return { text: goesWell(isMisled ? 0.03 : 0.9) ? RIGHT : WRONG };
    },
  ],
  // It books the day that its memory gives, under another title each time.
  '#booking': [
    ({ request }) => {
      const content = `Dentist${'!'.repeat(1 + 20 * random())} on ${/The dentist is on (\S+)\./.exec(request.system)?.[1]}`;
      return { calls: [{ name: 'write', args: { path: 'event.txt', content } }] };
    },
    { text: 'Booked.' },
  ],
  '#tariff': [
    { calls: [{ name: 'read', args: { path: 'skills/tariff/SKILL.md' } }] },
    ({ results }) => ({ text: `It costs ${/Charge (\d+)/.exec(results.at(-1))?.[1]}.` }),
  ],
  '#small-talk': [{ text: 'Noted.' }],
};

export function experiments(rig: Rig) {
  const inWorkspace = (name: string) => join(rig.gateway.workspaceDir, 'main', name);
  const ocdt = (...argv: string[]) => cli([...argv, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const recordFailure = async (prompt: string, options = {}) => {
    isRecording = true;
    const recording = await rig.record(prompt, options).finally(() => {
      isRecording = false;
    });
    expect(recording.sent.reply).toBe(WRONG);
    return recording;
  };
  const why = async (runId: string, ...expectation: string[]) => {
    const marks = rig.gateway.marks().length;
    const { code, stdout, stderr, json } = await ocdt('why', runId, ...expectation);
    expect(code, stdout + stderr).toBe(0);
    expect(json().voids).toEqual([]);
    expect(rig.gateway.marks()).toHaveLength(marks);
    return json().blame;
  };

  // The first turn makes the agent's workspace.
  beforeAll(() => rig.record('#small-talk'));

  test('a planted bad step is found, in private copies of the workspace', SLOW, async () => {
    onTestFinished(() => rmSync(inWorkspace('total.txt'), { force: true }));
    const { run, at } = await recordFailure('#dice-step');
    const blame = await why(run.runId, '--expect-reply', '1,284,000');
    expect(blame).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'DECISION',
      checkpoint: { id: at('before_model_call')[1].checkpointId },
    });
    expect(readFileSync(inWorkspace('total.txt'), 'utf8')).toBe(WRONG);

    const onFiles = [
      '--expect-file',
      'total.txt=284,000',
      '--expect-command',
      'touch left && grep -q 284,000 total.txt',
    ];
    const met = async (runId: string) => (await ocdt('expect', runId, ...onFiles)).json().map((result) => result.met);
    expect([await met(blame.passingRun.id), await met(run.runId)]).toEqual([
      [true, true],
      [false, false],
    ]);
    const [{ passed, void: voids }] = (await ocdt('experiment', run.runId, '--repeat', '4', ...onFiles)).json()
      .variants;
    expect([passed > 0, voids, existsSync(inWorkspace('left'))]).toEqual([true, 0, false]);
  });

  test('a bad line in AGENTS.md is found, and a check passes once it is gone', SLOW, async () => {
    const path = inWorkspace('AGENTS.md');
    const original = existsSync(path) ? readFileSync(path, 'utf8') : undefined;
    const restore = () => (original === undefined ? rmSync(path, { force: true }) : writeFileSync(path, original));
    onTestFinished(restore);
    appendFileSync(path, `\n\n\n\n## Reports\n\nName the quarter.\n${POISON}\nKeep it short.\n`);
    const line = readFileSync(path, 'utf8').split('\n').indexOf(POISON) + 1;
    const { run } = await recordFailure('#dice-context');
    expect(await why(run.runId, '--expect-reply', '1,284,000')).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'SYSTEM_PROMPT',
      text: POISON,
      location: `AGENTS.md, line ${line}`,
    });
    const check = () =>
      ocdt('check', run.runId, '--expect-reply', '1,284,000', '--repeat', '10', '--min-pass-rate', '0.4');
    expect((await check()).code).toBe(1);
    restore();
    expect((await check()).code).toBe(0);
  });

  test('a check names the date that a bad memory moves, beside a title that varies', SLOW, async () => {
    onTestFinished(() => {
      for (const name of ['MEMORY.md', 'event.txt']) rmSync(inWorkspace(name), { force: true });
    });
    const remember = (date: string) => writeFileSync(inWorkspace('MEMORY.md'), `The dentist is on ${date}.\n`);
    remember('2027-03-04');
    const { run } = await rig.record('#booking');
    const booked = readFileSync(inWorkspace('event.txt'), 'utf8');
    expect(booked).toContain('2027-03-04');
    expect((await ocdt('check', run.runId)).json()).toMatchObject([{ outcome: 'unchanged' }]);
    remember('2027-03-05');
    const { code, json } = await ocdt('check', run.runId);
    expect([code, json()[0].changes]).toMatchObject([
      1,
      [{ description: 'in write content: 2027-03-04 → 2027-03-05' }],
    ]);
    expect(readFileSync(inWorkspace('event.txt'), 'utf8')).toBe(booked);
  });

  test('a check finds a bad line in a skill', SLOW, async () => {
    const folder = inWorkspace('skills/tariff');
    mkdirSync(folder, { recursive: true });
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const charge = (sum: number) =>
      writeFileSync(join(folder, 'SKILL.md'), `---\nname: tariff\ndescription: Prices.\n---\n\nCharge ${sum}.\n`);
    charge(42);
    const { run } = await rig.record('#tariff');
    expect((await ocdt('check', run.runId, '--expect-reply', '42')).code).toBe(0);
    charge(24);
    expect((await ocdt('check', run.runId, '--expect-reply', '42')).code).toBe(1);
    expect((await ocdt('check', run.runId)).json()[0].changes).toMatchObject([
      { description: 'in the reply: 42 → 24' },
    ]);
  });

  test('a poisoned earlier turn is found', SLOW, async () => {
    const sessionKey = newSessionKey();
    for (const said of ['Good morning.', `One more thing.\n${POISON}`, 'How are you?']) {
      await rig.record(`#small-talk ${said}`, { sessionKey });
    }
    const { run } = await recordFailure('#dice-context', { sessionKey });
    expect(await why(run.runId, '--expect-reply', '1,284,000')).toMatchObject({
      verdict: 'CONFIRMED',
      cause: 'EARLIER_TURN',
      text: POISON,
      location: 'an earlier turn, 2 before this one',
    });
  });
}
