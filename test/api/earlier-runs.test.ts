import { expect, test } from 'vitest';
import { startService } from '../support/service.ts';

const WRAPPED = `Conversation info (untrusted metadata):\n\`\`\`json\n{"message_id": "${'7'.repeat(300)}"}\n\`\`\`\n\nHow many crates are left?`;

test("a run stored as 0.1.0 did shows the user's words and the exit code", async () => {
  const { store, graphql } = await startService();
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
  const [{ refs }] = await store.getCheckpoints(runId);
  await store.updateRun(runId, { prompt: { ref: refs.prompt, size: WRAPPED.length, preview: WRAPPED.slice(0, 200) } });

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
