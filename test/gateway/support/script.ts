import { CONTEXT_OVERFLOW, playScenarios, viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { experimentScenarios } from '../suites/experiments.ts';
import { isReview, reviewer, reviewScenarios } from '../suites/review.ts';
import { requestScenarios } from '../suites/same-request.ts';
import { spendScenarios } from '../suites/spend.ts';
import { WORKSPACE_SCENARIOS } from '../suites/workspace.ts';

const sql = (query) => viaToolSearch('execute_sql', { sql: query });
const code = (source) => ({ name: 'exec', args: { title: 'Script', code: source } });
const revenueIn = (results) => /revenue\D+(\d+)/.exec(results.join())?.[1];
const lastResult = ({ results }) => ({ text: `Result: ${results.at(-1)}` });

export const REPORT = { title: 'Q3', body: 'Revenue was 0.' };
export const SUMMARY = 'The user asked for many long things.';
/** Leaves a line in `shell-marks` that says where it ran. */
const MARK_COMMAND = 'echo "place=$PLACE" >> "$HOME/shell-marks"';

const scenarios = playScenarios({
  ...spendScenarios,
  ...WORKSPACE_SCENARIOS,
  ...experimentScenarios,
  ...requestScenarios,
  ...reviewScenarios,
  // Three model calls. The first asks for two tools at once, and the second of them finishes first.
  '#report': [
    { thinking: 'Query first.', text: 'Looking.', calls: [sql('select revenue, sleep(200)'), sql('select count(*)')] },
    ({ results }) => ({
      thinking: 'Now save it.',
      calls: [viaToolSearch('save_report', { title: 'Q3', body: `Revenue was ${revenueIn(results)}.` })],
    }),
    ({ results }) => ({ thinking: 'Sum up.', text: `Revenue was ${revenueIn(results)}.` }),
  ],
  '#script': [
    {
      thinking: 'One script does both.',
      calls: [code(`await execute_sql({ sql: "select 1" }); return await save_report(${JSON.stringify(REPORT)});`)],
    },
    { thinking: 'Sum up.', text: 'The script ran.' },
  ],
  '#suspending': [
    { calls: [code(`await yield_control(); return await save_report(${JSON.stringify(REPORT)});`)] },
    ({ results }) => {
      const { status, runId } = JSON.parse(results.at(-1));
      return status === 'waiting' ? { calls: [{ name: 'wait', args: { runId } }] } : { text: `The script ${status}.` };
    },
  ],
  '#echo': [
    ({ request }) => ({
      calls: [sql(`select sleep(300), '${/#echo (\w+)/.exec(JSON.stringify(request.messages))[1]}'`)],
    }),
    { text: 'Echoed.' },
  ],
  '#shell': [{ calls: [{ name: 'exec', args: { command: MARK_COMMAND } }] }, lastResult],
  '#spawn': [{ calls: [viaToolSearch('sessions_spawn', { task: 'Count the rows. #child' })] }, { text: 'Delegated.' }],
  '#child': [{ text: 'There are 42.' }],
  '#broken-tools': [
    { calls: [sql('select * from missing_table'), { name: 'no_such_tool', args: {} }] },
    { text: 'No luck.' },
  ],
  '#direct-call': [{ calls: [{ name: 'execute_sql', args: { sql: 'select 1' } }] }, { text: 'No luck.' }],
  '#slow-tool': [{ calls: [sql('select sleep(600000)')] }],
  '#steerable': [{ calls: [sql('select sleep(4000)')] }, { text: 'Not steered.' }],
  '#steer-now': [{ text: 'Steered.' }],
  '#refuse': [{ status: 400, error: 'The scripted model refuses this.' }],
  '#hang': [{ hang: true }],
  '#fallback': [
    ({ request }) =>
      request.model === 'backup' ? { text: 'The backup answers.' } : { status: 404, error: 'model not found' },
  ],
  '#long': [{ text: 'Many words. '.repeat(2000) }],
  '#overflow': [
    { calls: [sql('select count(*)')] },
    ({ request }) =>
      JSON.stringify(request.messages).includes(SUMMARY) ? { text: 'Done after compaction.' } : CONTEXT_OVERFLOW,
  ],
});

export function script(request) {
  if (request.model === 'unheard-of') return { status: 404, error: 'The model unheard-of does not exist.' };
  if (isReview(request)) return reviewer(request);
  // Only the summariser of a compaction is given no tools.
  return request.toolNames.length === 0 ? { text: SUMMARY } : scenarios(request);
}
