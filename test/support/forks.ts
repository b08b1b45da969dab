import { compareRuns } from '../../src/diff/compare-runs.ts';
import { targetOf } from '../../src/model/call-target.ts';
import { UserError } from '../../src/model/errors.ts';
import { resultMessage } from '../../src/model/message.ts';
import { startService } from './service.ts';
import { assistantMessage, recordTurn } from './turns.ts';

/** Ports for tests of the loop itself. `script` is what the model does next; a function in it is called. */
export function fakePorts(script = []) {
  const requests = [];
  const executed = [];
  const model = {
    async resolve(subject, ref) {
      if (ref === 'no/such')
        throw new UserError('UNKNOWN_MODEL', 'modelOverride.ref: unknown model', 'modelOverride.ref');
      return ref ? { model: ref } : subject.model;
    },
    async complete(request) {
      requests.push(request);
      const step = script.shift() ?? { text: 'Live answer.' };
      return typeof step === 'function' ? step(request) : assistantMessage(step, `live${requests.length}c`);
    },
    describeAgent: async () => ({ systemPrompt: "Today's prompt.", tools: [{ name: 'local_tool' }] }),
  };
  const tools = {
    async check() {},
    refusals: async ({ calls }) => calls.map(() => undefined),
    isolation: async () => ({}),
    async release() {},
    async execute({ calls, subject }) {
      executed.push(...calls.map((call) => ({ ...targetOf(call), subject })));
      return calls.map((call) => ({ result: resultMessage(call, `real ${targetOf(call).toolName}`) }));
    },
  };
  return { requests, executed, host: { model, tools } };
}

export const CAPTURED = { modelOverride: { mode: 'captured' } };
export const REUSE = { toolPolicyMap: { '*': 'reuse_result' } };

/** A service that holds the run `source`, and a way to fork it by checkpoint index. */
export async function forkBench({
  turn = {},
  script = [],
  record = (hooks) => recordTurn(hooks, { runId: 'source', ...turn }),
  ...options
} = {}) {
  const ports = fakePorts(script);
  const service = await startService({ host: ports.host, ...options });
  const { store, post, signed, ended } = service;
  record(service.hooks);
  const start = async (index: number, config = {}, sourceRunId = 'source') => {
    const sourceCheckpointId = (await store.getCheckpoints(sourceRunId)).at(index).checkpointId;
    return post('/fork', { sourceRunId, sourceCheckpointId, ...config }, signed);
  };
  const fork = async (index: number, config = {}, sourceRunId = 'source') => {
    const { status, body } = await start(index, config, sourceRunId);
    if (status !== 201) throw new Error(JSON.stringify(body));
    const run = await ended(body.runId);
    const checkpoints = await store.getCheckpoints(run.runId);
    const results = checkpoints.filter((checkpoint) => checkpoint.boundary === 'after_tool_call');
    const resultOf = (name: string) => results.findLast((result) => result.toolName === name);
    return { run, checkpoints, results, resultOf, diff: await compareRuns(store, sourceRunId, run.runId) };
  };
  return { ...service, ...ports, start, fork };
}
