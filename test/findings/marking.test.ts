import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startFindings } from '../../src/findings/marker.ts';
import { jsonl, says, transcript, user } from '../import/files.ts';
import { scratchStore } from '../support/scratch.ts';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';
import { repeated, uses } from './support.ts';

const LOOP = repeated(6, () => ({ calls: [{ tool: 'read_notes', args: { path: 'a' } }] }));
const LOOPS = '{ runs(filter: { finding: LOOP }) { nodes { id status findingKinds } } }';

test('a loop is marked while it runs, and has its steps', async () => {
  const { hooks, graphql } = await startService();
  recordTurn(hooks, { runId: 'calm' });
  recordTurn(hooks, { runId: 'stuck', steps: LOOP, end: false });

  await eventually(async () =>
    expect((await graphql(LOOPS)).runs.nodes).toEqual([{ id: 'stuck', status: 'RUNNING', findingKinds: ['LOOP'] }]),
  );
  const { run } = await graphql(
    '{ run(id: "stuck") { findings { kind advice checkpoint { index } checkpoints { totalCount } } } }',
  );
  expect(run.findings).toMatchObject([{ kind: 'LOOP', checkpoint: { index: 3 }, checkpoints: { totalCount: 6 } }]);
});

test('an imported run is marked', async () => {
  const { post, graphql, signed } = await startService();
  await post('/import', jsonl(transcript([user('Go'), ...repeated(6, () => uses('ls', {})), says('No.')])), signed);
  await eventually(async () => expect((await graphql(LOOPS)).runs.nodes).toHaveLength(1));
});

test('runs that were stored before there were findings are marked at the next start', async () => {
  const earlier = await scratchStore();
  recordTurn(earlier.hooks, { runId: 'old', steps: [...LOOP, { text: 'No.' }] });
  await earlier.close();

  const { graphql } = await startService({ storeDir: earlier.storeDir });
  await eventually(async () => expect((await graphql(LOOPS)).runs.nodes).toMatchObject([{ id: 'old' }]));
});

test('a later start looks only at what is new, unless the cursor is lost', async () => {
  const { store, hooks, logger, storeDir } = await scratchStore();
  async function runsReadByAStart() {
    const read = new Set();
    const reader = new Proxy(store.reader, {
      get:
        (target, name) =>
        (...args) => {
          if (name === 'headers') read.add(args[0][0]);
          return target[name](...args);
        },
    });
    await store.current();
    const marker = startFindings({ reader, storeDir, changes: store.changes, writer: store.writer }, logger);
    await marker.caughtUp();
    await marker.close();
    return [...read];
  }

  recordTurn(hooks, { runId: 'one', sessionKey: 'a' });
  expect(await runsReadByAStart()).toEqual(['one']);
  recordTurn(hooks, { runId: 'two', sessionKey: 'b' });
  expect(await runsReadByAStart()).toEqual(['two']);
  rmSync(`${storeDir}/.store/findings.json`);
  expect(await runsReadByAStart()).toEqual(['one', 'two']);
});

test('a loop that grows a call at a time is found, however the passes fall', async () => {
  const { store, hooks, logger } = await scratchStore();
  const marker = startFindings(store, logger);
  const kinds = [];
  for (let n = 0; n < 5; n += 1) {
    hooks.afterToolCall({ runId: 'r', toolCallId: `c${n}`, toolName: 'stock', result: 'none' });
    await store.current();
    await marker.caughtUp();
    kinds.push((await store.getRun('r')).findingKinds);
  }
  await marker.close();
  expect(kinds).toEqual([undefined, undefined, undefined, undefined, ['loop']]);
});
