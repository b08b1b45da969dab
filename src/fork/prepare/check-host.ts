import type { HostPorts, ToolPort } from '../../host/contract.ts';
import type { ModelConfig } from '../../model/checkpoint.ts';
import { invalidInput, UserError } from '../../model/errors.ts';
import { matchesPattern } from '../../model/patterns.ts';
import { executableTools, policyOf } from '../policies.ts';
import type { ForkPlan } from './plan.ts';
import type { PreparedFork } from './prepare.ts';
import { checkRuntime } from './runtime-choice.ts';
import { knownTools } from './warnings.ts';

function noGateway(field: string, need: string, remedy: string): UserError {
  const message = `${field}: ${need} needs an OpenClaw gateway, and this service runs without one; ${remedy}`;
  return new UserError('UNSUPPORTED', message, field);
}

/** Throws a UserError if the host could not do what the plan says. Gives the model that would be called. */
export async function checkHost(
  { model, tools }: HostPorts,
  fork: PreparedFork,
  plan: ForkPlan,
): Promise<ModelConfig | undefined> {
  const { config, subject, mixesAuthority } = fork;
  if (plan.callsModel) checkRuntime(fork);
  if (plan.callsModel && !model) throw noGateway('modelOverride', 'a live model call', 'use the captured mode');
  if (config.edits?.systemPrompt?.source === 'current' && !model)
    throw noGateway('edits.systemPrompt', "today's system prompt", 'give the text');
  if (plan.lookups.length > 0 && !tools) throw noGateway('lookups', 'a real look-up', 'allow none');
  if (plan.usesTools && !tools) throw noGateway('toolPolicyMap', 'a real tool call', 'reuse, mock or forbid each tool');
  if (plan.hasEffects && subject.imported && subject.facts.agentId === undefined) {
    const problem = 'name the local agent that lends this imported run its system prompt and tools';
    throw invalidInput('agentId', problem);
  }
  if (plan.usesTools && mixesAuthority) {
    const problem =
      'a later turn had another sender or other permissions, so no tool can run; reuse them, or take fewer turns';
    throw new UserError('UNSUPPORTED', `laterTurns: ${problem}`, 'laterTurns');
  }
  const liveModel = plan.callsModel ? await model?.resolve(subject, config.modelOverride?.ref) : undefined;
  if (plan.usesTools) await tools?.check(subject);
  return liveModel;
}

/** Marks the planned calls that the host would turn down, as it will in the run. */
export async function markRefusals(
  tools: ToolPort,
  { config, subject }: PreparedFork,
  plan: ForkPlan,
  liveModel: ModelConfig | undefined,
): Promise<void> {
  const running = plan.calls.filter((call) => call.executes);
  for (const rows of Map.groupBy(running, ({ isolated, certain }) => `${isolated} ${certain}`).values()) {
    const reasons = await tools.refusals({
      subject,
      liveModel: rows[0]?.certain ? undefined : liveModel,
      calls: rows.map((row) => row.call),
      isolated: rows[0]?.isolated,
    });
    for (const [at, row] of rows.entries()) {
      if (reasons[at] !== undefined)
        Object.assign(row, {
          basis: row.basis === 'looked_up' ? 'missed' : 'forbidden',
          executes: false,
          isolated: false,
          refusal: reasons[at],
        });
    }
  }
  const allowed = new Set(running.filter((row) => row.basis === 'executed').map((row) => row.toolName));
  const refused = new Set(running.filter((row) => !row.executes).map((row) => row.toolName));
  const askable = plan.calls.every((row) => row.certain) && !plan.callsModel ? [] : executableTools(config);
  plan.executableTools = [...new Set([...allowed, ...askable.filter((tool) => !refused.has(tool))])];
}

/** The tools of the run that look read-only, that the host would run, and that the user has not decided about. */
export async function lookupCandidates(
  tools: ToolPort,
  fork: PreparedFork,
  declined: readonly string[],
): Promise<string[]> {
  const { config, subject, describe } = fork;
  const decided = [...(config.lookups ?? []), ...declined];
  const recordedArgs = new Map(
    fork.turns.flatMap(({ toolSteps }) => toolSteps.map(({ name, first }) => [name, first.args])),
  );
  const names = knownTools(fork).filter(
    (name) =>
      describe(name, recordedArgs.get(name) ?? {}).allowedBy === 'pattern' &&
      ['reuse_result', 'isolate'].includes(policyOf(config, name)) &&
      !(describe(name, {}).readsCatalogue && policyOf(config, name) === 'isolate') &&
      !decided.some((pattern) => matchesPattern(pattern, name)),
  );
  if (names.length === 0) return [];
  const reasons = await tools.refusals({ subject, calls: names.map((name) => ({ id: name, name, arguments: {} })) });
  return names.filter((_, at) => reasons[at] === undefined).sort();
}
