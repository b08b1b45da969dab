/** A run of a runtime that no fork can stand in for goes live only as a rerun: from its start, on the built-in runtime. */
import { shellWord } from '../../client/wording.ts';
import { modelRefOf } from '../../model/checkpoint.ts';
import { UserError } from '../../model/errors.ts';
import { BUILT_IN_RUNTIME, hasLiveForks, runtimeOf } from '../../model/runtimes.ts';
import type { ForkPoint } from './fork-point.ts';
import type { PreparedFork } from './prepare.ts';

/** An agent's own entry for a model wins over the defaults and the provider's. */
export function commandToMove(agentId: string, modelRef: string): string {
  const path = `agents.entries.${agentId}.models[${JSON.stringify(modelRef)}].agentRuntime.id`;
  return `openclaw config set ${shellWord(path)} ${BUILT_IN_RUNTIME}`;
}

function refusal({ source, model }: ForkPoint): UserError {
  const agentId = source.agentId ?? 'main';
  const message = [
    `This run was on ${runtimeOf(source.runtime).name}, whose model calls a fork cannot repeat faithfully. Nothing was spent.`,
    `To rerun the turn from its start on ${runtimeOf().name}, with the same model, history and files, name its agent: --agent ${shellWord(agentId)}`,
    `To move the agent there, so that its next turns can be forked from any step: ${commandToMove(agentId, model ? modelRefOf(model) : '*')}`,
  ];
  return new UserError('UNSUPPORTED', message.join('\n'), 'agentId');
}

/** A new message after the run's end starts a turn too. */
const startsTurn = ({ at, atModelCall, inherited }: ForkPoint): boolean =>
  at.boundary === 'agent_end' || (atModelCall && inherited.every(({ boundary }) => boundary !== 'before_model_call'));

/** For a fork that may call a model. Throws a UserError if that call could not be made as its source's were. */
export function checkRuntime({ forkPoint, turns, subject, isRerun, mode, config }: PreparedFork): void {
  if (subject.imported) return;
  if (isRerun && startsTurn(forkPoint)) return;
  const { source, checkpoints } = forkPoint;
  const { name } = runtimeOf(source.runtime);
  const liveForks = hasLiveForks(source);
  if (isRerun) {
    const start = checkpoints.find(({ boundary }) => boundary === 'before_model_call')?.index;
    const problem = `a run of ${name} can be rerun only from its start, which is checkpoint ${start}`;
    throw new UserError('NOT_FORKABLE', `sourceCheckpointId: ${problem}`, 'sourceCheckpointId');
  }
  if (!liveForks && mode === 'auto' && config.agentId !== undefined) {
    const problem = `a run of ${name} is rerun with a live model from its start, or replayed whole`;
    throw new UserError('NOT_FORKABLE', `modelOverride.mode: ${problem}`, 'modelOverride.mode');
  }
  if (!liveForks) throw refusal(forkPoint);
  const moved = turns.find((turn) => runtimeOf(turn.source.runtime).id !== runtimeOf(source.runtime).id);
  if (!moved) return;
  const problem = `a later turn was on ${runtimeOf(moved.source.runtime).name}, and this one on ${name}; take fewer turns`;
  throw new UserError('UNSUPPORTED', `laterTurns: ${problem}`, 'laterTurns');
}
