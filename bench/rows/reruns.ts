import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createPlugin, type Plugin } from '../../plugin/create-plugin.ts';
import type { ModelPort, ToolPort } from '../../src/host/contract.ts';
import { BASES } from '../../src/model/basis.ts';
import type { Checkpoint } from '../../src/model/checkpoint.ts';
import type { ForkConfig } from '../../src/model/fork-config.ts';
import { type Message, resultMessage, resultText } from '../../src/model/message.ts';
import type { DebugRun } from '../../src/model/run.ts';
import { type Row, table } from '../support/report.ts';

/** A line of tau-bench's historical trajectories. */
interface Attempt {
  task_id: number;
  reward: number;
  traj: { content: string | null; tool_calls?: { function: { name: string; arguments: string } }[] | null }[];
}

interface Call {
  id: string;
  name: string;
  arguments: unknown;
  result: string;
}

const SETTINGS: [name: string, config: Partial<ForkConfig>, target?: number][] = [
  ['Nothing', { onMiss: 'error' }],
  ['Similar calls and dry runs', { onMiss: 'approximate' }, 0.5],
  ['Those, and look-ups', { onMiss: 'approximate', lookups: ['*'] }, 0.15],
];

const callsOf = ({ traj }: Attempt): Call[] =>
  traj.flatMap(({ tool_calls: calls }, at) =>
    (calls ?? []).map(({ function: { name, arguments: json } }, place) => ({
      id: `call-${at}-${place}`,
      name,
      arguments: JSON.parse(json),
      result: traj[at + 1 + place]?.content ?? '',
    })),
  );

const outputFor = (call: Call | undefined): Message => ({
  role: 'assistant',
  content: [
    call
      ? { type: 'toolCall', id: call.id, name: call.name, arguments: call.arguments }
      : { type: 'text', text: 'Done.' },
  ],
  stopReason: call ? 'toolUse' : 'stop',
});

function record({ hooks }: Plugin, runId: string, calls: readonly Call[]): void {
  const prompt = { role: 'user', content: 'Help the customer.' };
  hooks.beforeAgentRun({ runId, agentId: 'main' });
  hooks.llmInput({ runId, model: 'gpt-4o', messages: [prompt], prompt });
  for (const call of calls) {
    const { id: toolCallId, name: toolName, result } = call;
    hooks.llmOutput({ runId, output: outputFor(call) });
    hooks.beforeToolCall({ runId, toolCallId, toolName, args: call.arguments });
    hooks.afterToolCall({ runId, toolCallId, toolName, result });
    hooks.llmInput({ runId });
  }
  hooks.llmOutput({ runId, output: outputFor(undefined) });
  hooks.agentEnd({ runId });
}

/** A host whose model makes the calls of `rerun.calls`, and whose tools answer as they really did there. */
function replayingHost(rerun: { calls: Call[]; reached: string[] }): { model: ModelPort; tools: ToolPort } {
  return {
    model: {
      resolve: async () => ({ model: 'gpt-4o' }),
      complete: async ({ messages }) =>
        outputFor(rerun.calls[messages.filter(({ role }) => role === 'assistant').length]),
      describeAgent: async () => ({ systemPrompt: '', tools: [] }),
    },
    tools: {
      check: async () => {},
      refusals: async ({ calls }) => calls.map(() => undefined),
      isolation: async () => ({}),
      release: async () => {},
      execute: async ({ calls }) =>
        calls.map((call) => {
          rerun.reached.push(call.name);
          return { result: resultMessage(call, rerun.calls.find(({ id }) => id === call.id)?.result) };
        }),
    },
  };
}

async function answersOfFork(
  { _server, _store }: Plugin,
  token: string,
  config: Partial<ForkConfig>,
): Promise<Checkpoint[]> {
  const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(config) };
  const { runId } = (await (await fetch(`${_server.url}/fork`, request)).json()) as DebugRun;
  while ((await _store.getRun(runId))?.status === 'running') await sleep(5);
  assert.equal((await _store.getRun(runId))?.status, 'completed');
  return (await _store.getCheckpoints(runId)).filter(({ boundary }) => boundary === 'after_tool_call');
}

interface Rerun {
  setting: string;
  /** Whether its recording is the first failed attempt at the task. */
  isOfFirst: boolean;
  answers: Checkpoint[];
  trueResults: string[];
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
const report = (isMet: boolean, what: string): void => console.log(`${isMet ? 'MET ' : 'MISS'} ${what}`);

function printShares(recordings: string, all: readonly Rerun[]): void {
  const kinds = ['similar', 'dry_run', 'looked_up'] as const;
  const rows = SETTINGS.map(([name, , target]) => {
    const group = all.filter(({ setting }) => setting === name);
    const doubts = group.flatMap(({ answers }) => answers.find(({ miss, stale }) => miss || stale) ?? []);
    const missed = doubts.filter(({ miss }) => miss).length;
    const calls = kinds.map(
      (kind) => group.flatMap(({ answers }) => answers).filter(({ basis }) => basis === kind).length,
    );
    const share = doubts.length / group.length;
    return {
      name,
      target,
      share,
      cells: [name, group.length, percent(share), missed, doubts.length - missed, ...calls],
    };
  });
  table(
    [
      `Recordings: ${recordings}`,
      'Reruns',
      'Invalid',
      'By a miss',
      'By a stale result',
      ...kinds.map((kind) => `Calls: ${BASES[kind].label}`),
    ],
    rows.map(({ cells }) => cells),
  );
  for (const { name, target, share } of rows) {
    if (target) report(share <= target, `${name}: ${percent(share)} invalid (target: at most ${percent(target)})`);
  }
}

/**
 * How many of a real model's reruns a fork can answer. A failed attempt at a task of tau-bench is the recording, and the
 * task's other attempts are its reruns. One is invalid if any of its calls is missed or stale.
 */
export const reruns: Row = async ({ dir, quick, tauBench }) => {
  if (tauBench === undefined)
    return console.log("Skipped: give tau-bench's attempts, one a line, as --tau-bench <file>.");
  const lines = readFileSync(tauBench, 'utf8').trim().split('\n');
  const tasks = Map.groupBy(
    lines.map((line) => JSON.parse(line) as Attempt),
    (attempt) => attempt.task_id,
  );
  const world = { calls: [] as Call[], reached: [] as string[] };
  const plugin = createPlugin({ port: 0, storeDir: dir }, replayingHost(world));
  await plugin._ready;
  const token = readFileSync(join(dir, '.token'), 'utf8').trim();
  const all: Rerun[] = [];
  for (const [task, attempts] of [...tasks].slice(0, quick ? 3 : undefined)) {
    for (const [n, failed] of attempts.filter(({ reward }) => reward === 0).entries()) {
      const sourceRunId = `task-${task}-${n}`;
      record(plugin, sourceRunId, callsOf(failed));
      const sourceCheckpointId = (await plugin._store.getCheckpoints(sourceRunId))[0]?.checkpointId;
      for (const other of attempts.filter((attempt) => attempt !== failed)) {
        world.calls = callsOf(other);
        for (const [setting, config] of SETTINGS) {
          const answers = await answersOfFork(plugin, token, {
            sourceRunId,
            sourceCheckpointId,
            maxSteps: 200,
            ...config,
          });
          all.push({ setting, isOfFirst: n === 0, answers, trueResults: world.calls.map(({ result }) => result) });
        }
      }
    }
  }
  await plugin.close();

  printShares(
    "each task's first failure",
    all.filter(({ isOfFirst }) => isOfFirst),
  );
  printShares('every failure', all);
  const similar = all.flatMap(({ answers, trueResults }) =>
    answers.flatMap(({ basis, result }, at) => (basis === 'similar' ? resultText(result) === trueResults[at] : [])),
  );
  const wrong = similar.filter((isTrue) => !isTrue).length;
  report(wrong === 0, `Similar answers that differ from the true result: ${wrong} of ${similar.length} (target: none)`);
  console.log(`The tools that were really called: ${[...new Set(world.reached)].sort().join(', ')}.`);
};
