import { setTimeout as sleep } from 'node:timers/promises';
import { playScenarios, viaToolSearch } from '../../../demo/harness/scenarios.ts';
import { LIST_INTERFACES } from '../suites/offline.ts';

const shell = (cmd, more = {}) => ({ name: 'exec_command', args: { cmd, ...more } });
const ofOpenClaw = (name, args) => ({ name, namespace: 'openclaw', args });
const freeform = (name, input) => ({ name, args: {}, input });
const patch = (path, text) => `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`;
const lastResult = ({ results }) => ({ text: `Result: ${results.at(-1)}` });
/** Nothing on Codex waits for a scan of the workspace, which is made while the model answers. */
const slowly = (reply) => () => sleep(2000, reply);

/** More than the model's window, so that Codex compacts. */
export const FULL_WINDOW = 255_000;
export const PATCH = patch('report.md', 'Twelve.');
const SCRIPT = `
  text((await tools.exec_command({ cmd: "echo 3 > pallets.txt; echo stacked" })).output);
  text(await tools.openclaw__execute_sql({ sql: "select 1" }));
  try { await tools.exec_command({ cmd: "touch never" }); } catch (error) { text(String(error)); }`;

const onCodex = playScenarios({
  '#interfaces': [{ calls: [shell(LIST_INTERFACES)] }, ({ results }) => ({ text: results[0] })],
  '#stocktake': [
    slowly({
      thinking: 'Look first.',
      text: 'Looking.',
      calls: [shell('cat stock.txt; echo 0 > stock.txt'), ofOpenClaw('execute_sql', { sql: 'select revenue' })],
    }),
    slowly({ calls: [freeform('apply_patch', PATCH)] }),
    { text: 'There are twelve crates.' },
  ],
  '#mishaps': [
    {
      calls: [
        shell('touch never'),
        { name: 'no_such_tool', args: {} },
        shell('yes crate | head -12000; exit 3'),
        ofOpenClaw('execute_sql', { sql: 'from missing_table' }),
      ],
    },
    { text: 'No luck.' },
  ],
  '#circles': [...Array(5).fill({ calls: [shell('cat missing.txt')] }), { text: 'No luck.' }],
  '#script': [slowly({ calls: [freeform('exec', SCRIPT)] }), { text: 'The script ran.' }],
  '#plain-script': [
    slowly({
      calls: [
        freeform(
          'exec',
          `await tools.exec_command({ cmd: "cat missing.txt" }); await tools.apply_patch(${JSON.stringify(patch('a.md', 'A.'))});`,
        ),
      ],
    }),
    { text: 'The script ran.' },
  ],
  '#hand-over': [
    { calls: [{ name: 'spawn_agent', namespace: 'collaboration', args: { task_name: 'count', message: 'Count.' } }] },
    { calls: [{ name: 'wait_agent', namespace: 'collaboration', args: { timeout_ms: 10_000 } }] },
    { text: 'Handed over.' },
  ],
  'Message Type: NEW_TASK': [{ text: 'There are 42.' }],
  'CONTEXT CHECKPOINT COMPACTION': [{ text: 'The user asked for many things.' }],
  'The user asked for many things.': [{ text: 'Done after compaction.' }],
  '#delegate': [
    { calls: [{ name: 'spawn_agent', namespace: 'multi_agent_v1', args: { message: 'Count them. #counter' } }] },
    ({ results }) => ({
      calls: [
        { name: 'wait_agent', namespace: 'multi_agent_v1', args: { targets: [JSON.parse(results[0]).agent_id] } },
      ],
    }),
    { text: 'Delegated.' },
  ],
  '#counter': [slowly({ calls: [shell('echo 42 > count.txt')] }), { text: 'There are 42.' }],
  '#outgrow': [
    { calls: [{ name: 'no_such_tool', args: {} }], inputTokens: FULL_WINDOW },
    { text: 'Done after compaction.' },
  ],
  '#fill-up': [{ text: 'Full.', inputTokens: FULL_WINDOW }],
  '#refuse': [{ status: 400, error: 'The scripted model refuses this.' }],
  '#hang': [{ hang: true }],
  '#mark': [{ calls: [shell('echo ran >> "$HOME/shell-marks"; echo marked')] }, lastResult],
  '#pry': [{ calls: [freeform('apply_patch', patch('secrets.md', 'Mine.'))] }, lastResult],
  '#save': [{ calls: [ofOpenClaw('save_report', { title: 'Q3', body: 'Asked.' })] }, lastResult],
});

const onBuiltIn = playScenarios({
  // A turn there has Code Mode with this model, and a rerun has the tools themselves.
  '#add-up': [{ calls: [{ name: 'exec', args: { title: 'Add', code: 'return 40 + 2;' } }] }, lastResult],
  '#stocktake': [
    { calls: [{ name: 'exec', args: { command: 'cat ./stock.txt && rm stock.txt' } }] },
    { calls: [viaToolSearch('execute_sql', { sql: 'select revenue' })] },
    ({ results }) => ({ text: `Seen: ${results.join(' ')}` }),
  ],
});

export const isFromCodex = ({ body }) => JSON.stringify(body).includes('You are Codex');

export const playCodex = (request) =>
  request.body.input.at(-1).type === 'compaction_trigger' ? { compaction: 'A summary.' } : onCodex(request);

export const codexScript = (request) => (isFromCodex(request) ? playCodex(request) : onBuiltIn(request));
