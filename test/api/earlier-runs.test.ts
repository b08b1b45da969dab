import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchStore } from '../support/scratch.ts';
import { startService } from '../support/service.ts';

const WRAPPED = `Conversation info (untrusted metadata):\n\`\`\`json\n{"message_id": "${'7'.repeat(300)}"}\n\`\`\`\n\nHow many crates are left?`;

test("a run stored as 0.1.0 did shows the user's words and the exit code", async () => {
  const { store, storeDir, close } = await scratchStore();
  const runId = 'old';
  await store.saveRun({ runId, mode: 'live', status: 'completed', startedAt: 5000, endedAt: 1000 });
  const result = {
    role: 'toolResult',
    content: [{ type: 'text', text: 'no' }],
    details: { status: 'completed', exitCode: 2 },
  };
  await store.appendCheckpoint({ runId, checkpointId: 'ckp-1', boundary: 'before_model_call', prompt: WRAPPED });
  await store.appendCheckpoint({
    runId,
    checkpointId: 'ckp-2',
    boundary: 'after_tool_call',
    toolName: 'exec',
    result,
    durationMs: -4,
  });
  const [{ refs }, { exitCode }] = await store.getCheckpoints(runId);
  expect(exitCode).toBe(2);
  await store.updateRun(runId, { prompt: { ref: refs.prompt, size: WRAPPED.length, preview: WRAPPED.slice(0, 200) } });
  await close();
  for (const path of ['run.json', 'checkpoints.jsonl'].map((name) => join(storeDir, runId, name))) {
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('"v":3', '"v":1').replace('"exitCode":2,', ''));
  }

  const { graphql } = await startService({ storeDir });
  expect(
    (
      await graphql(
        '{ run(id: "old") { prompt promptPreview durationMs toolCalls { nodes { exitCode durationMs } } } }',
      )
    ).run,
  ).toEqual({
    prompt: WRAPPED,
    promptPreview: 'How many crates are left?',
    durationMs: 0,
    toolCalls: { nodes: [{ exitCode: 2, durationMs: 0 }] },
  });
});
