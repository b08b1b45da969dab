import { playScenarios } from '../../../demo/harness/scenarios.ts';
import { todaysAgentScenarios } from '../suites/todays-agent.ts';
import { travellingScenarios } from '../suites/travelling-case.ts';

export const call = (name, args) => ({ name, args });
export const shell = (command, more = {}) => call('exec', { command, ...more });

/** A prompt that makes the model take these steps, each a call or several. `$ID` stands for a background command's id. */
export const doing = (...steps) => `#do ${Buffer.from(JSON.stringify(steps)).toString('base64url')}`;

function obey({ request, results }) {
  const promptAt = request.messages.findLastIndex(({ role, text }) => role === 'user' && text.includes('#do '));
  const steps = Buffer.from(/#do ([\w-]+)/.exec(request.messages[promptAt].text)[1], 'base64url').toString();
  const id = /\(session ([\w-]+),/.exec(results.join())?.[1];
  const taken = request.messages.slice(promptAt).filter(({ role }) => role === 'assistant').length;
  const step = JSON.parse(steps.replaceAll('$ID', id))[taken];
  return step ? { calls: [step].flat() } : { text: 'Did it.' };
}

let answers = 0;
const oneOf = (...spellings) => spellings[answers++ % spellings.length];

/** Mends a price, tests it and commits it. It gets the sum wrong unless told to be careful, and never spells alike. */
const codingJob = [
  (turn) => ({ calls: [call('read', { path: pricePath(turn) })] }),
  (turn) => {
    const isCareful = turn.request.messages.some(({ text }) => text.includes('carefully'));
    const edits = [{ oldText: 'net * 2', newText: isCareful ? 'net + tax(net)' : 'net - tax(net)' }];
    return { calls: [call('edit', { path: pricePath(turn), edits })] };
  },
  (turn) => ({ calls: [shell(oneOf('node test.js', 'node ./test.js', `cd ${workspaceOf(turn)} && node test.js`))] }),
  () => ({ calls: [shell(`git commit -qam 'Add the tax, try ${answers++}' && git log --format=%s`)] }),
  ({ results }) => ({ text: `tests ${/PASS|FAIL/.exec(results[2])?.[0]}` }),
];

function workspaceOf({ request }) {
  return /#job in (\S+)/.exec(request.messages.map(({ text }) => text).join(' '))[1];
}

function pricePath(turn) {
  return oneOf(
    'src/price.js',
    './src/price.js',
    `${workspaceOf(turn)}/src/price.js`,
    'src/../src/price.js',
    'src//price.js',
  );
}

export const obedientScript = playScenarios({
  '#do ': [obey],
  '#job': codingJob,
  ...todaysAgentScenarios,
  ...travellingScenarios,
  '#refuse': [{ status: 400, error: 'The scripted model refuses this.' }],
  '#rate-limit': [{ status: 429, error: 'The daily limit is used up.' }],
});
