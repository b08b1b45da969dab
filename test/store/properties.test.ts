import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { textOf } from '../../src/model/message.ts';
import { scratchStore } from '../support/scratch.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';
import { inherit, noise, readWhole } from './helpers.ts';

// Few texts, so that runs keep sharing content, and write again what a deletion has just freed.
const TEXTS = ['alpha', '收入 beta', 'gamma \ud800', noise(1, 1000), noise(2, 40_000)];
const text = fc.constantFrom(...TEXTS);
const which = fc.nat(20);
const action = (kind, fields = {}, weight = 1) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});

const actions = fc.array(
  fc.oneof(
    action('start', { history: fc.array(text, { maxLength: 3 }), reply: text }, 4),
    action('step', { which, reply: text }, 3),
    action('end', { which }, 4),
    action('fork', { which, count: fc.integer({ min: 1, max: 6 }), reply: text }, 3),
    action('delete', { which, wait: fc.boolean() }, 4),
    action('restart', { dropIndex: fc.boolean(), maxRuns: fc.constantFrom(1, 100) }),
    action('index'),
  ),
  { minLength: 8, maxLength: 30 },
);

/** Plays the actions on a store, and on a plain model of it: each run's conversation at each checkpoint. */
async function play(script) {
  let scratch = await scratchStore();
  const { storeDir } = scratch;
  const model = new Map();
  const replyRefs = new Map();
  const deletions = [];
  let serial = 0;
  const pick = (index, isRunning) => {
    const runs = [...model.values()].filter((run) => (run.status === 'running') === isRunning);
    return runs[index % runs.length];
  };
  const reply = (run, said, messages = run.steps.at(-1).messages) =>
    run.steps.push({ said, messages: [...messages, said] });
  const end = (run) => {
    run.steps.push({ messages: run.steps.at(-1).messages });
    run.status = 'completed';
  };
  const step = (run, said, history) => {
    const messages = history ?? run.steps.at(-1).messages;
    scratch.hooks.llmInput({ runId: run.runId, messages: history?.map(userMessage) });
    scratch.hooks.llmOutput({ runId: run.runId, output: assistantMessage({ text: said }) });
    run.steps.push({ messages });
    reply(run, said);
  };
  const add = (steps) => {
    const run = { runId: `r${serial++}`, status: 'running', steps };
    model.set(run.runId, run);
    return run;
  };

  for (const act of script) {
    const { store, hooks } = scratch;
    const run = pick(act.which, act.kind === 'step' || act.kind === 'end');
    if (act.kind === 'start') step(add([]), act.reply, act.history);
    if (act.kind === 'index') await store.textSearch.indexed();
    if (act.kind === 'restart') {
      await Promise.all(deletions);
      await scratch.close();
      if (act.dropIndex) rmSync(join(storeDir, '.store', 'index.db'));
      scratch = await scratchStore({ storeDir, maxRuns: act.maxRuns });
      for (const open of model.values()) if (open.status === 'running') open.status = 'interrupted';
    }
    if (!run) continue;
    if (act.kind === 'step') step(run, act.reply);
    if (act.kind === 'end') {
      hooks.agentEnd({ runId: run.runId });
      end(run);
    }
    if (act.kind === 'fork') {
      const fork = add(run.steps.slice(0, act.count));
      await inherit(store, run.runId, fork.runId, act.count, [{ type: 'text', text: act.reply }]);
      reply(fork, act.reply);
      end(fork);
    }
    if (act.kind === 'delete') {
      for (const { refs, output } of await store.getCheckpoints(run.runId))
        if (output) replyRefs.set(refs.output, textOf(output));
      model.delete(run.runId);
      deletions.push(store.upkeep.deleteRun(run.runId));
      if (act.wait) await deletions.at(-1);
    }
  }
  await Promise.all(deletions);
  await scratch.store.upkeep.deleteRuns([]);
  return { ...scratch, model, replyRefs };
}

it('reads back what was written, after any sequence of records, forks, deletions and restarts', async () => {
  const holds = fc.property(actions, async (script) => {
    const { store, close, model, replyRefs, logger } = await play(script);
    expect((await store.listRuns()).map((run) => run.runId).sort()).toEqual([...model.keys()].sort());
    for (const { runId, status, steps } of model.values()) {
      const { run, checkpoints, contexts } = await readWhole(store, runId);
      const read = checkpoints.map(({ output }, at) => ({
        said: output && textOf(output),
        messages: contexts[at].messages.map(textOf),
      }));
      expect({ status: run.status, steps: read }).toEqual({ status, steps });
      const hits = await store.textSearch.search({ text: '收入', filter: { runId }, limit: 99 });
      expect(hits).toHaveLength(steps.filter(({ said }) => said === TEXTS[1]).length);
    }
    const stillSaid = new Set([...model.values()].flatMap(({ steps }) => steps.map(({ said }) => said)));
    const unused = [...replyRefs].filter(([, said]) => !stillSaid.has(said)).map(([ref]) => ref);
    expect(await store.reader.contents(unused)).toEqual(unused.map(() => undefined));
    expect(logger.lines).toEqual([]);
    await close();
  });
  await fc.assert(holds, { seed: 6, numRuns: 40 });
}, 120_000);
