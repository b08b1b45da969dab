import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { runCli } from '../cli/program.ts';
import type { DebugRun } from '../src/model/run.ts';
import type { DebugClient } from './harness/debug-client.ts';
import type { Gateway } from './harness/gateway.ts';
import { newSessionKey, sendByHttp } from './harness/turns.ts';
import { aliasFor, heading, say, withProgress } from './screen.ts';
import { EARLIER_PROMPTS, PROMPT, SHOULD } from './story.ts';

const LAST_SPEND = '{ experiments(first: 1) { nodes { spentUsage { total } } } }';

export const calendarLogOf = ({ dir }: Gateway): string => join(dir, 'calendar.log');

/** Records a turn that goes wrong, has its cause found and its fix proved, applies that, and asks again. */
export async function tour(gateway: Gateway, client: DebugClient): Promise<void> {
  async function ask(prompt: string): Promise<DebugRun> {
    const sending = () => sendByHttp(gateway, prompt, { sessionKey: newSessionKey() });
    const { runId } = await withProgress(`  "${prompt}"`, sending);
    if (!runId) throw new Error(`The agent's turn failed:\n${gateway.log().slice(-2000)}`);
    const run = await client.ended((each) => each.runId === runId);
    say(`→ ${run.reply?.preview}`);
    return run;
  }

  async function ocdt(title: string, ...argv: string[]): Promise<void> {
    heading(title);
    console.log(`$ ocdt ${argv.map((word) => (word.includes(' ') ? `"${word}"` : word)).join(' ')}`);
    // With no input to read, the command asks nothing.
    const io = Object.create(process, { stdin: { value: Readable.from([]) } });
    if ((await runCli(argv, { storeDir: gateway.storeDir }, io)) !== 0) throw new Error(`ocdt ${argv[0]} failed.`);
  }

  const calendarCalls = (): number => readFileSync(calendarLogOf(gateway), 'utf8').split('\n').length;

  heading('1. An assistant with a calendar. Its third turn goes wrong');
  for (const prompt of EARLIER_PROMPTS) await ask(prompt);
  const source = await ask(PROMPT);
  const callsBefore = calendarCalls();

  await ocdt('2. The recording', 'show', 'last');
  await ocdt('3. The cause', 'why', 'last', SHOULD);
  const { experiments } = await client.graphql<{ experiments: { nodes: { spentUsage: { total: number } }[] } }>(
    LAST_SPEND,
  );
  const times = (experiments.nodes[0]?.spentUsage.total ?? 0) / (source.totals?.usage.total ?? 1);
  say(`\nThat took ${times.toFixed(1)} times the tokens of the run.`);

  await ocdt('4. The fix', 'fix', 'last', SHOULD);
  say(`\nCalls that reached the calendar during all those trials: ${calendarCalls() - callsBefore}`);
  await ocdt('5. Applying it', 'fix', 'last', '--apply');

  heading('6. The same request, in a real turn');
  await ask(PROMPT);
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
