import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../cli/program.ts';
import { createPlugin } from '../plugin/create-plugin.ts';
import { createAnalyst, PROMPT, WORKSPACE } from './analyst.ts';
import { DebugClient } from './harness/debug-client.ts';
import { Gateway, PROJECT_ROOT } from './harness/gateway.ts';
import { Postgres } from './harness/postgres.ts';
import { startScriptedModel } from './harness/scripted-model.ts';
import { sendByHttp } from './harness/turns.ts';
import { aliasFor, heading, say, withProgress } from './screen.ts';

/** Registers what has to be undone at the end, however the demo ends. */
export type OnEnd = (undo: () => Promise<void>) => void;

/** Each gateway's ledger, by its name. They differ, so that there is something to compare. */
const LEDGERS = { berlin: WORKSPACE['ledger.csv'], lisbon: 'quarter,revenue\nQ3,512000\n' };

async function createGateway(name: string, ledger: string, databaseUrl: string, onEnd: OnEnd): Promise<Gateway> {
  const model = await startScriptedModel(createAnalyst());
  onEnd(() => model.close());
  const plugin = { from: { folder: PROJECT_ROOT }, options: { mirror: { url: databaseUrl, name } } };
  const gateway = await Gateway.create({ modelUrl: model.url, plugin });
  onEnd(() => gateway.dispose());
  mkdirSync(gateway.workspaceDir, { recursive: true });
  for (const [file, text] of Object.entries({ ...WORKSPACE, 'ledger.csv': ledger })) {
    writeFileSync(join(gateway.workspaceDir, file), text);
  }
  return gateway;
}

/** Two gateways mirror to one PostgreSQL, and one server shows both. Gives the function that prints its address. */
export async function fleetTour(onEnd: OnEnd): Promise<() => Promise<void>> {
  const postgres = await withProgress('Starting PostgreSQL', () => Postgres.start());
  onEnd(() => postgres.dispose());
  const databaseUrl = await postgres.createDatabase();
  const storeDir = join(postgres.dir, 'server');
  const server = createPlugin({ port: 0, storeDir }, { databaseUrl });
  onEnd(() => server.close());
  await server._ready;
  const client = new DebugClient({ debugUrl: server._server.url ?? '', storeDir });

  const runIds: string[] = [];
  for (const [name, ledger] of Object.entries(LEDGERS)) {
    const gateway = await createGateway(name, ledger, databaseUrl, onEnd);
    await withProgress(`Starting the gateway ${name} in ${gateway.dir}`, () => gateway.start());
    const { runId } = await withProgress(`Asking its agent: "${PROMPT}"`, () => sendByHttp(gateway, PROMPT));
    if (!runId) throw new Error(`The agent's turn failed:\n${gateway.log().slice(-2000)}`);
    runIds.push((await client.ended((run) => run.gateway === name)).runId);
    // Its run is in the database now, and outlives it.
    if (runIds.length === 1) await withProgress(`Deleting ${name}, with its store`, () => gateway.dispose());
  }

  const steps: [title: string, command: string[]][] = [
    ['1. One list, from `ocdt serve --database-url`', ['runs']],
    ['2. One search', ['search', 'Q3 revenue was', '--limit', '4']],
    ['3. A diff across gateways', ['diff', ...runIds]],
  ];
  for (const [title, command] of steps) {
    heading(title);
    // A difference is exit code 1.
    if ((await runCli(command, { storeDir })) > 1) throw new Error(`ocdt ${command.join(' ')} failed.`);
  }
  say('\nThe first gateway is gone, and its run is still here.');
  return async () => {
    const { ticket } = await client.request<{ ticket: string }>('/auth/tickets', {});
    heading('Look around');
    say(`Viewer     ${client.url}/#ticket=${ticket}   (signs the browser in)`);
    say(`Command    ${aliasFor(storeDir)}`);
    say('\nCtrl-C stops everything and deletes the scratch folders.');
  };
}
