import { compareRuns } from '../../src/diff/compare-runs.ts';
import { memoryHost } from '../host/memory-host.ts';
import { startService } from './service.ts';
import { recordTurn } from './turns.ts';

export const EXECUTE = { toolPolicyMap: { '*': 're_execute' } };
export const CAPTURED = { modelOverride: { mode: 'captured' } };
export const REUSE = { toolPolicyMap: { '*': 'reuse_result' } };

/** A service that holds the run `source`, and a way to fork it by checkpoint index. `script` is what the model does next. */
export async function forkBench({
  turn = {},
  script = [],
  record = (hooks) => recordTurn(hooks, { runId: 'source', ...turn }),
  describeCall = undefined,
  ...options
} = {}) {
  const answer = (request) => {
    const step = script.shift() ?? { text: 'Live answer.' };
    return typeof step === 'function' ? step(request) : step;
  };
  const host = memoryHost({ answer, describeCall });
  const service = await startService({ host, ...options });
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
  return { ...service, host, requests: host.requests, executed: host.executed, start, fork };
}
