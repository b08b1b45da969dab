import { playScenarios } from '../../../demo/harness/scenarios.ts';
import { LIST_INTERFACES } from '../suites/offline.ts';

const bash = (command) => ({ name: 'Bash', args: { command } });

export const claudeScript = playScenarios({
  '#interfaces': [{ calls: [bash(LIST_INTERFACES)] }, ({ results }) => ({ text: results[0] })],
});
