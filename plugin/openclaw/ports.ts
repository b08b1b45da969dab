import type { HostPorts, ModelPort, ToolPort } from '../../src/host/contract.ts';
import { currentConfig, type Runtime } from './host.ts';

type Ports = { model: ModelPort; tools: ToolPort };

async function load(runtime: Runtime): Promise<Ports> {
  const [{ HostModels }, { AgentToday }, { createModelPort }, { createToolPort }, { withClaudeCodeTools }] =
    await Promise.all([
      import('./model/host-models.ts'),
      import('./model/agent-today.ts'),
      import('./model/model-port.ts'),
      import('./tools/tool-port.ts'),
      import('./tools/claude-code/tool-port.ts'),
    ]);
  const models = new HostModels(runtime);
  const today = new AgentToday(runtime, models);
  const tools = withClaudeCodeTools(createToolPort(runtime, models), runtime, today);
  return { model: createModelPort(runtime, models, today), tools };
}

/** Loaded by the first fork that needs them, since they bring in parts of OpenClaw that recording does without. */
export function createPorts(runtime: Runtime): HostPorts {
  let loading: Promise<Ports> | undefined;
  const ports = (): Promise<Ports> => {
    loading ??= load(runtime);
    return loading;
  };
  return {
    model: {
      agents: async () => (await import('./agent-runtimes.ts')).agentsIn(currentConfig(runtime)),
      resolve: async (subject, ref) => (await ports()).model.resolve(subject, ref),
      isUnlisted: async ({ provider = '', model }) => {
        const listed = currentConfig(runtime).models?.providers?.[provider]?.models ?? [];
        return listed.length > 0 && !listed.some(({ id }) => id === model);
      },
      modelsOf: async (subject) => (await (await ports()).model.modelsOf?.(subject)) ?? [],
      toolsSent: async (request, tools) => (await (await ports()).model.toolsSent?.(request, tools)) ?? tools,
      cheapModel: async (subject) => (await ports()).model.cheapModel?.(subject),
      allowanceOf: async (subject, model) => (await ports()).model.allowanceOf?.(subject, model),
      prices: async (subject, model) => (await ports()).model.prices?.(subject, model),
      complete: async (request) => (await ports()).model.complete(request),
      describeAgent: async (request) => (await ports()).model.describeAgent(request),
      withFiles: async (subject, prompt, files) =>
        (await (await ports()).model.withFiles?.(subject, prompt, files)) ?? prompt,
    },
    tools: {
      check: async (subject) => (await ports()).tools.check(subject),
      refusals: async (request) => (await ports()).tools.refusals(request),
      isolation: async (subject) => (await ports()).tools.isolation(subject),
      workspaceOf: async (agentId) => (await ports()).tools.workspaceOf?.(agentId),
      release: async (forkRunId) => (await loading)?.tools.release(forkRunId),
      close: async () => (await loading)?.tools.close?.(),
      execute: async (request) => (await ports()).tools.execute(request),
    },
  };
}
