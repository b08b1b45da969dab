import { convertGenAISpanAttributesToOpenInferenceSpanAttributes as asPhoenixReads } from '@arizeai/openinference-genai';
import { describe, expect, it } from 'vitest';
import { cli, deadUrl, REPORT, setUp } from '../cli/support.ts';
import { refusing, rejecting, startReceiver } from './receiver.ts';

const [INTERNAL, CLIENT, ERROR] = [1, 3, 2];
const SECRET = `ghp_${'a1B2c3D4e5'.repeat(3)}F6g7H8`;

/** What MLflow 3.10 answers to a request that names no experiment, less a link. */
const MLFLOW_REFUSAL =
  '{"detail":[{"type":"missing","loc":["header","x-mlflow-experiment-id"],"msg":"Field required","input":null}]}';

async function withReceiver(...answers) {
  const [service, receiver] = [await setUp(), await startReceiver(...answers)];
  /** Gives the spans that this export added. */
  const send = async (...argv: string[]) => {
    const before = receiver.spans.length;
    expect(await service.ocdt('export', ...argv, '--otlp', receiver.url)).toMatchObject({ code: 0 });
    return receiver.spans.slice(before);
  };
  return { ...service, receiver, send };
}

describe('a run as a trace', () => {
  it('has a span for the run, each model call and each tool call, and no content', async () => {
    const { send, receiver, url, store } = await withReceiver();
    const spans = await send('last');
    const root = spans.at(-1);
    const { startedAt, endedAt } = await store.getRun(REPORT);

    expect(spans.map(({ name, kind }) => [name, kind])).toEqual([
      ['chat scripted', CLIENT],
      ['execute_tool execute_sql', INTERNAL],
      ['execute_tool read_notes', INTERNAL],
      ['chat scripted', CLIENT],
      ['execute_tool save_report', INTERNAL],
      ['chat scripted', CLIENT],
      ['invoke_agent main', INTERNAL],
    ]);
    expect(root).toMatchObject({
      parentId: '',
      start: startedAt,
      end: endedAt,
      resource: { 'service.name': 'openclaw' },
    });
    expect(root.attributes['ocdt.url']).toBe(`${url}/#/runs/${REPORT}`);
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(7);
    for (const span of spans.slice(0, -1)) {
      expect(span).toMatchObject({ traceId: root.traceId, parentId: root.spanId, status: { code: 0 } });
    }
    expect(spans[0].attributes).toMatchObject({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'local',
      'gen_ai.request.model': 'scripted',
      'gen_ai.response.finish_reasons': ['tool_call'],
      'gen_ai.usage.input_tokens': 105,
      'gen_ai.usage.cache_read.input_tokens': 5,
      'gen_ai.usage.output_tokens': 10,
    });
    expect(spans[1].attributes).toMatchObject({ 'gen_ai.tool.name': 'execute_sql', 'gen_ai.tool.call.id': 's0c0' });
    expect(receiver.requests).toMatchObject([
      { path: '/v1/traces', headers: { 'content-type': 'application/x-protobuf' } },
    ]);
    expect(receiver.requests[0].body.toString()).not.toMatch(/revenue|analyst|orders|Q3/i);
    expect(await send('last')).toEqual(spans);
  });

  it("has the conventions' names for providers and cached tokens, and not the session's key", async () => {
    const { send, hooks } = await withReceiver();
    hooks.beforeAgentRun({ runId: 'g', sessionKey: 'agent:main:whatsapp:direct:+15550100' });
    hooks.llmInput({ runId: 'g', prompt: 'Hi', provider: 'google', model: 'gemini' });
    hooks.llmOutput({ runId: 'g', output: 'Hello.', usage: { input: 1, output: 1, cacheWrite: 7 } });
    hooks.agentEnd({ runId: 'g' });
    const spans = await send('g');
    expect(spans[0].attributes).toMatchObject({
      'gen_ai.provider.name': 'gcp.gemini',
      'gen_ai.usage.cache_write.input_tokens': 7,
    });
    expect(JSON.stringify(spans)).not.toContain('15550100');
    const [{ attributes }] = await send('g', '--content');
    expect([attributes['gen_ai.conversation.id'], attributes['session.id']]).toEqual(
      Array(2).fill(expect.stringContaining('15550100')),
    );
  });

  it("is understood by Phoenix's own mapping", async () => {
    const { send } = await withReceiver();
    const [, tool, , chat, , , root] = (await send('last', '--content')).map(({ attributes }) =>
      asPhoenixReads(attributes),
    );

    expect(root).toMatchObject({ 'openinference.span.kind': 'AGENT' });
    expect(root['input.value']).toContain('Report the revenue');
    expect(root['output.value']).toContain('Revenue was 0.');
    expect(chat).toMatchObject({
      'openinference.span.kind': 'LLM',
      'llm.model_name': 'scripted',
      'llm.token_count.prompt': 105,
      'llm.token_count.completion': 10,
      'llm.output_messages.0.message.tool_calls.0.tool_call.function.name': 'tool_call',
    });
    const inputs = Object.entries(chat)
      .filter(([key]) => key.startsWith('llm.input_messages'))
      .map(([, value]) => value);
    expect(inputs).toEqual(
      expect.arrayContaining(['Report the revenue', 'Looking it up.', 'execute_sql', 'Q3 was busy.']),
    );
    expect(tool).toMatchObject({ 'openinference.span.kind': 'TOOL', 'tool.name': 'execute_sql' });
    expect(JSON.stringify(tool)).toContain('select sum(total) from orders');
  });

  it('has its secrets hidden wherever they stand, and odd text made sendable', async () => {
    const { send, record, receiver } = await withReceiver();
    const calls = [{ tool: 'exec', args: { command: `gh auth ${SECRET}` }, result: `${'x'.repeat(31_990)} ${SECRET}` }];
    const steps = [{ text: 'half \ud83d of a pair, \0', calls }, { error: `bad key ${SECRET}` }];
    await record({
      runId: 'r',
      systemPrompt: `Use ${SECRET}`,
      prompt: 'DB_PASSWORD=plum-harbour-77',
      steps: [{ text: 'plum-harbour-77' }, ...steps],
    });

    const spans = await send('r', '--content');
    const sent = new TextDecoder('utf-8').decode(receiver.requests[0].body);
    expect(sent).not.toMatch(/ghp_a1|plum-harbour/);
    expect(spans.at(-1).status).toEqual({ code: ERROR, message: expect.stringMatching(/^bad key \[REDACTED:\d\]$/) });
    expect(JSON.stringify(spans[1].attributes)).toContain('of a pair');
  });

  it('marks failures and findings, but not with their words', async () => {
    const { send, record, receiver } = await withReceiver();
    const again = {
      calls: [{ tool: 'exec', args: { command: 'private-command' }, result: 'private-result', isError: true }],
    };
    await record({ runId: 'r', steps: [...Array(6).fill(again), { error: 'private-error' }] });

    const spans = await send('r');
    expect([1, -2, -1].map((at) => [spans.at(at).status.code, spans.at(at).attributes['error.type']])).toEqual([
      [ERROR, 'tool_error'],
      [ERROR, 'model_error'],
      [ERROR, 'failed'],
    ]);
    expect(spans.at(-1).events).toContainEqual({
      name: 'ocdt.finding',
      attributes: expect.objectContaining({ 'ocdt.finding.kind': 'loop' }),
    });
    expect(receiver.requests[0].body.toString()).not.toContain('private-');
  });

  it('links a fork and a sub-agent to their runs, and a replay adds no tokens', async () => {
    const { send, record, ocdt } = await withReceiver();
    await ocdt('fork', 'last', '--captured');
    await record({ runId: 'helper', sessionKey: 'sub', spawnedByRunId: REPORT });

    const spans = await send(REPORT, 'helper', '--tree');
    const [source, fork, helper] = spans.filter(({ parentId }) => parentId === '');
    const { traceId, spanId } = source;
    expect(fork.links).toMatchObject([{ traceId, spanId, attributes: { 'ocdt.link': 'forked_from' } }]);
    expect(helper.links).toMatchObject([{ traceId, spanId, attributes: { 'ocdt.link': 'spawned_by' } }]);
    const ofFork = spans.filter((span) => span.traceId === fork.traceId);
    expect(ofFork).toHaveLength(7);
    expect(ofFork.flatMap(({ attributes }) => Object.keys(attributes)).filter((key) => key.includes('usage'))).toEqual(
      [],
    );
  });

  it('grows in line with a long run, and goes in requests of bounded size', async () => {
    const { send, record, receiver } = await withReceiver();
    await record({
      runId: 'r',
      steps: Array.from({ length: 300 }, (_, n) => ({
        calls: [{ tool: 'read', args: { n }, result: `line ${n} `.repeat(20) }],
      })),
    });

    const spans = await send('r', '--content');
    expect(spans).toHaveLength(601);
    const last = spans.at(-3).attributes;
    expect([JSON.parse(last['gen_ai.input.messages']).length, last['ocdt.input.omitted_messages']]).toEqual([50, 549]);
    expect(receiver.requests.length).toBeGreaterThan(1);
    expect(Math.max(...receiver.requests.map(({ body }) => body.length))).toBeLessThan(1_200_000);
  });
});

describe('ocdt export --otlp', () => {
  it('sends headers from its flags, the environment and the address, and prints none of them', async () => {
    const { env, receiver } = await withReceiver();
    const address = `${receiver.url.replace('//', '//pk:s%40k@')}/api/otel/`;
    const { stdout } = await cli(['export', 'last', '--otlp', address, '--otlp-header', 'x-one=a=b', '--json'], {
      env: { ...env, OTEL_EXPORTER_OTLP_HEADERS: 'x-two=c%20d,x-one=lost' },
    });
    expect(JSON.parse(stdout)).toEqual({
      endpoint: `${receiver.url}/api/otel/v1/traces`,
      runs: 1,
      spans: 7,
      content: false,
    });
    expect(receiver.requests[0].headers).toMatchObject({
      authorization: `Basic ${btoa('pk:s@k')}`,
      'x-one': 'a=b',
      'x-two': 'c d',
    });
  });

  it("goes by OpenTelemetry's variables, and those for traces first", async () => {
    const { env, receiver } = await withReceiver();
    const general = {
      ...env,
      OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.url}/base/`,
      OTEL_EXPORTER_OTLP_HEADERS: 'x-one=general,x-two=general',
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: '',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=lost,team=a%2Cb',
      OTEL_SERVICE_NAME: 'shop',
    };
    const forTraces = {
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${receiver.url}/exact`,
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'X-One=traces',
      OTEL_EXPORTER_OTLP_TRACES_COMPRESSION: 'gzip',
      OTEL_EXPORTER_OTLP_TRACES_TIMEOUT: '0',
    };
    for (const each of [general, { ...general, ...forTraces }]) await cli(['export', 'last', '--otlp'], { env: each });
    await cli(['export', 'last', '-o', '-'], { env: general });

    expect(receiver.requests).toMatchObject([
      { path: '/base/v1/traces', headers: { 'x-one': 'general' } },
      { path: '/exact', headers: { 'x-one': 'traces', 'x-two': 'general', 'content-encoding': 'gzip' } },
    ]);
    expect(receiver.spans.at(-1).resource).toEqual({ 'service.name': 'shop', team: 'a,b' });
    for (const [name, value] of Object.entries({ PROTOCOL: 'grpc', TIMEOUT: '10s', COMPRESSION: 'zip' })) {
      const { stderr } = await cli(['export', 'last', '--otlp'], {
        env: { ...general, [`OTEL_EXPORTER_OTLP_${name}`]: value },
      });
      expect(stderr).toContain(`OTEL_EXPORTER_OTLP_${name}`);
    }
  });

  it('splits a request that is too large, so that each span arrives once', async () => {
    const { send, receiver, ocdt } = await withReceiver();
    const whole = await send('last', '--content');
    receiver.maxBytes = receiver.requests[0].body.length / 3;
    expect(await send('last', '--content')).toEqual(whole);

    receiver.maxBytes = 10;
    expect(await ocdt('export', 'last', '--otlp', receiver.url)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('status 413'),
    });
  });

  it("gives a receiver's reason on one line, without the key that it quotes", async () => {
    const body = `Unknown key\n\u001b[2Jhunter2-key ${'x'.repeat(200_000)}`;
    const { ocdt, receiver } = await withReceiver({ status: 401, headers: { 'content-type': 'text/plain' }, body });
    const { stdout, stderr } = await ocdt(
      'export',
      'last',
      '--json',
      '--otlp',
      receiver.url,
      '--otlp-header',
      'authorization=Bearer hunter2-key',
    );
    expect(stdout + stderr).toContain('Unknown key [2J*** xxx');
    expect((stdout + stderr).length).toBeLessThan(1000);
  });

  it.each([429, 502, 503, 504])('tries again after %i', async (status) => {
    const { send, receiver } = await withReceiver({ status });
    expect(await send('last')).toHaveLength(7);
    expect(receiver.requests).toHaveLength(2);
  });

  it('tries again after a lost connection, and waits as long as Retry-After says', async () => {
    const { send, receiver } = await withReceiver({ status: 429, headers: { 'retry-after': '1' } }, { hangUp: true });
    expect(await send('last')).toHaveLength(7);
    expect(receiver.requests[1].at - receiver.requests[0].at).toBeGreaterThan(900);
  });

  it.each([
    [{ status: 400 }, 'status 400'],
    [refusing('no such project'), 'status 400: no such project.'],
    [{ status: 422, headers: { 'content-type': 'application/json' }, body: MLFLOW_REFUSAL }, 'x-mlflow-experiment-id'],
    [{ status: 401 }, 'Check the headers'],
    [{ status: 500 }, 'status 500'],
    [{ status: 307, headers: { location: '/elsewhere' } }, 'status 307'],
    [{ headers: { 'content-type': 'text/html' } }, 'is a web page'],
    [rejecting(2, 'too old'), 'rejected 2 of 7 spans: too old'],
  ])('does not try again after %j', async (answer, cause) => {
    const { ocdt, receiver } = await withReceiver(answer);
    expect(await ocdt('export', 'last', '--otlp', receiver.url)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
    expect(receiver.requests).toHaveLength(1);
  });

  it('names what is wrong with its input', async () => {
    const { ocdt, record } = await setUp();
    await record({ runId: 'going', end: null });
    const url = await deadUrl();
    const refusals = [
      [['going', '--otlp', url], 'still going'],
      [[REPORT, '--otlp', 'localhost:4318'], 'such as http://'],
      [[REPORT, '--otlp', url, '--otlp-header', 'key=line\nbreak'], 'header number 1'],
      [[REPORT, '--otlp', url, '--no-redact'], 'cannot be used with'],
      [[REPORT, '--content'], 'go with --otlp'],
    ];
    for (const [argv, cause] of refusals) {
      expect(await ocdt('export', ...argv)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
    }
  });
});
