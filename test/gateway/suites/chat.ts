import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';

export function chatCommand(rig) {
  /** Gives the assistant's next message in the session's history. */
  async function send(sessionKey, message, scopes = undefined) {
    const replies = async () => {
      const { messages } = await callGateway(rig.gateway, 'chat.history', { sessionKey });
      return messages.filter(({ role }) => role === 'assistant').map(({ content }) => JSON.stringify(content));
    };
    const before = (await replies()).length;
    await callGateway(rig.gateway, 'chat.send', { sessionKey, message, idempotencyKey: randomUUID() }, scopes);
    return vi.waitFor(async () => (await replies())[before] ?? expect.fail('No reply yet.'), {
      timeout: 90_000,
      interval: 300,
    });
  }
  const isPinned = async ({ runId }) => (await rig.client.request(`/runs/${runId}`)).pinned === true;

  test('/ocdt answers the owner alone, about this session alone, with no model call', async () => {
    const sessionKey = newSessionKey();
    const { run } = await rig.record('#echo mine', { sessionKey, send: sendByChat });
    await rig.record('#echo theirs');
    const requests = rig.model.requests.length;

    const refused = await send(sessionKey, '/ocdt', ['operator.write']);
    expect([refused.includes('#echo'), refused.includes('Last turn'), await isPinned(run)]).toEqual([
      false,
      false,
      false,
    ]);
    expect(await send(sessionKey, '/ocdt')).toMatch(/Last turn: completed.*#echo mine/);
    expect(await send(sessionKey, '/ocdt why It says hello.')).toMatch(/reruns.*\/ocdt go/);
    expect([await isPinned(run), rig.model.requests.length]).toEqual([true, requests]);
  });

  test("/ocdt shows no content in a group's session", async () => {
    const sessionKey = `agent:main:webchat:group:${randomUUID()}`;
    await rig.record('#echo private', { sessionKey, send: sendByChat });
    const reply = await send(sessionKey, '/ocdt');
    expect([reply.includes('no content is shown'), reply.includes('#echo')]).toEqual([true, false]);
  });
}
