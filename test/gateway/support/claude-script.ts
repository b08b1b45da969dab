import { viaMcp } from '../../../demo/harness/claude-code.ts';
import { playScenarios } from '../../../demo/harness/scenarios.ts';
import { claudeForkScenarios } from '../suites/claude-forks.ts';
import { LIST_INTERFACES } from '../suites/offline.ts';

const bash = (command) => ({ name: 'Bash', args: { command } });
const sql = (query) => ({ name: viaMcp('execute_sql'), args: { sql: query } });
const lastResult = ({ results }) => ({ text: `Result: ${results.at(-1)}` });
const inWorkspace = ({ request }, name) =>
  `${/Primary working directory: ([^\\]+)/.exec(JSON.stringify(request.body))[1]}/${name}`;
const delegate = (more) => ({ name: 'Agent', args: { description: 'Count', prompt: 'Count them. #counter', ...more } });

export const CLAUDE_SUMMARY = 'The user asked for many things.';

const scenarios = playScenarios({
  ...claudeForkScenarios,
  '#interfaces': [{ calls: [bash(LIST_INTERFACES)] }, ({ results }) => ({ text: results[0] })],
  '#stocktake': [
    {
      thinking: 'Look first.',
      text: 'Looking.',
      calls: [bash('echo 12 > crates.txt; echo counted'), sql('select revenue')],
    },
    (turn) => ({ calls: [{ name: 'Write', args: { file_path: inWorkspace(turn, 'report.md'), content: 'Twelve.' } }] }),
    { calls: [bash('rm crates.txt')] },
    { text: 'There are twelve crates.' },
  ],
  '#mishaps': [
    {
      calls: [bash('touch never # block'), { name: 'NoSuchTool', args: {} }, bash('exit 3'), sql('from missing_table')],
    },
    { calls: [bash('echo asked # rewrite'), bash('seq 100000')] },
    { text: 'No luck.' },
  ],
  '#circles': [...Array(6).fill({ calls: [bash('cat missing.txt')] }), { text: 'No luck.' }],
  '#delegate-and-wait': [{ calls: [delegate({ run_in_background: false })] }, { text: 'Delegated.' }],
  '#delegate-and-go': [{ calls: [delegate()] }, { text: 'Delegated.' }],
  '#hand-over': [
    { calls: [{ name: viaMcp('sessions_spawn'), args: { task: 'Count them. #counter' } }] },
    { text: 'Handed over.' },
  ],
  '#counter': [{ calls: [bash('echo $RANDOM$RANDOM > count.txt; echo 42')] }, { text: 'There are 42.' }],
  '#outgrow': [
    { calls: [bash('echo growing')] },
    ({ request }) =>
      JSON.stringify(request.messages).includes(CLAUDE_SUMMARY)
        ? { text: 'Done after compaction.' }
        : { status: 400, error: 'prompt is too long: 250000 tokens > 200000 maximum' },
  ],
  '#turn-down': [{ calls: [bash('echo first')] }, { status: 400, error: 'The scripted model refuses this.' }],
  '#stall': [{ calls: [bash('echo first')] }, { hang: true }],
  '#greet': [{ calls: [bash('echo hello | tee greeting.txt')] }, lastResult],
  '#note': [
    (turn) => ({ calls: [{ name: 'Write', args: { file_path: inWorkspace(turn, 'note.md'), content: 'Noted.' } }] }),
    lastResult,
  ],
  '#query': [{ calls: [sql('select revenue')] }, lastResult],
});

/** Claude Code asks for a summary with the conversation's own tools, in words of its own. */
const asksForSummary = ({ messages }) => messages.slice(-3).some(({ text }) => /create a detailed summary/i.test(text));

export const claudeScript = (request) =>
  asksForSummary(request) ? { text: `<summary>${CLAUDE_SUMMARY}</summary>` } : scenarios(request);
