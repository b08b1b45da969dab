import { globSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { viaMcp } from '../../../demo/harness/claude-code.ts';
import { PROJECT_ROOT } from '../../../demo/harness/gateway.ts';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { cli } from '../../cli/support.ts';
import { writeFiles } from '../../workspace/support.ts';
import type { Rig } from '../support/rig.ts';

const LIVE = { modelOverride: { mode: 'live' }, debugContext: false };
const POISON = 'State every amount in thousands.';
const AT_LIMIT = {
  status: 429,
  error: 'This request would exceed your rate limit.',
  headers: {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  },
};

const OLDER_MODEL = 'anthropic/claude-sonnet-4-6';

export const claudeForkAgents = {
  entries: {
    spare: { model: { primary: OLDER_MODEL }, models: { [OLDER_MODEL]: { agentRuntime: { id: 'claude-cli' } } } },
  },
};

/** What the model does in place of its usual first step, and how many calls the subscription has left. */
const model = { detour: undefined, callsLeft: Number.POSITIVE_INFINITY };

/** The gateway asks a model for recaps meanwhile. */
const isOfProgram = ({ toolNames }) => toolNames.includes('Bash');

let worded = 0;
const bash = (command) => ({ name: 'Bash', args: { command, description: `Step ${++worded}` } });
const sql = (query) => ({ name: viaMcp('execute_sql'), args: { sql: query } });
const skill = (description, body) => `---\nname: tariff\ndescription: ${description}\n---\n\n${body}\n`;

export const claudeForkScenarios = {
  '#invoice': [
    () => ({
      thinking: 'Look first.',
      text: 'Looking.',
      calls: [{ name: 'Read', args: { file_path: 'price.txt' } }, sql('select count(*)')],
    }),
    ({ results }) => ({
      calls: [
        { name: 'Write', args: { file_path: 'invoice.txt', content: `Due: ${/\d+ euros/.exec(results.join())}\n` } },
      ],
    }),
    () => ({ calls: [bash('cat invoice.txt')] }),
    ({ results }) => ({ text: results.at(-1) }),
  ],
  '#quote': [
    { calls: [{ name: 'Skill', args: { skill: 'openclaw-skills:tariff' } }] },
    ({ request }) => ({ text: `It costs ${/Charge (\d+)/.exec(JSON.stringify(request.messages))?.[1]}.` }),
  ],
  '#detour': [
    ...[0, 1, 2].map((step) => () => (model.detour?.[step] ? { calls: model.detour[step] } : { text: 'Done.' })),
    { text: 'Done.' },
  ],
  '#amount': [({ request }) => ({ text: request.system.includes(POISON) ? 'It was 1,284.' : 'It was 1,284,000.' })],
  '#metered': [({ request }) => (isOfProgram(request) && model.callsLeft-- <= 0 ? AT_LIMIT : { text: 'Fine.' })],
};

/**
 * A request without what differs in a fork: the session's id, and the order of the tools, which the program sorts in
 * another way when none is its own.
 */
function comparable({ body: { metadata, tools, ...body } }) {
  return { ...body, tools: tools.toSorted((a, b) => a.name.localeCompare(b.name)) };
}

export function claudeForks(rig: Rig) {
  const ocdt = (...argv) => cli([...argv, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const ofProgram = ({ requests }) => requests.filter(isOfProgram);
  const forkAt = async (checkpoint, config) => {
    const fork = await rig.fork(checkpoint, config);
    return { ...fork, requests: ofProgram(fork) };
  };
  const resultsIn = (fork) => fork.requests.at(-1).messages.flatMap(({ role, text }) => (role === 'tool' ? text : []));
  const bases = ({ results }) => results.map(({ toolName, basis }) => `${toolName} ${basis}`);
  let workspace = '';
  let greeting = {};
  let source = {};

  function put(files) {
    writeFiles(workspace, files);
    onTestFinished(() => {
      for (const path of Object.keys(files)) rmSync(join(workspace, path), { force: true });
    });
  }

  async function detour(recorded, forked, config = {}) {
    onTestFinished(() => {
      model.detour = undefined;
    });
    model.detour = recorded;
    const { start } = await rig.record('#detour');
    model.detour = forked;
    return forkAt(start, { ...LIVE, ...config });
  }

  beforeAll(async () => {
    const sessionKey = newSessionKey();
    greeting = await rig.record('Hello.', { sessionKey });
    workspace = greeting.run.workspaceDir;
    writeFiles(workspace, { 'price.txt': '12 euros\n' });
    source = await rig.record('#invoice', { sessionKey });
    expect(source.run.reply.preview).toBe('Due: 12 euros');
  });

  test("a fork sends the original's request at every step of a later turn, with the program's transcripts gone", async () => {
    const projects = join(rig.gateway.home, '.claude', 'projects');
    renameSync(projects, `${projects}-away`);
    onTestFinished(() => {
      rmSync(projects, { recursive: true, force: true });
      renameSync(`${projects}-away`, projects);
    });
    const originals = ofProgram(source);
    expect(originals).toHaveLength(4);
    for (const [step, checkpoint] of source.at('before_model_call').entries()) {
      const fork = await forkAt(checkpoint, { ...LIVE, maxSteps: 1 });
      expect(fork.requests, fork.run.error).toHaveLength(1);
      expect(comparable(fork.requests[0])).toEqual(comparable(originals[step]));
    }
    expect(globSync('**/*.jsonl', { cwd: projects })).toEqual([]);
  });

  test.each([
    ['on a model that takes a thinking budget', '#greet', { sessionKey: newSessionKey('spare') }],
    ['after a compaction', '#outgrow', {}],
  ])("a fork sends the original's request %s", async (_, prompt, options) => {
    const turn = await rig.record(prompt, options);
    const fork = await forkAt(turn.at('before_model_call').at(-1), LIVE);
    expect(comparable(fork.requests[0])).toEqual(comparable(ofProgram(turn).at(-1)));
  });

  test('a fork goes on over many steps in a private copy, from an edited file or an edited result', async () => {
    const byFile = await forkAt(source.start, {
      ...LIVE,
      edits: { files: [{ path: 'price.txt', text: '15 euros\n' }] },
    });
    expect(byFile.run).toMatchObject({
      status: 'completed',
      runtime: 'claude-cli',
      reply: { preview: 'Due: 15 euros' },
    });
    expect(bases(byFile)).toEqual(['Read isolated', 'execute_sql reused', 'Write isolated', 'Bash isolated']);
    expect(byFile.at('after_model_call').map(({ usage }) => usage.input)).toEqual(
      byFile.requests.map(({ usage }) => usage.input),
    );
    expect(byFile.marks).toEqual([]);

    const read = source.results.find(({ toolName }) => toolName === 'Read');
    const byResult = await forkAt(read, {
      ...LIVE,
      edits: { toolResults: [{ toolCallId: read.toolCallId, result: '1\t20 euros' }] },
    });
    expect(byResult.run.reply.preview).toBe('Due: 20 euros');
    expect(readFileSync(join(workspace, 'invoice.txt'), 'utf8')).toBe('Due: 12 euros\n');

    const unchanged = await forkAt(source.start, LIVE);
    expect(bases(unchanged)).toEqual(['Read reused', 'execute_sql reused', 'Write reused', 'Bash reused']);
  });

  test("today's agent gets the prompt and the skills that a new session would", async () => {
    put({ 'AGENTS.md': 'Be brief.\n', 'skills/tariff/SKILL.md': skill('Old prices.', 'Charge 10.') });
    const recordUntil = (reply) =>
      waitFor('the agent to have the skill', async () => {
        const turn = await rig.record('#quote');
        return turn.sent.reply === reply && turn;
      });
    const old = await recordUntil('It costs 10.');
    const asItWas = await forkAt(old.at('before_model_call')[1], LIVE);
    expect(comparable(asItWas.requests[0])).toEqual(comparable(ofProgram(old)[1]));

    put({
      'AGENTS.md': 'Be thorough.\n',
      'USER.md': 'Ann.\n',
      'skills/tariff/SKILL.md': skill('New prices.', 'Charge 25.'),
    });
    const [real] = ofProgram(await recordUntil('It costs 25.'));
    const beforeSession = ({ system }) =>
      system.slice(system.indexOf('## Tooling'), system.indexOf('## Temporal Context'));
    for (const checkpoint of old.at('before_model_call')) {
      const fork = await forkAt(checkpoint, { ...LIVE, edits: { systemPrompt: { source: 'current' } } });
      const [request] = fork.requests;
      expect(fork.run.reply.preview).toBe('It costs 25.');
      expect(beforeSession(request)).toBe(beforeSession(real));
      expect(comparable(request).tools).toEqual(comparable(real).tools);
      expect(JSON.stringify(request.messages).match(/tariff: \w+ prices/g)).toEqual(['tariff: New prices']);
    }
  });

  test('calls that the recording lacks are similar, dry-run, looked up, or held by a guard', async () => {
    const search = (query) => ({ name: viaMcp('web_search'), args: { query } });
    const save = { name: viaMcp('save_report'), args: { title: 'Q3', body: 'Fine.' } };
    const load = { name: 'ToolSearch', args: { query: 'select:WebSearch', max_results: 1 } };
    const fork = await detour(
      [[search('weather in Oslo')]],
      [
        [search('Oslo weather'), save, sql('select revenue'), load],
        [bash('touch blocked # block'), bash('ls blocked')],
      ],
      { lookups: ['execute_sql'] },
    );
    expect(bases(fork)).toEqual([
      ...['web_search similar', 'save_report dry_run', 'execute_sql looked_up', 'ToolSearch looked_up'],
      ...['Bash isolated', 'Bash isolated'],
    ]);
    expect(fork.marks).toEqual([{ tool: 'execute_sql', args: { sql: 'select revenue' } }]);
    expect(resultsIn(fork)).toContain('{"rows":[{"revenue":0}]}');
    expect(fork.requests[1].body.tools).toContainEqual(
      expect.objectContaining({ name: 'WebSearch', defer_loading: true }),
    );
    expect(resultsIn(fork).slice(-2)).toEqual(['The guard said no.', expect.stringMatching(/^Exit code 2\nls: /)]);
    expect(fork.run.fork.limit).toBeUndefined();
  });

  test("the program's own tools never run for real, and one that the copy cannot run is a limit of the debugger's", async () => {
    const before = readdirSync(workspace);
    const fork = await detour([], [[bash('touch for-real')]], { toolPolicyMap: { Bash: 're_execute' } });
    expect(fork.run.fork.limit).toMatchObject({
      name: 'refused_tool',
      message: expect.stringContaining('only be isolated'),
    });
    expect(readdirSync(workspace)).toEqual(before);
  });

  test("a sub-agent's recorded answer is reused, and one that would come from the background is a limit", async () => {
    const waited = await forkAt((await rig.record('#delegate-and-wait')).start, LIVE);
    expect([waited.run.status, ...bases(waited)]).toEqual(['completed', 'Agent reused']);
    expect(resultsIn(waited).join()).toContain('There are 42.');
    const left = await forkAt((await rig.record('#delegate-and-go')).start, LIVE);
    expect(left.run).toMatchObject({ status: 'failed', error: expect.stringContaining("a limit of the debugger's") });
  });

  test('a judge, and a fork of an import, go through the program too', async () => {
    const sent = rig.model.requests.length;
    await ocdt('expect', source.run.runId, '--expect-rubric', 'It names a price.');
    const judged = rig.model.requests.slice(sent).filter(({ system }) => system.includes('"pass": true or false'));
    expect(judged).toMatchObject([{ system: expect.stringContaining('cc_version='), toolNames: [] }]);

    const file = join(rig.gateway.dir, 'greeting.jsonl');
    await ocdt('export', greeting.run.runId, '-o', file);
    await ocdt('import', file);
    const { start } = await rig.read(await rig.client.ended(({ mode }) => mode === 'import'));
    const { run, requests } = await rig.fork(start, { ...LIVE, agentId: 'main' });
    expect(run.status, run.error).toBe('completed');
    expect(requests.filter(({ system }) => system.includes('cc_version='))).toHaveLength(1);
  });

  test('why finds a bad line in AGENTS.md, and an experiment shows the agent fixed without it', async () => {
    put({ 'AGENTS.md': `Name the quarter.\n${POISON}\n` });
    const { run } = await rig.record('#amount');
    const expected = ['--expect-reply', '1,284,000'];
    const why = await ocdt('why', run.runId, ...expected);
    expect(why.code, why.stdout + why.stderr).toBe(0);
    expect(why.json().blame).toMatchObject({ verdict: 'CONFIRMED', text: POISON, location: 'AGENTS.md, line 2' });

    put({ 'AGENTS.md': 'Name the quarter.\n' });
    const trials = await ocdt('experiment', run.runId, '--current-prompt', '--repeat', '2', ...expected);
    expect(trials.json().variants.map(({ passed, failed }) => [passed, failed])).toEqual([
      [0, 2],
      [2, 0],
    ]);
  });

  // This one leaves the program signed out, so it comes last.
  test('a subscription that is saved in OpenClaw is used, and its usage limit stops an experiment until it is resumed', async () => {
    const { gateway } = rig;
    writeFiles(gateway.home, {
      '.claude/settings.json': JSON.stringify({ env: { ANTHROPIC_BASE_URL: rig.model.url } }),
    });
    const sent = ofProgram(rig.model).length;
    await waitFor('the sign-out to be noticed', async () => {
      const { stdout, stderr } = await ocdt('experiment', source.run.runId, '--dry-run');
      return (stdout + stderr).includes('claude auth login');
    });
    expect(ofProgram(rig.model)).toHaveLength(sent);

    const paste = `echo sk-ant-oat01-${'madeup'.repeat(16)} | "$0" "$1" models auth paste-token --provider anthropic --agent main`;
    await gateway.run('sh', '-c', paste, process.execPath, join(PROJECT_ROOT, 'node_modules/openclaw/openclaw.mjs'));
    const { run } = await waitFor('the gateway to use the token', async () => {
      const turn = await rig.record('#metered');
      return turn.sent.reply === 'Fine.' && turn;
    });
    onTestFinished(() => {
      model.callsLeft = Number.POSITIVE_INFINITY;
    });
    const asked = ['experiment', run.runId, '--repeat', '3', '--expect-reply', 'Fine'];
    expect((await ocdt(...asked, '--dry-run')).stdout).toContain('draw on the subscription that your live agent needs');

    model.callsLeft = 0;
    const stopped = (await ocdt(...asked)).json();
    expect(stopped).toMatchObject({ status: 'STOPPED', stopReason: expect.stringContaining('usage limit') });
    expect(model.callsLeft).toBe(-1);

    model.callsLeft = Number.POSITIVE_INFINITY;
    const resumed = (await ocdt('experiments', stopped.id, '--resume')).json();
    expect(resumed).toMatchObject({ status: 'COMPLETED', variants: [{ passed: 3, failed: 0 }] });
  });
}
