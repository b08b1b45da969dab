import { setImmediate } from 'node:timers/promises';
import * as fc from 'fast-check';
import { createClient } from 'graphql-ws/client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { BOUNDARIES } from '../../src/model/checkpoint.ts';
import { stepsOf } from '../../src/model/steps.ts';
import { Timeline } from '../../src/model/timeline.ts';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { interceptReads } from './reads.ts';

const CONTEXTS = '{ run(id: "long") { checkpoints(first: 100) { nodes { messages(last: 20) { nodes { text } } } } } }';

async function withLongRun(limits = {}) {
  const service = await startService({ host: { limits } });
  const steps = Array.from({ length: 30 }, (_, n) => ({ calls: [{ tool: 'read', result: `${n} `.repeat(40_000) }] }));
  recordTurn(service.hooks, { runId: 'long', steps });
  await service.store.current();
  return service;
}

/** Holds the store's reads of content until `resume`, and counts them. */
function pauseReads(store) {
  const { promise, resolve } = Promise.withResolvers();
  const calls = [];
  interceptReads(store, 'values', (read, hashes) => {
    calls.push(hashes);
    return promise.then(read);
  });
  return { calls, resume: resolve };
}

/** Each starts the query, and gives the function that leaves it. */
const CALLERS = {
  'closes its connection': (url: string) => {
    const left = new AbortController();
    fetch(`${url}/graphql?query=${encodeURIComponent(CONTEXTS)}`, { signal: left.signal }).catch(() => {});
    return () => left.abort();
  },
  'gives it up on a WebSocket that stays open': (url: string) => {
    const socket = createClient({
      url: `${url.replace('http', 'ws')}/graphql`,
      lazy: false,
      retryAttempts: 0,
      onNonLazyError() {},
    });
    onTestFinished(() => socket.dispose());
    return socket.subscribe({ query: CONTEXTS }, { next() {}, error() {}, complete() {} });
  },
};

describe('a heavy query', () => {
  it.each(Object.keys(CALLERS))('stops, and logs nothing, when its caller %s', async (how) => {
    const { url, store, logger, graphql } = await withLongRun();
    logger.lines.length = 0;
    let gone: AbortSignal;
    interceptReads(store, 'headers', (read, _, signal) => {
      gone = signal;
      return read();
    });
    const reads = pauseReads(store);
    const leave = CALLERS[how](url);
    await eventually(() => expect(reads.calls).toHaveLength(1));

    leave();
    await eventually(() => expect(gone.aborted).toBe(true));
    reads.resume();
    await graphql('{ authorized }');
    for (let turn = 0; turn < 200; turn += 1) await setImmediate();
    expect(reads.calls).toHaveLength(1);
    expect(logger.lines).toEqual([]);
  });

  it('reads no further once its answer is past the limit', async () => {
    const { store, post } = await withLongRun({ answerCharacters: 200_000 });
    const reads = pauseReads(store);
    reads.resume();
    const { body } = await post('/graphql', { query: '{ run(id: "long") { toolCalls { nodes { resultText } } } }' });
    expect(body.errors).toMatchObject([{ extensions: { code: 'TOO_LARGE' } }]);
    expect(reads.calls.length).toBeLessThan(10);
  });

  it('lets steps be written while it works', async () => {
    const { store, hooks, graphql } = await withLongRun({ querySliceMs: 0 });
    const order = [];
    let recorded: Promise<unknown>;
    interceptReads(store, 'headers', async (read) => {
      const found = await read();
      recorded = setImmediate().then(async () => {
        recordTurn(hooks, { runId: 'meanwhile' });
        await store.current();
        order.push('written');
      });
      return found;
    });
    // Nothing in this query waits for the store after the headers, so only its slices let anything else run.
    await graphql(
      '{ run(id: "long") { checkpoints(first: 120) { nodes { id index boundary origin preview size forkable next { id index } } } } }',
    );
    order.push('answered');
    await recorded;
    expect(order).toEqual(['written', 'answered']);
  });
});

describe("a checkpoint's step", () => {
  const numbered = (list) => list.map((fields, index) => ({ ...fields, index, checkpointId: `ckp-${index}` }));

  it('is the one that pairing the whole run gives', async () => {
    const callId = fc.constantFrom('a', 'b', undefined);
    const fields = fc.record({
      boundary: fc.constantFrom(...BOUNDARIES),
      toolCallId: callId,
      parentToolCallId: callId,
    });
    await fc.assert(
      fc.property(fc.array(fields, { maxLength: 30, size: 'max' }), (list) => {
        const checkpoints = numbered(list);
        const steps = stepsOf(checkpoints);
        const timeline = new Timeline(checkpoints);
        for (const checkpoint of checkpoints.toReversed()) {
          const step = steps.find(({ before, after }) => before === checkpoint || after === checkpoint);
          expect(timeline.stepAt(checkpoint)).toEqual(step);
        }
      }),
      { seed: 11, numRuns: 100 },
    );
  });

  it('is found among its neighbours, however long the run is', () => {
    const cycle = ['before_model_call', 'after_model_call', 'before_tool_call', 'after_tool_call'];
    const readsFor = (length: number) => {
      const checkpoints = numbered(Array.from({ length }, (_, at) => ({ boundary: cycle[at % 4] })));
      let reads = 0;
      const counted = new Proxy(checkpoints, {
        get(target, key) {
          reads += 1;
          return target[key];
        },
      });
      expect(new Timeline(counted).stepAt(checkpoints[length / 2 + 3]).kind).toBe('tool');
      return reads;
    };
    expect(readsFor(8000)).toBe(readsFor(80));
  });
});
