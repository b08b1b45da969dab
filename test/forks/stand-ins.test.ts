import { describe, expect, it } from 'vitest';
import { reshaped } from '../../src/fork/answers/reshape.ts';
import { likenessOf } from '../../src/fork/answers/same-question.ts';
import { LookupCache } from '../../src/fork/lookup-cache.ts';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';
import { resultText } from '../../src/model/message.ts';
import { cli } from '../cli/support.ts';
import { forkBench, REUSE } from '../support/forks.ts';
import { exec, fileBench, folderWith, recordJob, write } from './file-world.ts';

const call = (tool, args, result = undefined, isError = undefined) => ({ tool, args, result, isError });
const stepsOf = (calls) => calls.map((each) => ({ calls: [each] }));

/** Records these calls, one a step, and gives a way to fork with a model that makes others. */
async function recorded(...calls) {
  const script = [];
  const bench = await forkBench({ turn: { steps: [...stepsOf(calls), { text: 'Done.' }] }, script });
  const willAsk = (asked) => script.splice(0, script.length, ...stepsOf(asked));
  const rerun = async (asked, config = {}) => {
    willAsk(asked);
    const fork = await bench.fork(1, config);
    return {
      ...fork,
      bases: fork.results.map(({ basis }) => basis),
      texts: fork.results.map(({ result }) => resultText(result)),
    };
  };
  return { ...bench, willAsk, rerun };
}

describe('the same question in other words', () => {
  it.each([
    ['dentist appointment', 'appointment with the dentist', true],
    ['emails from Ann about the invoice', 'find invoice mail from Ann', true],
    ['weather in Paris tomorrow', 'Paris weather forecast for tomorrow', true],
    ['Q3 revenue report', 'search for reports on Q3 revenue', true],
    [
      'Read the quarterly sales figures for Contoso, compare every region with its budget, and report the largest gaps.',
      'Please read the quarterly sales figures for Contoso, compare each region with its budget and report the largest gaps.',
      true,
    ],
    ['weather in Paris', 'weather in London', false],
    ['weather paris', 'weather paris texas', false],
    ['weather in Paris today', 'weather in Paris tomorrow', false],
    ['flights from Paris to Rome', 'flights from Rome to Paris', false],
    ['Paris Rome flights', 'Rome Paris flights', false],
    ['usd to eur', 'eur to usd', false],
    ['mail from Ann', 'mail to Ann', false],
    ['mail from Adam', 'mail from Adams', false],
    ['invoice 1041', 'invoice 1042', false],
    ['from:ann invoice', 'to:ann invoice', false],
    ['paid invoices', 'invoices not paid', false],
    ['sales in the US', 'sales', false],
    ['vitamin A', 'vitamin', false],
    ['東京 天気', '大阪 天気', false],
    [
      'Read the quarterly sales figures for Contoso, compare every region with its budget, and report the largest gaps.',
      'Read the quarterly sales figures for Fabrikam, compare every region with its budget, and report the largest gaps.',
      false,
    ],
    [
      'Contoso needs its quarterly sales figures read, every region compared with its budget, and the largest gaps reported.',
      'Fabrikam needs its quarterly sales figures read, every region compared with its budget, and the largest gaps reported.',
      false,
    ],
  ])('%j and %j: %s', (a, b, isSame) => {
    expect([likenessOf(a, b, true) !== undefined, likenessOf(b, a, true) !== undefined]).toEqual([isSame, isSame]);
  });

  it('gets the recorded result, unless another argument differs or two recorded calls fit equally', async () => {
    const search = (query, more = {}) => call('mail__search', { query, ...more }, `found for ${query}`);
    const { rerun, executed } = await recorded(
      search('dentist appointment'),
      search('find invoice'),
      search('get invoice'),
    );
    const fork = await rerun([
      search('appointment with the dentist'),
      search('appointment with the dentist', { folder: 'spam' }),
      search('the invoice'),
    ]);
    expect([fork.bases, fork.texts[0], executed]).toEqual([
      ['similar', 'missed', 'missed'],
      'found for dentist appointment',
      [],
    ]);
    expect(fork.results[0].basisNote).toContain('"dentist appointment"');
  });

  it('is how a sub-agent gives its recorded answer, and the turn ends where it yields', async () => {
    const spawn = (task, label) => call('sessions_spawn', { task, label }, '{"status":"accepted"}');
    const { rerun, requests } = await recorded(
      spawn('Summarize the Q3 report', 'a'),
      call('sessions_yield', {}, 'yielded'),
    );
    const fork = await rerun([
      spawn('Please give a summary of the Q3 report', 'b'),
      call('sessions_yield', { message: 'Soon.' }),
    ]);
    expect([fork.bases, fork.run.status, requests.length]).toEqual([['similar', 'dry_run'], 'completed', 2]);
    expect((await rerun([spawn('Summarize the Q4 report', 'a')])).bases).toEqual(['missed']);
  });
});

describe('a dry run', () => {
  it.each([
    ['calendar__create_event', {}, 'dry run'],
    ['book_reservation', {}, 'dry run'],
    ['transfer_to_human_agents', {}, 'dry run'],
    ['mark_read', {}, 'dry run'],
    ['think', {}, 'dry run'],
    ['message', { action: 'send' }, 'dry run'],
    ['cron', { action: 'add' }, 'dry run'],
    ['notes', { action: 'delete' }, 'dry run'],
    ['execute_sql', { query: 'insert into a values (1)' }, 'dry run'],
    ['exec', { command: 'cd app && git push origin main' }, 'dry run'],
    ['exec', { command: 'curl -d hello https://example.com/hooks/1' }, 'dry run'],
    ['exec', { command: 'git commit -am x && git push' }, 'never'],
    ['exec', { command: 'curl -d q https://example.com/graphql' }, 'never'],
    ['execute_sql', { query: 'delete from a returning id' }, 'never'],
    ['run_query', { query: 'with gone as (delete from a returning id) select * from gone' }, 'never'],
    ['query', { sql: 'vacuum' }, 'never'],
    ['graphql_query', { query: 'mutation { close(id: 1) }' }, 'never'],
    ['http_fetch', { method: 'POST' }, 'never'],
    ['get_or_create_user', {}, 'never'],
    ['search_and_book', {}, 'never'],
    ['create_completion', {}, 'never'],
    ['restart_server', {}, 'never'],
    ['sessions_send', {}, 'never'],
    ['memory_search', {}, 'never'],
    ['message', { action: 'read' }, 'never'],
    ['execute_sql', { query: 'select 1' }, 'look-up by pattern'],
    ['get_schedule', {}, 'look-up by pattern'],
    ['address_book_search', {}, 'look-up by pattern'],
    ['web_fetch', {}, 'look-up by pattern'],
    ['weather', {}, 'look-up by name'],
    ['order_status', {}, 'look-up by name'],
    ['transfer_history', {}, 'look-up by name'],
  ])('%s %j: %s', (tool, args, expected) => {
    const { dryRunWrites, allowedBy } = describeOpenClawCall(tool, args, undefined);
    const ways = [dryRunWrites && 'dry run', allowedBy && `look-up by ${allowedBy}`].filter(Boolean);
    expect(ways.join(' and ') || 'never').toBe(expected);
  });

  const lunch = { title: 'Lunch', date: '2026-03-02' };
  const dinner = { title: 'Dinner', date: '2026-03-09' };
  it.each([
    [
      '{"ok":true,"id":"evt_7","title":"Lunch","start":"2026-03-02","ends":"2026-03-02T13:00","status":"confirmed"}',
      '{"ok":true,"id":"evt_7","title":"Dinner","start":"2026-03-09","status":"confirmed"}',
    ],
    ['Created evt_7: Lunch on 2026-03-02.', 'Created evt_7: Dinner on 2026-03-09.'],
    ['Lunch is booked for Monday.', undefined],
    ['Lunch is booked for 2 March.', undefined],
  ])('makes of %s: %s', (text, expected) => {
    expect(reshaped(text, { recordedArgs: lunch, args: dinner })).toBe(expected);
  });

  it("tells nothing of one thing as if it were another's", () => {
    const text = '{"booking_id":"A1","guest":"Ann Lee","nights":[1,2],"status":"cancelled"}';
    expect(reshaped(text, { recordedArgs: { booking_id: 'A1' }, args: { booking_id: 'B2' } })).toBe(
      '{"booking_id":"B2","status":"cancelled"}',
    );
  });

  it('answers in the recorded shape or with "ok", gives each new thing its own id, and says what the fork rests on', async () => {
    const create = (args) => call('create_event', args, 'Created evt_7: Lunch on 2026-03-02.');
    const { rerun, executed, storeDir } = await recorded(create(lunch));
    const asked = [
      create(dinner),
      create({ ...dinner, title: 'Tea' }),
      call('send_mail', { to: 'bo' }),
      call('weather', {}),
    ];
    const { bases, texts, run, diff } = await rerun(asked, { lookups: ['*'] });
    expect([bases, executed]).toEqual([['dry_run', 'dry_run', 'dry_run', 'missed'], []]);
    expect(texts.slice(0, 3)).toEqual([
      'Created evt_7: Dinner on 2026-03-09.',
      expect.stringMatching(/^Created evt_\d{4}: Tea on 2026-03-09\.$/),
      'ok',
    ]);
    const caveat = 'rests on 3 dry-run answers (create_event, send_mail). A dry run shows that the call was made';
    expect(diff.summary).toContain(caveat);
    const { stdout } = await cli(['show', run.runId], { env: { OCDT_STORE_DIR: storeDir } });
    expect(stdout).toContain(caveat);
    expect(stdout).toMatch(/send_mail .* dry run$/m);
  });

  it('gives a call like a refused one that refusal, and warns of it for any other', async () => {
    const book = (date, title) => call('book_room', { date, title }, 'Error: that day is full');
    const { rerun } = await recorded(book('2026-03-02', 'Lunch'));
    const { texts, run } = await rerun([book('2026-03-03', 'Lunch'), book('2026-03-02', 'Team lunch')]);
    expect(texts).toEqual(['ok', 'Error: that day is full']);
    expect(run.fork.standIns).toEqual([
      { basis: 'dry_run', toolName: 'book_room', calls: 2, note: expect.stringContaining('book_room refusing a call') },
    ]);
  });

  it('makes stale the look-ups of the thing that it changed, and no others', async () => {
    const lookUps = [
      call('get_booking', { booking_id: 'A1' }),
      call('get_booking', { booking_id: 'B2' }),
      call('office__list_events', { date: '2026-03-09' }),
      call('office__list_events', { date: '2026-03-10' }),
      call('office__search_mail', { query: 'dinner' }),
    ];
    const { rerun } = await recorded(...lookUps);
    const { bases } = await rerun([
      call('cancel_booking', { booking_id: 'A1' }),
      call('office__create_event', dinner),
      ...lookUps,
    ]);
    expect(bases.slice(2)).toEqual(['stale', 'reused', 'stale', 'reused', 'reused']);
  });

  it('is not made where every tool is to be reused, or a miss is to be an error', async () => {
    const { rerun } = await recorded(call('send_mail', { to: 'ann' }));
    for (const config of [REUSE, { onMiss: 'error' }]) {
      expect((await rerun([call('send_mail', { to: 'bo' })], config)).bases).toEqual(['missed']);
    }
  });

  it('and the recording answer commands that need the network, whatever the private copy holds', async () => {
    const bench = await fileBench();
    const fetched = exec('curl https://example.com/rates');
    await recordJob(bench, 'source', folderWith({ a: '1' }), [[fetched]]);
    const { results } = await bench.forkWith([[write('a', '2')], [fetched], [exec('git push')]], {});
    expect(results.map(({ basis }) => basis)).toEqual(['isolated', 'reused', 'dry_run']);
    expect(bench.executed).toMatchObject([{ toolName: 'write' }]);
  });
});

describe('a look-up', () => {
  const PLAN = 'query($input: ForkRunInput!) { forkPlan(input: $input) { lookups lookupCandidates executesTools } }';
  const notes = (path) => call('read_notes', { path }, `notes of ${path}`);

  it('really runs only if it is allowed, and once however often it is asked for', async () => {
    const { rerun, executed } = await recorded(notes('a'));
    expect((await rerun([notes('b')])).bases).toEqual(['missed']);
    const asked = [
      notes('a'),
      notes('b'),
      notes('b'),
      call('save_report', {}),
      call('execute_sql', { query: 'vacuum' }),
    ];
    const { bases, texts } = await rerun(asked, { lookups: ['*'] });
    expect(bases).toEqual(['reused', 'looked_up', 'looked_up', 'dry_run', 'missed']);
    expect(texts.slice(1, 3)).toEqual(['real read_notes', 'real read_notes']);
    expect(executed).toMatchObject([{ toolName: 'read_notes', args: { path: 'b' }, isolated: false }]);
  });

  it('cannot be a known effect, by its name or by its arguments, and needs the token', async () => {
    const { rerun, start, post, store, executed } = await recorded(notes('a'));
    for (const tool of ['save_report', 'exec', 'message']) {
      expect((await start(1, { lookups: [tool] })).body.error).toMatchObject({ field: 'lookups' });
    }
    const sql = (query) => call('execute_sql', { query });
    const { bases } = await rerun([sql('select 1'), sql('delete from a'), sql('select 2; drop table a')], {
      lookups: ['execute_sql'],
    });
    expect([bases, executed.length]).toEqual([['looked_up', 'dry_run', 'missed'], 1]);
    const [, { checkpointId }, , pending] = await store.getCheckpoints('source');
    const edits = { toolArgs: [{ toolCallId: 's0c0', args: { path: 'b' } }] };
    const config = { sourceRunId: 'source', modelOverride: { mode: 'captured' }, lookups: ['*'] };
    expect((await post('/fork', { ...config, sourceCheckpointId: pending.checkpointId, edits })).status).toBe(401);
    expect((await post('/fork', { ...config, sourceCheckpointId: checkpointId })).status).toBe(201);
  });

  it('of what a dry run changed is stale, and one that the host refuses is a miss', async () => {
    const { rerun } = await recorded(notes('a'));
    const { results } = await rerun([call('save_note', { path: 'b' }), notes('b'), call('get_other', {})], {
      lookups: ['*'],
    });
    expect(results.slice(1)).toMatchObject([
      { basis: 'looked_up', stale: expect.stringContaining('save_note') },
      { basis: 'missed', miss: { difference: expect.stringContaining('no tool "get_other"') } },
    ]);
  });

  it('is offered at a terminal, and "always" is remembered for the agent', async () => {
    const { willAsk, rerun, executed, storeDir, graphql, signed, store } = await recorded(notes('a'));
    const input = { checkpointId: (await store.getCheckpoints('source'))[1].checkpointId };
    const plan = async () => (await graphql(PLAN, { input }, signed)).forkPlan;
    const ocdt = (argv, stdin = '') => cli(argv, { env: { OCDT_STORE_DIR: storeDir }, tty: 200, stdin });
    expect(await plan()).toEqual({ lookups: [], lookupCandidates: ['read_notes'], executesTools: false });

    willAsk([notes('b')]);
    expect([(await ocdt(['fork', 'source'])).stderr.includes('look read-only'), executed.length]).toEqual([true, 0]);
    willAsk([notes('b')]);
    await ocdt(['fork', 'source'], 'always\n');
    expect([await plan(), executed.length]).toEqual([
      { lookups: ['read_notes'], lookupCandidates: [], executesTools: false },
      1,
    ]);
    expect((await rerun([notes('c')])).bases).toEqual(['looked_up']);
    expect((await rerun([notes('c')], { lookups: [] })).bases).toEqual(['missed']);

    expect((await ocdt(['lookups', '--decline', 'read_notes'])).stdout).toMatch(/main +read_notes +declined/);
    expect(await plan()).toMatchObject({ lookups: [], lookupCandidates: [] });
    expect((await ocdt(['lookups', '--allow', 'send_mail'])).stderr).toContain('cannot be allowed');
  });

  it('is made again by a waiting fork if the one that was making it ends', async () => {
    const cache = new LookupCache();
    const first = cache.answer('key', () => Promise.reject(new Error('ended')));
    const second = cache.answer('key', async () => ({ result: 'found' }));
    await expect(first).rejects.toThrow('ended');
    expect([await second, await cache.answer('key', expect.unreachable)]).toEqual([
      { result: 'found' },
      { result: 'found', isShared: true },
    ]);
  });
});
