// Replays each run that fails, without effects, and prints whether the recording reproduces the failure.
// Usage: node examples/replay-failures.ts [url] [cursor to start after]
// Outside this repository, import from '@ocdb/plugin/client'.
import {
  createClient,
  DiffRunsDocument,
  ForkRunDocument,
  ListCheckpointsDocument,
  RunUpdatedDocument,
} from '../src/client/index.ts';

const [url, after] = process.argv.slice(2);
const client = createClient({ url, token: process.env.OCDT_TOKEN });

async function replay(runId: string): Promise<string> {
  const { run } = await client.request(ListCheckpointsDocument, { id: runId });
  const start = run?.checkpoints.nodes.find((checkpoint) => checkpoint.forkable);
  if (!start) return 'it failed before its first step';

  // With no toolPolicies, every result is reused.
  const { forkRun } = await client.request(ForkRunDocument, {
    input: { checkpointId: start.id, model: { mode: 'CAPTURED' } },
  });
  if (!forkRun.run) return `not replayed: ${forkRun.userErrors[0]?.message}`;

  const forkId = forkRun.run.id;
  for await (const { runUpdated } of client.subscribe(RunUpdatedDocument, { runId: forkId, after: '0' })) {
    if (runUpdated.status !== 'RUNNING') break;
  }
  const diff = (await client.request(DiffRunsDocument, { id: runId, against: forkId })).run?.diff;
  return `replayed as ${forkId}, ${diff?.status.b}: ${diff?.identical ? 'identical' : diff?.summary}`;
}

const seen = new Set<string>();
const onConnectionChange = (connected: boolean): void =>
  console.error(connected ? 'Watching for failed runs.' : 'Connecting...');
const failures = client.subscribe(
  RunUpdatedDocument,
  { filter: { status: 'FAILED', isFork: false }, after },
  { onConnectionChange },
);
for await (const { runUpdated: run } of failures) {
  if (seen.has(run.id)) continue;
  seen.add(run.id);
  // Recorded text can hold control characters, which a terminal would obey.
  console.log(`${run.id} failed (${run.error}); ${await replay(run.id)}`.replace(/\p{Cc}/gu, ' '));
}
