import { z } from 'zod';
import type { LookupChoice } from '../fork/lookup-choices.ts';
import type { PlanReport } from '../fork/prepare/plan-request.ts';
import { isUserError, UserError, validate } from '../model/errors.ts';
import { isRecord } from '../model/json.ts';
import { type DebugRun, idOnGateway } from '../model/run.ts';
import { requireToken } from './caller.ts';
import { requireRun } from './runs.ts';
import type { AppContext } from './services.ts';

/** A fleet's server has no model and no tools. Its refusal says which gateway has, and by what id that knows the run. */
async function withGatewayToAsk({ services }: AppContext, config: unknown, refusal: UserError): Promise<UserError> {
  if (refusal.code !== 'UNSUPPORTED' || !isRecord(config)) return refusal;
  const source = await services.store.getRun(String(config.sourceRunId));
  // A fork that was made on the server is on no gateway, but the run that it came from is.
  const copied = source?.fork && !source.gateway ? await services.store.getRun(source.fork.rootRunId) : source;
  if (!copied?.gateway) return refusal;
  const message = `${refusal.message.replace(/\.$/, '')}. Or ask the gateway "${copied.gateway}", which has the run as "${idOnGateway(copied)}".`;
  return new UserError(refusal.code, message, refusal.field);
}

/** Runs nothing, and needs no token. Only a caller who has it is told the names of files. */
export async function planFork(context: AppContext, config: unknown): Promise<PlanReport> {
  const report = await context.services.forks.plan(config, context.caller);
  return report.refusal ? { ...report, refusal: await withGatewayToAsk(context, config, report.refusal) } : report;
}

export function needsToken({ services }: AppContext, plan: PlanReport['plan'] | undefined): boolean {
  return plan?.hasEffects === true && services.settings.auth !== 'none';
}

/** `config` is a ForkConfig from outside. The fork's plan decides whether it needs the token. */
export async function startFork(context: AppContext, config: unknown): Promise<DebugRun> {
  try {
    return await context.services.forks.start(config, context.caller);
  } catch (error) {
    throw isUserError(error) ? await withGatewayToAsk(context, config, error) : error;
  }
}

/** Gives the fork once it has ended. */
export async function cancelFork(context: AppContext, runId: string): Promise<DebugRun> {
  requireToken(context.caller, 'Cancelling a fork');
  await context.services.forks.cancel(runId);
  return requireRun(context, runId, 'runId');
}

export const lookupChoices = ({ services }: AppContext): Promise<LookupChoice[]> => services.forks.lookupChoices();

const name = z.string().min(1).max(200);
const lookupChoice = z.strictObject({ agentId: name, tools: z.array(name).max(500), allowed: z.boolean().optional() });

/** Gives all that is remembered afterwards. */
export async function chooseLookups(context: AppContext, input: unknown): Promise<LookupChoice[]> {
  requireToken(context.caller, 'Choosing look-ups');
  const { agentId, tools, allowed } = validate(lookupChoice, input, 'input');
  await context.services.forks.chooseLookups(agentId, tools, allowed);
  return lookupChoices(context);
}
