import { expect, test } from 'vitest';
import { MODELS } from '../../../demo/harness/config.ts';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { cli } from '../../cli/support.ts';
import { PROVIDER_MODELS, ROUTING } from '../support/providers.ts';
import type { Rig } from '../support/rig.ts';

const UNEDITED = { toolPolicyMap: { '*': 'reuse_result' }, modelOverride: { mode: 'live' }, debugContext: false };

/** What the provider answers before it works again. */
const outages = [];
const callTimes = [];

/** Each model reaches a tool in its own way: by name, through Tool Search or from Code Mode. */
function countRows({ toolNames }) {
  const args = { sql: 'select count(*)' };
  if (toolNames.includes('execute_sql')) return { name: 'execute_sql', args };
  if (toolNames.includes('tool_call')) return viaToolSearch('execute_sql', args);
  return { name: 'exec', args: { title: 'Count', code: `return await execute_sql(${JSON.stringify(args)});` } };
}

export const requestScenarios = {
  '#count': [
    ({ request }) => ({ thinking: 'Count first.', text: 'Counting.', calls: [countRows(request)] }),
    { thinking: 'Sum up.', text: 'Counted.' },
  ],
  '#outage': [
    () => {
      callTimes.push(performance.now());
      return outages.shift() ?? { text: 'Back again.' };
    },
  ],
  '#sloppy-call': [
    { calls: [{ name: ' functions.ls ', args: {} }] },
    ({ results }) => ({ text: `${results.length} result.` }),
  ],
};

/** Code Mode lists the catalogue in its `exec` tool's description, and a fork's has the tools that it may call today. */
const withoutCatalogue = (body) =>
  JSON.parse(JSON.stringify(body), (key, value) =>
    key === 'description' && typeof value === 'string' ? value.replace(/Enabled async tool globals.*/s, '') : value,
  );

export function sameRequest(rig: Rig) {
  const record = (agentId, prompt, model?) => rig.record(prompt, { sessionKey: newSessionKey(agentId), model });
  const onto = (ref) => ({ ...UNEDITED, modelOverride: { mode: 'live', ref } });
  const ocdt = async (...argv) => {
    const sentBefore = rig.model.requests.length;
    const printed = await cli([...argv, '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
    return { ...printed, requests: rig.model.requests.slice(sentBefore) };
  };

  // The last column shows that the setting is in the original at all.
  test.each([
    ['completions', 'main', { tool_choice: 'auto' }],
    ['responses', 'main', { text: { verbosity: 'low' } }],
    ['anthropic', 'main', { output_config: { effort: 'high' } }],
    ['gemini', 'main', {}],
    ['ollama', 'main', { options: { num_ctx: 65_536 } }],
    ['deepseek', 'main', { thinking: { type: 'enabled' } }],
    ['completions', 'tuned', { tool_choice: 'required', frequency_penalty: 0.5, parallel_tool_calls: false }],
    ['responses', 'tuned', { text: { verbosity: 'high' }, max_output_tokens: 9000 }],
    ['anthropic', 'tuned', { output_config: { effort: 'low' }, max_tokens: 9000 }],
    ['gemini', 'tuned', { generationConfig: { temperature: 0.3, thinkingConfig: { thinkingLevel: 'LOW' } } }],
    ['ollama', 'tuned', { options: { temperature: 0.3 }, think: 'high' }],
    ['openrouter', 'tuned', { provider: ROUTING }],
  ])('a fork sends the whole original request: %s, for the agent %s', async (name, agentId, settings) => {
    const source = await record(agentId, '#count the rows', PROVIDER_MODELS[name]);
    expect(source.run.reply.preview).toBe('Counted.');
    const original = source.requests.at(-1).body;
    expect.soft(original).toMatchObject(settings);
    const fork = await rig.fork(source.at('before_model_call').at(-1), UNEDITED);
    expect(fork.run, fork.run.error).toMatchObject({ status: 'completed', reply: { preview: 'Counted.' } });
    expect(fork.requests.map(({ body }) => withoutCatalogue(body))).toEqual([withoutCatalogue(original)]);
  });

  test("a fork onto another model sends that model's own parameters and thinking level", async () => {
    const { start } = await record('tuned', 'Hello', MODELS.openai);
    const settingsOf = ({ body: { generationConfig } }) => generationConfig;
    const real = await record('tuned', 'Hello', PROVIDER_MODELS.gemini);
    const fork = await rig.fork(start, onto(PROVIDER_MODELS.gemini));
    expect(fork.requests.map(settingsOf)).toEqual(real.requests.map(settingsOf));
  });

  test("OpenRouter's privacy routing goes with the conversation, or the call is refused", async () => {
    const { start, run } = await record('tuned', 'Hello');
    const routingOf = ({ requests }) => requests.map(({ body }) => body.provider);
    expect(routingOf(await rig.fork(start, UNEDITED))).toEqual([{ ...ROUTING, sort: 'price' }]);

    const other = await rig.fork(start, onto(PROVIDER_MODELS.openrouter));
    expect(routingOf(other)).toEqual([ROUTING]);
    expect(routingOf(await rig.fork(other.start, UNEDITED))).toEqual([ROUTING]);

    const sent = rig.model.requests.length;
    await expect(rig.fork(start, onto(MODELS.anthropic))).rejects.toThrow(/zdr.*cannot be applied/);
    await expect(rig.fork(other.start, onto(MODELS.anthropic))).rejects.toThrow(/zdr.*cannot be applied/);
    expect(rig.model.requests).toHaveLength(sent);
    // The agent itself may send the conversation to its fallback.
    expect(routingOf(await rig.fork(start, onto(MODELS.openaiBackup)))).toEqual([undefined]);

    const judge = (...more) => ocdt('expect', run.runId, '--expect-rubric', 'It greets.', ...more);
    expect(routingOf(await judge())).toEqual([{ ...ROUTING, sort: 'price' }]);
    const refused = await judge('--judge', MODELS.anthropic);
    expect(refused.stdout + refused.stderr).toContain('cannot be applied');
    expect(refused.requests).toEqual([]);
  });

  test('forks and trials use the fallback that answered', async () => {
    const source = await record('spare', 'Use the #fallback');
    const fork = await rig.fork(source.start, UNEDITED);
    expect(fork.run).toMatchObject({ status: 'completed', model: MODELS.openaiBackup });
    expect(fork.requests.map(({ body }) => body)).toEqual([source.requests.at(-1).body]);

    const trials = await ocdt('experiment', source.run.runId, '--repeat', '2', '--expect-reply', 'The backup');
    expect(trials.json().variants).toMatchObject([{ passed: 2 }]);
    expect(trials.requests.map(({ model }) => model)).toEqual(['backup', 'backup']);
  });

  test("a tool's name is cleaned up as in a real turn", async () => {
    const source = await record('main', 'Make a #sloppy-call');
    const fork = await rig.fork(source.start, UNEDITED);
    expect(fork.results).toMatchObject([{ toolName: source.results[0].toolName, origin: 'REPLAYED' }]);
  });

  test.each(['completions', 'responses', 'anthropic', 'gemini', 'ollama'])(
    'a fork waits out a 503 with Retry-After: %s',
    async (name) => {
      const { start } = await record('main', 'An #outage', PROVIDER_MODELS[name]);
      // Gemini names the wait in its error, and OpenClaw's client for it shows no header of a failed request.
      const error = name === 'gemini' ? 'Please retry in 2s.' : 'Down for a moment.';
      outages.push({ status: 503, error, headers: { 'retry-after': '2' } });
      const fork = await rig.fork(start, UNEDITED);
      expect(fork.run).toMatchObject({ status: 'completed', reply: { preview: 'Back again.' } });
      expect(fork.requests.map(({ body }) => body)).toEqual([fork.requests[0].body, fork.requests[0].body]);
      expect(callTimes.at(-1) - callTimes.at(-2)).toBeGreaterThanOrEqual(2000);
    },
  );
}
