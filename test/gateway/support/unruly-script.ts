import { CONTEXT_OVERFLOW, playScenarios, viaToolSearch } from '../../../demo/harness/scenarios.ts';

const sql = (query) => viaToolSearch('execute_sql', { sql: query });
const said = (request, pattern) => request.messages.findLast(({ text }) => pattern.test(text))?.text.match(pattern)[0];
const secretIn = (request) => said(request, /\b(?:secret|public)-\w+/);
const spawning = (more) => [
  ({ request }) => ({ calls: [viaToolSearch('sessions_spawn', { task: `#child ${secretIn(request)}`, ...more })] }),
  { text: 'Delegated.' },
];

const SUMMARY = 'The user asked for many long things.';
export const LATE_ANSWER = 'There are 42 rows.';
/** OpenClaw reviews a turn that took this many model calls. */
const CALLS_FOR_A_REVIEW = 12;

const scenarios = playScenarios({
  '#mute-after-tool': [{ calls: [sql('select count(*)')] }, { text: '' }],
  '#mute-after-failure': [{ calls: [sql('select * from missing_table')] }, { text: '' }],
  '#mute-for-good': [{ calls: [sql('select count(*)')] }, { text: '' }],
  '#silent-for-good': [{ calls: [sql('select count(*)')] }, { text: 'NO_REPLY' }],
  '#mute-at-first': [({ request }) => ({ text: said(request, /The previous attempt/) ? 'Here it is.' : '' })],
  '#overflow': [
    { calls: [sql('select count(*)')] },
    ({ request }) => (JSON.stringify(request.messages).includes(SUMMARY) ? { text: 'Done.' } : CONTEXT_OVERFLOW),
  ],
  '#long': [{ text: 'Many words. '.repeat(2000) }],
  '#huge': [{ text: 'Many words. '.repeat(6000) }],
  '#slow-tool': [{ calls: [sql('select sleep(600000)')] }],
  '#rewritten': [
    { calls: [sql('select ASKED'), { name: 'exec', args: { command: 'echo ASKED' } }, sql('select 1')] },
    { text: 'Done.' },
  ],
  '#exit': [{ calls: [{ name: 'exec', args: { command: 'echo broken; exit 2' } }] }, { text: 'All is well.' }],
  '#yield': [spawning()[0], { calls: [{ name: 'sessions_yield', args: {} }] }],
  '#spawn-private': spawning({ agentId: 'private' }),
  '#spawn-main': spawning({ agentId: 'main' }),
  '#child': [({ request }) => ({ text: `The child read ${secretIn(request)}.` })],
  '#busy': [
    ...Array.from({ length: CALLS_FOR_A_REVIEW }, (_, n) => ({ calls: [sql(`select ${n}`)] })),
    { text: 'Done.' },
  ],
  '#flush': [{ text: 'NO_REPLY' }],
  '#plain': [{ text: 'Done.' }],
  'Skill review.': [{ text: 'Nothing to learn.' }],
  '[Inter-session message]': [{ text: 'Noted.' }],
  'has now settled': [{ text: 'Noted.' }],
});

export function unrulyScript(request) {
  if (request.toolNames.length > 0) return scenarios(request);
  if (request.system !== '') return { text: SUMMARY };
  if (said(request, /#silent-for-good/)) return { text: 'NO_REPLY' };
  return { text: said(request, /#mute-for-good/) ? '' : LATE_ANSWER };
}
