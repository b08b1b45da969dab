import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Annotation, DeltaChannel, END, START, StateGraph } from '@langchain/langgraph';
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite';
import type { Message } from '../../src/model/message.ts';
import { type Timing, timed } from '../support/measure.ts';
import { Text } from '../support/text.ts';

/** `none` is the same graph with no saver: what it takes is not the saver's cost. */
export type Saving = 'plain' | 'delta' | 'none';

const THREAD = { configurable: { thread_id: 'long' } };

/** One node that adds a message and loops, so that each step is one checkpoint. */
function open(dir: string, saving: Saving, steps: Message[] = []) {
  mkdirSync(dir, { recursive: true });
  const messages =
    saving === 'delta'
      ? () => new DeltaChannel<Message[], Message[]>((state, writes) => state.concat(...writes))
      : Annotation<Message[]>({ reducer: (state, added) => state.concat(added), default: () => [] });
  const checkpointer = saving === 'none' ? undefined : SqliteSaver.fromConnString(join(dir, 'checkpoints.db'));
  const graph = new StateGraph(Annotation.Root({ messages }))
    .addNode('step', (state) => ({ messages: steps.slice(state.messages.length, state.messages.length + 1) }))
    .addEdge(START, 'step')
    .addConditionalEdges('step', (state) => (state.messages.length < steps.length ? 'step' : END))
    .compile({ checkpointer });
  return { graph, checkpointer };
}

export async function record(dir: string, count: number, warmUp: number, saving: Saving): Promise<Timing> {
  const text = new Text();
  const steps = text.steps(count);
  const run = async (folder: string, messages: Message[]): Promise<Timing> => {
    const { graph, checkpointer } = open(folder, saving, messages);
    globalThis.gc?.();
    const timing = await timed(async () => {
      const state = await graph.invoke({ messages: [] }, { ...THREAD, recursionLimit: messages.length + 10 });
      assert.equal(state.messages.length, messages.length);
    });
    checkpointer?.db.close();
    return timing;
  };
  await run(`${dir}-warm`, text.steps(warmUp));
  return run(dir, steps);
}

/** The plain saver is asked directly, which is its fastest way. Deltas have to be replayed by the graph. */
export async function read(dir: string, count: number, saving: Saving): Promise<Timing> {
  let length: number | undefined;
  const lastContext = async (folder: string): Promise<Timing> => {
    const { graph, checkpointer } = open(folder, saving);
    await checkpointer?.getTuple({ configurable: { thread_id: 'none' } });
    globalThis.gc?.();
    return timed(async () => {
      const state =
        saving === 'plain' ? (await checkpointer?.get(THREAD))?.channel_values : (await graph.getState(THREAD)).values;
      length = state.messages.length;
    });
  };
  await lastContext(`${dir}-warm`);
  const timing = await lastContext(dir);
  assert.equal(length, count);
  return timing;
}
