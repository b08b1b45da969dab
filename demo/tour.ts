import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../cli/program.ts';
import type { DebugClient } from './harness/debug-client.ts';
import type { Gateway } from './harness/gateway.ts';
import { sendByHttp } from './harness/turns.ts';
import { aliasFor, heading, say, showTimeline, withProgress } from './screen.ts';
import { PROMPT, REPORT_FILE, RIGHT_RESULT } from './story.ts';

const DIFF = 'query ($id: ID!) { run(id: $id) { diffFromParent { summary } } }';

/** Records the wrong report, forks it into the right one, and has the cause found. */
export async function tour(gateway: Gateway, client: DebugClient): Promise<void> {
  const { runId } = await withProgress(`Asking the agent: "${PROMPT}"`, () => sendByHttp(gateway, PROMPT));
  if (!runId) throw new Error(`The agent's turn failed:\n${gateway.log().slice(-2000)}`);
  const source = await client.ended((run) => run.runId === runId);
  const checkpoints = await client.checkpoints(runId);
  heading(`1. The recorded run, ${runId}`);
  showTimeline(checkpoints);
  say(`\nThe ledger says 1,284,000, so the report is wrong: "${source.reply?.preview}"`);

  const query = checkpoints.find(({ boundary }) => boundary === 'before_tool_call');
  if (!query) throw new Error('The run was recorded without its query.');
  const fork = await client.fork({
    sourceRunId: runId,
    sourceCheckpointId: query.checkpointId,
    modelOverride: { mode: 'auto' },
    toolPolicyMap: { execute_sql: 'mock_result', '*': 'isolate' },
    mockResults: { execute_sql: RIGHT_RESULT },
  });
  if (fork.status !== 'completed') throw new Error(`The fork ended as ${fork.status}: ${fork.error}`);
  heading(
    `2. A fork from checkpoint ${query.index}, with the query's result mocked, in a private copy of the files, ${fork.runId}`,
  );
  showTimeline(await client.checkpoints(fork.runId));
  say(`\nWith the right result, the report is right: "${fork.reply?.preview}"`);

  heading('3. The diff');
  const { run } = await client.graphql<{ run: { diffFromParent: { summary: string } } }>(DIFF, { id: fork.runId });
  say(run.diffFromParent.summary);
  say(`\nThe real ${REPORT_FILE} still says: "${readFileSync(join(gateway.workspaceDir, REPORT_FILE), 'utf8')}"`);

  const why = ['why', 'last', '--expect-reply', '1,284,000'];
  heading(`4. Why did it believe the 0? ocdt ${why.join(' ')}`);
  if ((await runCli(why, { storeDir: gateway.storeDir })) !== 0) throw new Error('The search found no cause.');
  say(`\nQueries that really ran, in the run, the fork and the search together: ${gateway.marks().length}`);
}

export async function showAddresses(gateway: Gateway, client: DebugClient): Promise<void> {
  const { ticket } = await client.request<{ ticket: string }>('/auth/tickets', {});
  heading('Look around');
  say(`Viewer     ${client.url}/#ticket=${ticket}   (signs the browser in)`);
  say(`GraphiQL   ${client.url}/graphql`);
  say(`REST       curl ${client.url}/runs`);
  say(`Command    ${aliasFor(gateway.storeDir)}`);
  say('\nCtrl-C stops everything and deletes the scratch folder.');
}
