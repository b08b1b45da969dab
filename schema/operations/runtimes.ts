import type { AgentStatus } from '../../src/app/health.ts';
import { commandToMove } from '../../src/fork/prepare/runtime-choice.ts';
import { type AgentRuntime, runtimeOf } from '../../src/model/runtimes.ts';
import { builder } from '../builder.ts';
import { RunRef } from '../refs.ts';

const AgentRuntimeRef = builder.objectRef<AgentRuntime>('AgentRuntime').implement({
  description: 'A program that OpenClaw hands turns to, and what the debugger can do there.',
  fields: (t) => ({
    id: t.exposeString('id', { description: "As in OpenClaw's `agentRuntime.id`. The built-in one is `openclaw`." }),
    name: t.exposeString('name', { description: 'As it stands in a sentence.' }),
    fullRecord: t.boolean({
      description: 'Whether each model call and tool call is recorded. Otherwise runs are `coarse`.',
      resolve: ({ record }) => record === 'full',
    }),
    liveForks: t.exposeBoolean('liveForks', {
      description:
        "Whether its runs can be forked with a live model, which experiments need too. Otherwise give the run's own `agentId`, to rerun the turn on the built-in runtime.",
    }),
    maxNativePauseMs: t.exposeInt('maxNativePauseMs', {
      nullable: true,
      description:
        "Set if a breakpoint can hold a call to the runtime's own tools only for so long, and cannot change it.",
    }),
  }),
});

export const AgentSetupRef = builder.objectRef<AgentStatus>('AgentSetup').implement({
  description: "One of the gateway's agents, as its config has it now. A session can choose another model or runtime.",
  fields: (t) => ({
    agentId: t.exposeString('agentId', { description: 'Its id.' }),
    model: t.exposeString('model', { description: 'Its primary model, as `provider/model`.' }),
    excluded: t.exposeBoolean('excluded', { description: 'Whether `excludeAgents` keeps it from being recorded.' }),
    runtime: t.field({
      type: AgentRuntimeRef,
      description: 'The runtime of that model.',
      resolve: ({ runtime }) => runtimeOf(runtime),
    }),
    commandToMove: t.string({
      nullable: true,
      description: 'Where the runtime has no live forks: the shell command that moves the agent to the built-in one.',
      resolve: ({ agentId, model, runtime }) => (runtimeOf(runtime).liveForks ? null : commandToMove(agentId, model)),
    }),
  }),
});

builder.objectField(RunRef, 'agentRuntime', (t) =>
  t.field({
    type: AgentRuntimeRef,
    description: 'What the debugger can do on its `runtime`.',
    resolve: ({ runtime }) => runtimeOf(runtime),
  }),
);
