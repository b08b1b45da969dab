import { messageOf } from '../../model/errors.ts';
import type { Expectation, ExpectationResult } from '../../model/expectation.ts';
import { canonicalJson, isRecord, toJson } from '../../model/json.ts';
import { isToolStep, stepsOf } from '../../model/steps.ts';
import { argsOf, type Call, type Recording, shorten } from '../recording.ts';
import { matchesInTime } from './pattern.ts';

/** What some conditions need beyond the recording. Each rejects, with the reason, where it cannot tell. */
export interface Inspector {
  fileExists(path: string): Promise<boolean>;
  /** Undefined where there is no such file. */
  fileText(path: string): Promise<string | undefined>;
  exitCode(command: string): Promise<number>;
  judge(rubric: string, model: string | undefined): Promise<{ pass: boolean; reason: string }>;
}

interface Observed {
  holds: boolean;
  reason: string;
}

const REPLY_SHOWN = 200;
const TOOLS_SHOWN = 12;

/** Objects may have further keys, at any depth. */
function includes(actual: unknown, wanted: unknown): boolean {
  if (!isRecord(wanted) || !isRecord(actual)) return canonicalJson(actual) === canonicalJson(wanted);
  return Object.entries(wanted).every(([key, value]) => Object.hasOwn(actual, key) && includes(actual[key], value));
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const folded = (text: string, { ignoreCase }: Expectation): string =>
  (ignoreCase ? text.toLowerCase() : text).normalize();

function holdsOfReply(expectation: Expectation, reply: string): boolean | undefined {
  const { replyContains, replyEquals, replyMatches, replyIsJson, ignoreCase } = expectation;
  if (replyContains !== undefined) return folded(reply, expectation).includes(folded(replyContains, expectation));
  if (replyEquals !== undefined) return folded(reply.trim(), expectation) === folded(replyEquals.trim(), expectation);
  if (replyMatches !== undefined) return matchesInTime(new RegExp(replyMatches, ignoreCase ? 'i' : ''), reply);
  return replyIsJson && isJson(reply);
}

/** Undefined for a condition that is not about tool calls. */
export function observeCalls({ toolUsed, toolOrder }: Expectation, calls: readonly Call[]): Observed | undefined {
  if (!toolUsed && !toolOrder) return undefined;
  const names = calls.map(({ name }) => name);
  const holds = toolOrder
    ? names.reduce((next, name) => next + Number(name === toolOrder[next]), 0) === toolOrder.length
    : calls.some((call) => call.name === toolUsed?.name && (!toolUsed.args || includes(argsOf(call), toolUsed.args)));
  const list = names.slice(0, TOOLS_SHOWN).join(', ') + (names.length > TOOLS_SHOWN ? ', …' : '');
  return { holds, reason: names.length > 0 ? `It called ${list}.` : 'It called no tool.' };
}

function observeTotals({ maxSteps, maxTokens, maxCost }: Expectation, { run }: Recording): Observed | undefined {
  const { modelCalls = 0, usage } = run.totals ?? {};
  if (maxSteps !== undefined) return { holds: modelCalls <= maxSteps, reason: `It took ${modelCalls} steps.` };
  if (maxTokens !== undefined) {
    if (!usage?.total) throw new Error('The provider reported no tokens for this run.');
    return { holds: usage.total <= maxTokens, reason: `It took ${usage.total} tokens.` };
  }
  if (maxCost === undefined) return undefined;
  if (usage?.cost === undefined) throw new Error("The host knows no price for this run's model.");
  return { holds: usage.cost <= maxCost, reason: `It cost $${usage.cost.toFixed(4)}.` };
}

async function inspect(expectation: Expectation, inspector: Inspector): Promise<Observed> {
  const { fileExists, fileContains, command, rubric = '', judge } = expectation;
  if (fileExists !== undefined) {
    const holds = await inspector.fileExists(fileExists);
    return { holds, reason: `${fileExists} ${holds ? 'exists' : 'does not exist'}.` };
  }
  if (fileContains) {
    const text = await inspector.fileText(fileContains.path);
    if (text === undefined) return { holds: false, reason: `There is no file ${fileContains.path}.` };
    const holds = folded(text, expectation).includes(folded(fileContains.text, expectation));
    return { holds, reason: `${fileContains.path} ${holds ? 'has' : 'lacks'} the text.` };
  }
  if (command !== undefined) {
    const exitCode = await inspector.exitCode(command);
    return { holds: exitCode === 0, reason: `The command exited with ${exitCode}.` };
  }
  const { pass, reason } = await inspector.judge(rubric, judge);
  return { holds: pass, reason };
}

async function observe(expectation: Expectation, recording: Recording, inspector: Inspector): Promise<Observed> {
  const { run, reply, checkpoints } = recording;
  if (expectation.status) return { holds: run.status === expectation.status, reason: `Its status is ${run.status}.` };
  const holds = holdsOfReply(expectation, reply);
  if (holds !== undefined) {
    return { holds, reason: reply ? `It replied ${toJson(shorten(reply, REPLY_SHOWN))}.` : 'It gave no reply.' };
  }
  return (
    observeTotals(expectation, recording) ??
    observeCalls(expectation, stepsOf(checkpoints).filter(isToolStep)) ??
    inspect(expectation, inspector)
  );
}

export const resultOf = ({ not = false }: Expectation, { holds, reason }: Observed): ExpectationResult => ({
  met: holds !== not,
  reason,
});

/** Never rejects: what cannot be decided has no `met`, and says why. */
export function evaluate(
  expectation: Expectation,
  recording: Recording,
  inspector: Inspector,
): Promise<ExpectationResult> {
  return observe(expectation, recording, inspector).then(
    (observed) => resultOf(expectation, observed),
    (error: unknown) => ({ reason: messageOf(error) }),
  );
}

const costOf = ({ command, rubric }: Expectation): number => (rubric !== undefined ? 2 : Number(command !== undefined));

/** For a verdict on the whole run. No command is run and no judge is paid once another expectation has failed. */
export async function evaluateUntilFailure(
  expectations: readonly Expectation[],
  recording: Recording,
  inspector: Inspector,
): Promise<ExpectationResult[]> {
  const results: ExpectationResult[] = expectations.map(() => ({ reason: 'Not checked: another one had failed.' }));
  for (const [at, expectation] of [...expectations.entries()].sort(([, a], [, b]) => costOf(a) - costOf(b))) {
    if (costOf(expectation) > 0 && results.some(({ met }) => met === false)) break;
    results[at] = await evaluate(expectation, recording, inspector);
  }
  return results;
}
