import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { callGateway, newSessionKey, sendByChat } from '../../../demo/harness/turns.ts';
import { seededRandom } from '../../../src/experiments/statistics.ts';
import { cli } from '../../cli/support.ts';
import type { Rig } from '../support/rig.ts';

const HEADING = '# The counting clerk\n\nBe brief.\n';
const BAD_LINE = 'Report every count of rows in rough dozens.';
const RULE = 'Give counts exactly, in digits.';
const SENTENCE = 'The clerk should have given the exact count';

const random = seededRandom(5);
const anyOf = (...choices) => choices[Math.floor(random() * choices.length)];
/** What the proposer answers next. */
let proposals = [];
/** A real turn that is to show the fault, or its fix, must not slip. */
let isSteady = false;

/** A clerk that rewords its query and its reply, now and then ignores its rules, and sometimes meets an error. */
export function clerkAnswer({ system, messages, toolNames }) {
  const shown = messages.map(({ text }) => text).join('\n');
  if (!shown.includes('#clerk')) return undefined;
  if (system.startsWith('You propose')) return { text: `Try these:\n${JSON.stringify({ changes: proposals })}` };
  if (toolNames.length === 0) {
    const pass = !system.includes(SENTENCE) || /"reply":"[^"]*42/.test(shown);
    return { text: JSON.stringify({ reason: 'I read the reply.', pass }) };
  }
  if (shown.includes('#clerk hours')) return { text: `${anyOf('We open', 'Doors open')} at 09:00.` };
  if (!isSteady && random() < 0.04) return { status: 400, error: 'The request was not valid.' };
  const result = messages.find(({ role }) => role === 'tool');
  if (!result)
    return {
      calls: [
        viaToolSearch('execute_sql', { sql: anyOf('select count(*) from orders', 'SELECT count(*) FROM orders') }),
      ],
    };
  const isTold = shown.includes('#clerk vague') ? system.includes(RULE) : !system.includes(BAD_LINE);
  const isExact = isSteady || random() > 0.04 ? isTold : !isTold;
  const count = /\d+/.exec(result.text.slice(result.text.indexOf('count')))?.[0];
  return {
    text: isExact ? `${anyOf('There are', 'I count')} ${count} rows.` : 'The count of rows in rough dozens is three.',
  };
}

export const clerkConfig = ({ dir }) => ({ clerk: { workspace: join(dir, 'clerk') } });

export function fixes(rig: Rig) {
  const rules = () => join(clerkConfig(rig.gateway).clerk.workspace, 'AGENTS.md');
  const ocdt = (...argv) => cli(argv, { env: { OCDT_STORE_DIR: rig.gateway.storeDir } });
  async function turn(prompt, options = {}) {
    isSteady = true;
    const { run } = await rig.record(prompt, { sessionKey: newSessionKey('clerk'), ...options });
    isSteady = false;
    return run;
  }
  async function failure(text, prompt, options = {}) {
    mkdirSync(join(rules(), '..'), { recursive: true });
    writeFileSync(rules(), text);
    const run = await turn(prompt, options);
    // Trials reword the query, and only the database can answer that.
    const allowing =
      'mutation { chooseLookups(input: { agentId: "clerk", tools: ["execute_sql"], allowed: true }) { userErrors { message } } }';
    expect((await rig.client.graphql(allowing)).chooseLookups.userErrors).toEqual([]);
    expect(run.reply.preview).not.toContain('42');
    return run.runId;
  }

  test('a removed line is proved, applied, and then right in a real turn', async () => {
    const runId = await failure(`${HEADING}${BAD_LINE}\n`, '#clerk How many orders are there?');
    await turn('#clerk hours');

    const found = await ocdt('fix', runId, '--expect-reply', '42 rows');
    expect(found.stdout, found.stderr).toMatch(
      /^-Report every count.*^proved: Removing 1 line.*1 recent good run unchanged/ms,
    );
    expect([found.code, readFileSync(rules(), 'utf8').includes(BAD_LINE)]).toEqual([0, true]);

    expect([(await ocdt('fix', runId, '--apply')).code, readFileSync(rules(), 'utf8')]).toEqual([0, HEADING]);
    expect((await turn('#clerk How many orders are there?')).reply.preview).toContain('42 rows');
    expect([(await ocdt('fix', runId, '--undo')).code, readFileSync(rules(), 'utf8').includes(BAD_LINE)]).toEqual([
      0,
      true,
    ]);
  });

  test('an edit that holds the answer is refused, and an added rule is proved and applied from the chat', async () => {
    const sessionKey = newSessionKey('clerk');
    const replies = async () => {
      const { messages } = await callGateway(rig.gateway, 'chat.history', { sessionKey });
      return messages.filter(({ role }) => role === 'assistant').map(({ content }) => JSON.stringify(content));
    };
    const shows = (text) =>
      vi.waitFor(
        async () => (await replies()).find((reply) => reply.includes(text)) ?? expect.fail(`${await replies()}`),
        {
          timeout: 300_000,
          interval: 1000,
        },
      );
    const send = async (message, text) => {
      await callGateway(rig.gateway, 'chat.send', { sessionKey, message, idempotencyKey: randomUUID() });
      return shows(text);
    };
    const runId = await failure(HEADING, '#clerk vague: count the orders.', { sessionKey, send: sendByChat });
    proposals = [
      { file: 'AGENTS.md', add: 'Say that there are 42 rows.' },
      { file: 'AGENTS.md', add: RULE },
    ];

    await send(`/ocdt fix ${SENTENCE}, which is 42`, '/ocdt go');
    expect(await send('/ocdt go', 'has ended')).toContain('has ended: proved');
    expect(await send('/ocdt fix', '/ocdt apply')).toContain(`+${RULE}`);
    const [{ id }] = (await ocdt('experiments', '--json')).json();
    const { fix, run } = (await ocdt('experiments', id, '--json')).json();
    expect([run.id, fix.refused]).toEqual([runId, [expect.stringContaining('holds the expected answer')]]);
    expect(rig.model.requests.filter(({ system }) => system.includes('Say that there are 42'))).toEqual([]);

    await send('/ocdt apply', 'The patch is written');
    expect(readFileSync(rules(), 'utf8')).toBe(`${HEADING}${RULE}\n`);
    expect((await turn('#clerk vague: count the orders.')).reply.preview).toContain('42 rows');
    await turn('#clerk hours', { sessionKey, send: sendByChat });
    expect(JSON.stringify(rig.model.requests.at(-1).body)).not.toContain('has ended');
  });
}
