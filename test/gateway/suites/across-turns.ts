import { expect, test } from 'vitest';
import { newSessionKey } from '../../../demo/harness/turns.ts';
import { toolCallNodeId } from '../../../src/model/ids.ts';
import { REUSE_ALL } from '../support/rig.ts';

const said = ({ messages }) => messages.map(({ role, text }) => [role, text]);

export function acrossTurns(rig) {
  async function twoTurns() {
    const sessionKey = newSessionKey();
    return [await rig.record('#report', { sessionKey }), await rig.record('#echo again', { sessionKey })];
  }

  test('a fork carried through a later turn sends the model what that turn sent', async () => {
    const [first, second] = await twoTurns();
    const fork = await rig.fork(first.start, { ...REUSE_ALL, debugContext: false, laterTurns: 1 });

    expect(fork.run).toMatchObject({ status: 'completed', reply: { preview: 'Echoed.' } });
    expect(fork.requests.map(said)).toEqual([...first.requests, ...second.requests].map(said));
    expect([fork.marks, fork.run.fork.staleCalls, fork.run.fork.missedCalls]).toEqual([[], undefined, undefined]);
  });

  test("a result of an earlier turn is edited by its call, in the host's own history", async () => {
    const [first, second] = await twoTurns();
    const toolCallId = toolCallNodeId(first.at('before_tool_call')[0].checkpointId);
    const fork = await rig.fork(second.start, {
      ...REUSE_ALL,
      edits: { toolResults: [{ toolCallId, result: 'edited' }] },
    });

    const resultsIn = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
    expect(resultsIn(fork.requests[0])).toEqual(resultsIn(second.requests[0]).with(0, 'edited'));
  });

  test("a sub-agent's new answer is carried into the parent's run that took the old one", async () => {
    const { sent } = await rig.record('#spawn a helper');
    const child = await rig.client.ended(({ spawnedByRunId }) => spawnedByRunId === sent.runId);
    const announce = await rig.client.ended(
      ({ runId }) => runId.startsWith('announce:') && runId.endsWith(child.runId),
    );
    const requestCount = rig.model.requests.length;
    const config = { ...REUSE_ALL, intoParent: true, edits: { userMessage: '#steer-now' } };
    const { run } = await rig.fork((await rig.read(child)).start, config);
    const parent = await rig.client.ended(({ runId }) => runId === run.fork.carriedInto);

    expect(parent).toMatchObject({ status: 'completed', parentRunId: announce.runId });
    const told = JSON.stringify(rig.model.requests[requestCount + 1].messages);
    expect([told.includes('Steered.'), told.includes('There are 42.')]).toEqual([true, false]);
  });
}
