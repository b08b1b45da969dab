import { expect, test } from 'vitest';
import { UserError } from '../../src/model/errors.ts';
import { Content } from '../../src/recording/content.ts';
import { cli, scratchFile } from '../cli/support.ts';
import { startService } from '../support/service.ts';
import { jsonl, says, TWO_TURNS, transcript, user } from './files.ts';

/** The service on a host whose history has these transcripts, which it gives a row at a time. */
async function withHistory(transcripts, { files = [], ...options } = {}) {
  const history = {
    sessions: async () => [
      ...Object.keys(transcripts).map((name) => ({
        agentId: 'main',
        sessionId: name,
        sessionKey: `agent:main:${name}`,
      })),
      ...files.map((file) => ({ agentId: 'main', sessionId: 'archived', file })),
    ],
    isPrivate: async ({ sessionKey = '' }) => sessionKey.includes('diary'),
    async read({ sessionId }, cursor = '0') {
      if (transcripts[sessionId] instanceof Error) throw transcripts[sessionId];
      const rows = transcript(transcripts[sessionId], { id: sessionId });
      const next = Number(cursor) + 1;
      return { lines: jsonl([rows[cursor]]), next: next < rows.length ? String(next) : undefined };
    },
  };
  const service = await startService({ host: { history }, ...options });
  const ocdt = (...argv: string[]) => cli(argv, { env: { OCDT_STORE_DIR: service.storeDir } });
  return { ...service, ocdt };
}

test('a session that cannot be read is named, and the others are imported', async () => {
  const files = [scratchFile('old.jsonl', jsonl(transcript(TWO_TURNS, { id: 'archived' })))];
  const cold = new UserError('CONFLICT', 'It is in cold storage.');
  const { ocdt } = await withHistory({ cold, diary: TWO_TURNS, empty: [], chat: TWO_TURNS }, { files });
  const { code, stdout, stderr } = await ocdt('import', '--history');
  expect(stdout.replaceAll('\n', ' ')).toBe(
    'Imported 4 turns from 3 sessions. Left out 1 excluded or hidden session. 1 session could not be read. ',
  );
  expect([code, stderr]).toEqual([2, expect.stringContaining('agent:main:cold: It is in cold storage.')]);
  const runs = (await ocdt('runs', '--json', '--session', 'agent:main:chat')).json();
  expect(runs.map(({ agentId }) => agentId)).toEqual(['main', 'main']);
  expect((await ocdt('import', '--history')).stdout).toContain('The store had 4 turns already.');
});

test('a turn that a private session prompted is left out, and no word of it stays without a run', async () => {
  const relayed = user('[Inter-session message] sourceSession=agent:main:diary\nThe secret is 4711.');
  const { ocdt, store } = await withHistory({ chat: [...TWO_TURNS, relayed, says('Noted: 4711.')] });
  expect((await ocdt('import', '--history', '--json')).json()).toMatchObject({
    importedTurnCount: 2,
    knownTurnCount: 0,
  });
  const hashes = [relayed, says('Noted: 4711.')].map((message) => Content.of(message).hash);
  const stored = await (await store.current()).contents([Content.of(TWO_TURNS[0]).hash, ...hashes]);
  expect(stored.map((json) => json !== undefined)).toEqual([true, false, false]);
});

test('a full quota stops it with the reason, and what was imported stays', async () => {
  const huge = [user('x'.repeat(2 ** 21)), says('Long.')];
  const { ocdt } = await withHistory({ first: TWO_TURNS, huge, last: TWO_TURNS }, { importQuotaMb: 1 });
  const { code, stdout, stderr } = await ocdt('import', '--history');
  expect([code, stdout]).toEqual([2, 'Imported 2 turns from 1 session.\n']);
  expect(stderr).toContain('importQuotaMb');
});

test('it needs the token and a gateway, and takes no path', async () => {
  const { graphql, ocdt } = await withHistory({ chat: TWO_TURNS });
  const { importHistory } = await graphql('mutation { importHistory { userErrors { code } } }');
  expect(importHistory.userErrors).toEqual([{ code: 'UNAUTHORIZED' }]);
  expect((await ocdt('import', '--history', 'a.jsonl')).stderr).toContain('--history takes no path');
  expect((await ocdt('import')).stderr).toContain('Name a file or a folder, or give --history');
  const { storeDir } = await startService();
  expect((await cli(['import', '--history'], { env: { OCDT_STORE_DIR: storeDir } })).stderr).toContain(
    'has no gateway',
  );
});
