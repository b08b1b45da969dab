import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';

const call = (name, args) => ({ name, args });
/** Set by the test. Resolves once this many results are stored, which they are only after their scan. */
let scanned = async (_results: number) => {};
/** The workspace is scanned while a model is at work. This one takes as long as that needs, however busy the machine. */
const slowly =
  (reply) =>
  ({ results }) =>
    scanned(results.length).then(() => reply);

export const WORKSPACE_SCENARIOS = {
  '#change-files': [
    slowly({ calls: [call('write', { path: './shop/price.js', content: 'price * 3\n' })] }),
    slowly({
      calls: [call('exec', { command: 'cd shop && rm old.txt && mkdir out && cp price.js out/ && touch a.log' })],
    }),
    slowly({
      calls: [
        call('read', { path: 'shop/price.js' }),
        call('write', { path: 'shop/notes.md', content: 'Tripled.' }),
        call('exec', { command: 'sleep 0.3; chmod +x shop/price.js' }),
      ],
    }),
    { text: 'Changed.' },
  ],
};

const EFFECTS = `query ($runId: ID!) { run(id: $runId) { noWorkspaceReason
  checkpoints { nodes { boundary workspace { exact file(path: "shop/price.js") { text } } } }
  toolCalls { nodes { name fileChangesExact fileChanges { nodes { kind path } } } } } }`;

export function workspaceSnapshots(rig) {
  test("a real turn's checkpoints have the files as they were, with what its commands changed", async () => {
    // Where there are several agents, each works in a folder of its own.
    const { workspaceDir } = (await rig.record('Hello')).run;
    const shop = join(workspaceDir, 'shop');
    // The folder stays, since OpenClaw refuses every turn in a workspace that had files and is empty again.
    mkdirSync(shop);
    const files = { 'price.js': 'price * 2\n', 'old.txt': 'old', '.gitignore': '*.log\n' };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(shop, name), text);

    const sessionKey = newSessionKey();
    scanned = async (results) => {
      await waitFor('the scan of the workspace', async () => {
        const run = (await rig.client.runs()).find((each) => each.sessionKey === sessionKey);
        const stored = run && (await rig.read(run));
        return stored?.checkpoints.length > 0 && stored.results.length >= results;
      });
    };

    const recorded = await rig.record('Please #change-files', { sessionKey });
    const { noWorkspaceReason, checkpoints, toolCalls } = (await rig.client.graphql(EFFECTS, recorded.run)).run;

    expect(noWorkspaceReason).toBeNull();
    const firstResult = checkpoints.nodes.findIndex(({ boundary }) => boundary === 'AFTER_TOOL_CALL');
    expect(checkpoints.nodes.map(({ workspace }) => workspace?.file?.text)).toEqual(
      checkpoints.nodes.map((_, at) => (at < firstResult ? 'price * 2\n' : 'price * 3\n')),
    );
    const outsideCalls = checkpoints.nodes.filter(({ boundary }) => !boundary.endsWith('TOOL_CALL'));
    expect(outsideCalls.filter(({ workspace }) => !workspace.exact)).toEqual([]);
    expect(
      toolCalls.nodes.map(({ name, fileChanges }) => [
        name,
        ...fileChanges.nodes.map(({ kind, path }) => `${kind} ${path}`),
      ]),
    ).toEqual([
      ['write', 'MODIFIED shop/price.js'],
      ['exec', 'DELETED shop/old.txt', 'ADDED shop/out/price.js'],
      ['read'],
      ['write', 'ADDED shop/notes.md'],
      ['exec', 'MODIFIED shop/price.js'],
    ]);
    expect(toolCalls.nodes.filter(({ fileChangesExact }) => !fileChangesExact)).toEqual([]);
  });
}
