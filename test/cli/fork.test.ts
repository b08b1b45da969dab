import { describe, expect, test } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { eventually } from '../support/service.ts';
import { cli, neverAnswers, REPORT, scratchFile, setUp, spawnCli, startCli } from './support.ts';

const textsOf = (request) => request.messages.map(textOf);

describe('fork', () => {
  test('a captured fork is followed to its end, touches nothing and is identical', async () => {
    const { ocdt, host } = await setUp();
    const { code, stdout } = await ocdt('fork', 'last', '--captured', '--at', '7');
    expect(code).toBe(0);
    expect(stdout).toMatch(/10 {2}← save_report +saved .* replayed.*The runs are identical/s);
    expect(stdout).not.toContain('execute_sql');
    expect([host.requests, host.executed]).toEqual([[], []]);
  });

  test.each([[[]], [['--forbid', 'read_notes']], [['--mock', 'read_notes=x']], [['--reuse', 'read_notes']]])(
    'no tool really runs under %j',
    async (options) => {
      const { ocdt, host } = await setUp();
      expect((await ocdt('fork', 'last', ...options)).code).toBe(0);
      expect(host.requests).toHaveLength(3);
      expect(host.executed).toEqual([]);
    },
  );

  test.each([
    ['n', 80, 2, 0],
    ['', 80, 2, 0],
    ['y', 80, 0, 3],
    ['', 0, 0, 3],
  ])(
    'a --forbid of no known tool beside --execute * takes the answer "%s" at a terminal of width %i',
    async (stdin, tty, exit, runs) => {
      const { env, host } = await setUp();
      const argv = ['fork', 'last', '--captured', '--execute', '*', '--forbid', 'save_reprot'];
      const { code, stderr } = await cli(argv, { env, tty, stdin });
      expect([code, host.executed.length, stderr.includes('[y/N]')]).toEqual([exit, runs, tty > 0]);
    },
  );

  test('policies take patterns, arguments, and an action on a miss for one tool', async () => {
    const { ocdt, store } = await setUp();
    const flags = [
      '--forbid',
      'save_*',
      '--execute',
      'execute_sql{"query":"select *, 1"}',
      '--on-miss-for',
      'read_notes=stop',
    ];
    const { run } = (await ocdt('fork', 'last', '--captured', '--json', ...flags)).json();
    const { toolPolicyMap, rules } = (await store.getRun(run.id)).fork.config;
    expect(toolPolicyMap).toEqual({ 'save_*': 'forbid_replay', '*': 'reuse_result' });
    expect(rules).toEqual([
      { tool: 'execute_sql', args: { query: 'select *, 1' }, policy: 're_execute' },
      { tool: 'read_notes', onMiss: 'stop' },
    ]);
  });

  test('--execute runs the named tools only, and * all that have no other policy', async () => {
    const { ocdt, host } = await setUp();
    await ocdt('fork', 'last', '--captured', '--execute', 'read_notes');
    expect(host.executed.splice(0).map(({ toolName }) => toolName)).toEqual(['read_notes']);
    await ocdt('fork', 'last', '--captured', '--execute', '*', '--reuse', 'read_notes,save_report');
    expect(host.executed.map(({ toolName }) => toolName)).toEqual(['execute_sql']);
  });

  test('with --auto and a mock, the model sees the text as typed, and the diff shows the change', async () => {
    const { ocdt, host } = await setUp();
    host.answer = () => ({ text: 'Revenue was 42.' });
    const { code, stdout } = await ocdt('fork', 'last', '--auto', '--mock', 'execute_sql=[{"sum": 42}]');
    expect(code).toBe(0);
    expect(host.requests.map(textsOf)).toEqual([expect.arrayContaining(['[{"sum": 42}]'])]);
    expect(stdout).toMatch(/result\[0\]\.sum\n +- 0\n +\+ 42/);
    expect(stdout).toContain('Revenue was [-0-]{+42+}.');
  });

  test('a mock can come from a file, be an error, and be limited to arguments', async () => {
    const { ocdt, host } = await setUp();
    const fitting = `read_notes{"path":"/notes/q3.md"}=@${scratchFile('result.txt', '\ufeffdisk = full')}`;
    await ocdt('fork', 'last', '--auto', '--mock-error', fitting, '--mock', 'execute_sql{"query":"a}=b"}=unused');
    expect(textsOf(host.requests[0]).slice(2)).toEqual(['[{"sum":0}]', 'disk = full']);
    expect(host.requests[0].messages.at(-1).isError).toBe(true);
  });

  test('an edit chooses the cut, unless --at does', async () => {
    const { ocdt, host } = await setUp();
    const cutOf = async (...options) => (await ocdt('fork', 'last', '--json', ...options)).json().run.forkedFrom.index;
    expect(await cutOf('--set-result', 'execute_sql=7')).toBe(6);
    expect(textsOf(host.requests.splice(0)[0])).toContain('7');
    expect(await cutOf('--user-message', '@@you Sure?')).toBe(13);
    expect(textsOf(host.requests.splice(0)[0]).slice(-2)).toEqual(['Revenue was 0.', '@you Sure?']);
    expect(await cutOf('--set-result', '5=none', '--set-message', '0=Count orders', '--at', '11')).toBe(11);
    expect(textsOf(host.requests[0])).toEqual(expect.arrayContaining(['Count orders', 'none']));
    expect(await cutOf('--set-args', 'execute_sql={"query":"select 1"}', '--execute', 'execute_sql')).toBe(3);
    expect(host.executed).toMatchObject([{ toolName: 'execute_sql', args: { query: 'select 1' } }]);
  });

  test('the model, the prompt and the limits reach the fork', async () => {
    const { ocdt, host } = await setUp();
    const options = ['--model', 'acme/big', '--system-prompt', 'Be brief.', '--no-debug-context', '--label', 'v2'];
    const { run } = (await ocdt('fork', 'last', ...options, '--max-steps', '1', '--json')).json();
    expect(host.requests).toMatchObject([{ model: { provider: 'acme', model: 'big' }, systemPrompt: 'Be brief.' }]);
    expect(run.fork).toMatchObject({ endReason: 'MAX_STEPS', promptVersion: 'v2' });
  });

  test('--dry-run says what would execute, warns of an unknown tool and starts nothing', async () => {
    const { ocdt, host, ids } = await setUp();
    const { stdout, stderr } = await ocdt('fork', 'last', '--captured', '--execute', 'save_report,typo', '--dry-run');
    expect(stdout).toMatch(/execute_sql +reuse.*save_report +EXECUTE.*Needs the token +yes/s);
    expect(stderr).toContain('no tool named "typo"');
    expect([await ids(), host.executed]).toEqual([[REPORT], []]);
  });

  test.each([
    [['--captured', '--auto'], 'cannot be used with'],
    [['--mock', 'execute_sql'], '--mock takes tool=result'],
    [['--mock', 'a{oops}=1'], 'not a JSON object'],
    [['--mock', 'a=@/no/such/file'], 'Cannot read /no/such/file'],
    [['--mock', 'a=1', '--execute', 'a'], '"a" was given two policies'],
    [['--set-result', 'nope=1'], 'Its calls: execute_sql at 3'],
    [['--set-result', 'save_report=1', '--at', '6'], '--set-result: the context at the fork point holds no result'],
    [['--set-args', 'execute_sql=[]'], 'not a JSON object'],
    [['--user-message', ''], '--user-message: must not be empty'],
    [['--at', '13'], '--at: cannot fork'],
    [['--timeout', '5'], 'a number and a unit'],
  ])('%j is refused with its cause, and starts nothing', async (options, cause) => {
    const { ocdt, ids } = await setUp();
    expect(await ocdt('fork', 'last', ...options)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    expect(await ids()).toEqual([REPORT]);
  });

  test('a tool that was called twice must be named by index', async () => {
    const { ocdt, record } = await setUp({ empty: true });
    await record({
      runId: 'twice',
      steps: [{ calls: [{ tool: 'read' }] }, { calls: [{ tool: 'read' }] }, { text: 'Ok' }],
    });
    expect((await ocdt('fork', 'last', '--set-result', 'read=1')).stderr).toContain('read at 3, read at 7');
  });

  test("a provider's error is an error of the command", async () => {
    const { ocdt, host } = await setUp();
    host.answer = () => ({ error: 'no credit' });
    expect(await ocdt('fork', 'last')).toMatchObject({ code: 2, stderr: expect.stringContaining('no credit') });
  });

  test('with no gateway, a live fork is refused with the way out', async () => {
    const { ocdt } = await setUp({ host: {} });
    expect((await ocdt('fork', 'last')).stderr).toContain('fork with --captured');
  });

  test('Ctrl-C cancels the fork', async () => {
    const { env, host, ended } = await setUp();
    host.answer = neverAnswers;
    const fork = spawnCli(['fork', 'last'], env);
    await eventually(() => expect(fork.printed.stdout).toContain('→ model'));
    fork.child.kill('SIGINT');
    expect(await fork.ended).toMatchObject({ code: 2, stdout: expect.stringContaining('cancelled') });
    expect((await ended(host.requests[0].forkRunId)).status).toBe('aborted');
  });

  test('a detached fork can be followed by tail, and stopped by cancel', async () => {
    const { ocdt, env, host } = await setUp();
    host.answer = neverAnswers;
    const id = (await ocdt('fork', 'last', '--detach')).stdout.trim();
    const tail = startCli(['tail', id], { env });
    expect(await ocdt('cancel', id)).toMatchObject({ code: 0, stdout: `Cancelled ${id}\n` });
    expect((await tail.ended).stdout).toContain('aborted');
    expect(await ocdt('cancel', id)).toMatchObject({ code: 2, stderr: expect.stringContaining('ended already') });
  });
});

describe('diff', () => {
  test('exits with 0 for runs that are alike and 1 for runs that differ', async () => {
    const { ocdt, record } = await setUp();
    await record({ runId: 'twin' });
    await record({ runId: 'other', systemPrompt: 'You are a poet.', steps: [{ text: 'No.' }] });
    expect((await ocdt('diff', REPORT, 'twin')).code).toBe(0);
    expect((await ocdt('diff', REPORT, 'twin', '--all')).stdout.match(/^= /gm)).toHaveLength(7);
    const { code, stdout } = await ocdt('diff', REPORT, 'other');
    expect(code).toBe(1);
    expect(stdout).toMatch(/^- save_report +A 9$/m);
    expect(stdout).toMatch(/System prompt\n.*\{\+.*poet/);
    expect((await ocdt('diff', REPORT, 'other', '--json')).json().identical).toBe(false);
  });

  test('compares a lone fork with its parent, in colour on a terminal', async () => {
    const { ocdt, env } = await setUp();
    const { id } = (await ocdt('fork', 'last', '--captured', '--mock', 'save_report=lost', '--json')).json().run;
    const { code, stdout } = await cli(['diff', id], { env, tty: 100 });
    expect(code).toBe(1);
    expect(stdout).toContain('\u001b[31m"saved"');
    expect(stdout).toContain('\u001b[32m"lost"');
    expect((await ocdt('diff', 'last')).stderr).toContain('Name a second run');
  });
});
