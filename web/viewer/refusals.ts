import type { AmountField } from './numbers.ts';

/** The fields that take a number, by the service's names for them. */
export const AMOUNTS = {
  maxTrials: { label: 'Trials', whole: true },
  maxTokens: { label: 'Tokens', whole: true },
  maxCost: { label: 'Dollars' },
  maxDurationMs: { label: 'Minutes', unit: 60_000 },
  repeat: { label: 'Times', whole: true },
  maxSteps: { label: 'Most model calls', whole: true },
  laterTurns: { label: 'Later turns', whole: true },
  timeoutMs: { label: 'Time limit', unit: 1000 },
} satisfies Record<string, AmountField>;

/** The forms' labels for the other inputs. */
const LABELS: Record<string, string> = {
  agentId: 'Agent',
  args: 'Arguments',
  block: 'The reason',
  checkpointId: 'This step',
  expect: 'What ought to happen',
  files: 'Files',
  intoParent: "Into the parent's run",
  leaveOut: 'Leave out',
  lookups: 'Look-ups',
  messages: 'The edited message',
  model: 'Model',
  name: 'Name',
  onMiss: 'On a miss',
  promptVersion: 'Label',
  scope: 'Stops',
  sessionKey: 'Session',
  systemPrompt: 'The system prompt',
  tool: 'Tool or pattern',
  toolArgs: 'The edited arguments',
  toolPolicies: 'Tools',
  toolResults: 'The edited result',
  userMessage: 'The user message',
};

const FIELDS = new Map<string, AmountField>([
  ...Object.entries(LABELS).map(([name, label]) => [name, { label }] as const),
  ...Object.entries(AMOUNTS),
]);

const POLICY_NAMES: Record<string, string> = {
  reuse_result: 'Reuse',
  mock_result: 'Mock',
  forbid_replay: 'Forbid',
  re_execute: 'Execute',
};

const BOUNDS: Record<string, string> = { '>': 'more than', '>=': 'at least', '<': 'less than', '<=': 'at most' };
const UNIT_NAMES: Record<number, string> = { 1000: 'seconds', 60000: 'minutes' };

/** A refusal starts with the path of the input at fault, such as `budget.maxDurationMs`. */
const PATH = /^([a-z]\w*(?:\.\S+)?): (.*)$/s;

function inUnit(problem: string, unit: number): string {
  const shown = (amount: string): string =>
    (Number(amount) / unit).toLocaleString('en', { maximumSignificantDigits: unit === 1 ? 10 : 4 });
  return problem
    .replace(
      /^Too (?:small|big): expected number to be ([<>]=?)([\d.]+)$/,
      (_, sign: string, bound: string) => `must be ${BOUNDS[sign]} ${shown(bound)}`,
    )
    .replace(/^[\d.]+(?= is )/, shown)
    .replace(/\b(\d+) ms\b/g, (whole, ms: string) => (unit === 1 ? whole : `${shown(ms)} ${UNIT_NAMES[unit]}`));
}

export const inPolicyWords = (text: string): string =>
  text.replace(/\b[a-z]+_[a-z]+\b/g, (word) => POLICY_NAMES[word] ?? word);

export const RERUN_LABEL = 'Rerun on the built-in runtime';

/** Words one of the service's refusals with the names and units that the forms use. */
export function inFormWords(refusal: string): string {
  const message = inPolicyWords(refusal).replace(/name its agent: --agent \S+/, `tick "${RERUN_LABEL}".`);
  const [, path, problem] = PATH.exec(message) ?? [];
  if (path === undefined || problem === undefined) return message;
  const field = path
    .split('.')
    .map((name) => FIELDS.get(name))
    .find(Boolean);
  if (!field) return problem.charAt(0).toUpperCase() + problem.slice(1);
  return `${field.label}: ${inUnit(problem, field.unit ?? 1)}`;
}
