import { expect, test } from 'vitest';
import { eventually, startService } from '../support/service.ts';
import { recordTurn } from '../support/turns.ts';

const RESPONSES = `{ run(id: "run") { responses { nodes { kind text tools { name callCount failedCount } } } } }`;
const SEARCH = `query ($text: String!, $filter: RunFilter, $after: String, $first: Int) {
  search(text: $text, filter: $filter, after: $after, first: $first) { pageInfo { endCursor } nodes { field run { id } } } }`;

test("a turn's responses are what it said and sent, with the calls between them counted", async () => {
  const { hooks, graphql } = await startService();
  const send = (message, isError = false) => ({ tool: 'message', args: { action: 'send', message }, isError });
  const steps = [
    { text: 'Let me look.', calls: [{ tool: 'read' }, { tool: 'exec', isError: true }] },
    { calls: [{ tool: 'exec' }, send('Lost', true)] },
    { calls: [send('It is 42.')] },
    { text: 'NO_REPLY' },
  ];
  recordTurn(hooks, { runId: 'run', steps });
  const use = (name, callCount, failedCount) => ({ name, callCount, failedCount });
  expect((await graphql(RESPONSES)).run.responses.nodes).toEqual([
    { kind: 'SAID', text: 'Let me look.', tools: [] },
    { kind: 'CALLED', text: '', tools: [use('read', 1, 0), use('exec', 2, 1), use('message', 1, 1)] },
    { kind: 'SENT', text: 'It is 42.', tools: [] },
    { kind: 'SILENT', text: 'NO_REPLY', tools: [] },
  ]);
});

test('what the host sent by itself is a response, and its delivery of the reply is not a second one', async () => {
  const { hooks, store, graphql } = await startService();
  recordTurn(hooks, { runId: 'run', steps: [{ text: 'Done.' }] });
  await store.current();
  await store.updateRun('run', { deliveries: ['Done.', 'Sorry.'].map((text) => ({ text, at: 1, afterIndex: 2 })) });
  expect((await graphql(RESPONSES)).run.responses.nodes.map(({ text }) => text)).toEqual(['Done.', 'Sorry.']);
});

test('a summary is found once, where it was first given, in order among the other hits and by the filter', async () => {
  const { hooks, graphql } = await startService();
  const history = [{ role: 'compactionSummary', summary: 'We counted the Crates.' }];
  const turns = {
    first: { prompt: 'Count the crates' },
    second: { history },
    third: { history, prompt: 'More crates' },
  };
  for (const [runId, turn] of Object.entries(turns)) recordTurn(hooks, { runId, ...turn });
  const search = async (more = {}) => (await graphql(SEARCH, { text: 'crates', ...more })).search;
  const hitsIn = ({ nodes }) => nodes.map(({ field, run }) => `${field} ${run.id}`);
  await eventually(async () =>
    expect(hitsIn(await search())).toEqual(['PROMPT third', 'SUMMARY second', 'PROMPT first']),
  );
  const { pageInfo } = await search({ first: 2 });
  expect(hitsIn(await search({ after: pageInfo.endCursor }))).toEqual(['PROMPT first']);
  expect(hitsIn(await search({ filter: { agentId: 'other' } }))).toEqual([]);
});

test('a session is found by its key and by the start of its id, and listed by a part of either', async () => {
  const { hooks, graphql } = await startService();
  const session = { sessionKey: 'agent:main:Telegram:7', sessionId: '3f2a91c0-1111-4222-8333-444455556666' };
  for (const runId of ['first', 'second']) recordTurn(hooks, { runId, ...session });
  recordTurn(hooks, { runId: 'other' });
  for (const text of [session.sessionKey, session.sessionId, '3f2a91c0'])
    expect((await graphql(SEARCH, { text })).search.nodes).toEqual([{ field: 'SESSION', run: { id: 'first' } }]);
  for (const text of ['telegram', '3f2a']) {
    const listing = 'query ($text: String) { sessions(filter: { sessionLike: $text }) { nodes { key } } }';
    expect((await graphql(listing, { text })).sessions.nodes).toEqual([{ key: session.sessionKey }]);
  }
});
