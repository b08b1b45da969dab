import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { callGateway, newSessionKey, sendByChat, sendByHttp } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import { cli } from '../../cli/support.ts';
import { essentials, forget } from './bundle-import.ts';

/** A turn whose recording has been deleted stands for one from before the plugin was installed. */
export function history(rig) {
  const importHistory = () => cli(['import', '--history', '--json'], { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  const runsOf = async (key) =>
    (await rig.client.runs()).filter(({ sessionKey }) => sessionKey === key).sort((a, b) => a.startedAt - b.startedAt);
  const hits = async (text) =>
    (
      await rig.client.graphql('query ($text: String!) { search(text: $text, first: 5) { nodes { snippet } } }', {
        text,
      })
    ).search.nodes;

  test('the turns that the store lacks are imported once, in their session, across a reset', async () => {
    const sessionKey = newSessionKey();
    const failing = await rig.record('Run #exit', { sessionKey });
    const kept = await rig.record('Be #plain', { sessionKey, send: sendByChat });
    // Longer than a page of the host's reader.
    const long = await rig.record(`Be #plain ${'-'.repeat(270_000)}`, { sessionKey });
    await callGateway(rig.gateway, 'sessions.reset', { key: sessionKey });
    const afterReset = await rig.record('Be #plain again', { sessionKey, send: sendByChat });
    const lacking = [failing, long, afterReset];
    for (const { run } of lacking) await forget(rig, run);

    const first = await importHistory();
    expect([first.code, first.json().warnings]).toEqual([0, []]);
    const runs = (await runsOf(sessionKey)).filter(({ background }) => !background);
    expect(runs.map(({ mode, agentId }) => `${mode} ${agentId}`)).toEqual(
      ['import', 'live', 'import', 'import'].map((mode) => `${mode} main`),
    );
    expect(runs[1].runId).toBe(kept.run.runId);
    const imported = await Promise.all(runs.toSpliced(1, 1).map((run) => rig.read(run)));
    expect(imported.map(essentials)).toEqual(lacking.map(essentials));
    const query =
      'query ($id: ID!) { node(id: $id) { ... on Checkpoint { messages(last: 3) { nodes { text(maxLength: 99) } } } } }';
    const { node } = await rig.client.graphql(query, { id: imported[1].start.checkpointId });
    expect(node.messages.nodes[0].text, 'The recorded turn is in the history of the next.').toMatch(/Be #plain$/);
    expect((await importHistory()).json()).toMatchObject({ importedTurnCount: 0, failedCount: 0 });
  });

  test('it stores no turn that was recorded, and no word of a private or deleted session', async () => {
    const secret = `secret-${randomUUID().slice(0, 8)}`;
    await sendByHttp(rig.gateway, `Be #plain, ${secret}`, { sessionKey: newSessionKey('private') });
    await sendByChat(rig.gateway, `#spawn-main ${secret}`, { sessionKey: `agent:main:diary-${randomUUID()}` });
    await waitFor('the announcement', () => JSON.stringify(rig.model.requests).includes(`The child read ${secret}`));
    const { run: deleted } = await rig.record(`Be #plain, ${secret}`);
    await callGateway(rig.gateway, 'sessions.delete', { key: deleted.sessionKey });
    await forget(rig, deleted);
    const before = await rig.client.runs();

    const { knownTurnCount, privateCount } = (await importHistory()).json();
    const added = (await rig.client.runs()).filter(({ runId }) => !before.some((run) => run.runId === runId));
    expect(added).toEqual([]);
    expect(await hits(secret)).toEqual([]);
    expect(knownTurnCount).toBeGreaterThan(3);
    expect(privateCount).toBeGreaterThan(2);
    const imports = (await rig.client.runs()).filter(({ mode }) => mode === 'import');
    expect(imports.map(({ prompt }) => prompt?.preview.slice(0, 9)).sort()).toEqual([
      'Be #plain',
      'Be #plain',
      'Run #exit',
    ]);
  });
}
