import { expect, test } from 'vitest';
import { createClient } from '../../src/client/index.ts';
import { CONTROLS, HOSTILE, setUp, startCli } from '../cli/support.ts';
import { eventually } from '../support/service.ts';

async function breaking(argv, stdin, turn = undefined) {
  const service = await setUp();
  if (turn) await service.record(turn);
  const session = startCli(['break', ...argv], { env: service.env, stdin });
  await eventually(() => expect(session.printed.stderr).toContain('Stopping before'));
  return { ...service, session };
}

test('`ocdt break` shows a pause, does what is typed, and ends with a breakpoint that was for once', async () => {
  const { ocdt, session } = await breaking(['save_*', '--once'], 'nonsense\nargs 5\ncontext\nresult Given.\n');
  const fork = await ocdt('fork', 'last', '--captured');
  const { code, stdout, stderr } = await session.ended;

  expect([code, stdout]).toEqual([0, expect.stringMatching(/paused.*save_report.*Revenue was 0/s)]);
  expect(stderr).toMatch(/none of the choices.*not a JSON object.*Q3 was busy/s);
  expect(fork.stdout).toMatch(/Given\..*held .* at a breakpoint, then answered/s);
});

test('leaving removes the breakpoint, and a held call gets the action that was chosen', async () => {
  const steps = [{ calls: [{ tool: HOSTILE, args: { text: HOSTILE } }] }, { text: 'Done.' }];
  const { ocdt, session } = await breaking(['*', '--on-timeout', 'block'], 'quit\n', { runId: 'odd', steps });
  expect((await ocdt('fork', 'odd', '--captured')).stdout).toContain('then blocked, as nobody resumed it');
  expect((await session.ended).stdout).not.toMatch(CONTROLS);
  expect((await ocdt('breakpoints')).stdout).toBe('No breakpoint is set.\n');
});

test('a breakpoint that is left behind shows in `doctor`, is announced, and can be resumed and removed', async () => {
  const { ocdt, url, token } = await setUp();
  const id = (await ocdt('break', 'save_report{"text":"Revenue *"}', '--detach')).stdout.trim();
  const forking = ocdt('fork', 'last', '--captured');
  for await (const { paused } of createClient({ url, token }).subscribe('subscription { paused { toolName } }', {})) {
    expect(paused.toolName).toBe('save_report');
    break;
  }

  expect((await ocdt('doctor')).stdout).toMatch(new RegExp(`ocdt unbreak ${id}.*paused before save_report`, 's'));
  expect((await ocdt('resume', '--user-message', 'Hi')).stderr).toContain('takes only');
  expect((await ocdt('resume', '--block', 'Ask me first.')).code).toBe(0);
  expect((await forking).stdout).toContain('Ask me first.');
  expect([(await ocdt('resume')).code, (await ocdt('unbreak')).stdout]).toEqual([2, `Removed ${id}.\n`]);
});
