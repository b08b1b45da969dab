import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { describeOpenClawCall } from '../../src/host/openclaw-calls.ts';
import { targetOf } from '../../src/model/call-target.ts';
import { UserError } from '../../src/model/errors.ts';
import { requestedCalls, resultMessage } from '../../src/model/message.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

export const TODAYS_PROMPT = "Today's prompt.";

export const filesIn = (dir) =>
  Object.fromEntries(
    readdirSync(dir)
      .sort()
      .map((name) => [name, readFileSync(join(dir, name), 'utf8')]),
  );

/**
 * Small tools that really act on a folder. No program is started: `./bump NAME` appends to a file, and any other command
 * reports every file. A tool of another name only answers.
 */
export function act(dir, { tool, args }, workspaceDir = dir) {
  if (dir === undefined || !['read', 'write', 'edit', 'exec'].includes(tool)) return { result: `real ${tool}` };
  const pathOf = (path) => join(dir, relative(workspaceDir, resolve(workspaceDir, path)));
  const textOf = (path) => (existsSync(pathOf(path)) ? readFileSync(pathOf(path), 'utf8') : undefined);
  const put = (path, text) => {
    writeFileSync(pathOf(path), text);
    return { result: 'done' };
  };
  if (tool === 'exec') {
    const bumped = /^\.\/bump (.+)/.exec(args.command)?.[1];
    if (bumped) return put(bumped, `${textOf(bumped) ?? ''}+`);
    if (args.command === 'npm test -- --update') return put('expected', 'updated');
    return { result: JSON.stringify(filesIn(dir)) };
  }
  if (relative(dir, pathOf(args.path)).startsWith('..')) return { result: 'outside the workspace', isError: true };
  if (tool === 'write') return put(args.path, args.content);
  const text = textOf(args.path);
  if (text === undefined) return { result: 'no such file', isError: true };
  if (tool === 'read') return { result: text };
  const [{ oldText, newText }] = args.edits;
  if (text.split(oldText).length !== 2) return { result: 'no single match', isError: true };
  return put(args.path, text.replace(oldText, newText));
}

function refusalOf(describeCall, { toolNames }, call, isolated) {
  const { toolName, args } = targetOf(call);
  if (toolNames.length > 0 && !toolNames.includes(toolName)) return `The source had no tool "${toolName}".`;
  const { kind } = describeCall(toolName, args, undefined);
  return isolated && kind !== 'file' && kind !== 'shell' ? `"${toolName}" cannot act on a private copy.` : undefined;
}

/**
 * A host with no gateway, which passes the same conformance suite as OpenClaw. A test can replace `answer`, which is the
 * model and gives a scripted step or a whole message, and `act`, which is the tools.
 */
export function memoryHost({
  answer = (_request) => ({ text: 'Live answer.' }),
  describeCall = describeOpenClawCall,
} = {}) {
  const host = {
    answer,
    act,
    /** What the model was asked. */
    requests: [],
    /** The calls that the tool port really ran. */
    executed: [],
    /** By agent. */
    workspaces: {},
    describeCall,

    model: {
      async resolve(subject, ref) {
        if (ref === undefined) return subject.model;
        if (ref.startsWith('no/')) {
          throw new UserError('UNKNOWN_MODEL', 'modelOverride.ref: unknown model', 'modelOverride.ref');
        }
        const [provider, model] = ref.split('/');
        return model === undefined ? { model: ref } : { provider, model };
      },
      async complete(request) {
        const idPrefix = `live${host.requests.push(request)}c`;
        const step = await host.answer(request);
        return step.role ? step : assistantMessage(step, idPrefix);
      },
      describeAgent: async () => ({ systemPrompt: TODAYS_PROMPT, tools: [{ name: 'local_tool' }] }),
    },

    tools: {
      async check() {},
      refusals: async ({ subject, calls, isolated }) =>
        calls.map((call) => refusalOf(describeCall, subject, call, isolated)),
      isolation: async () => ({}),
      workspaceOf: async (agentId) => host.workspaces[agentId],
      async release() {},
      execute: async ({ calls, copy, subject }) =>
        calls.map((call) => {
          const isolated = copy !== undefined;
          const refusal = refusalOf(describeCall, subject, call, isolated);
          if (refusal) return { result: resultMessage(call, refusal, true), refused: true };
          const { toolName, args } = targetOf(call);
          const { workspaceDir } = subject.facts;
          host.executed.push({ toolName, args, isolated, subject });
          const { result, isError } = host.act(copy?.dir ?? workspaceDir, { tool: toolName, args }, workspaceDir);
          return { result: resultMessage(call, result, isError) };
        }),
    },

    /** A real turn of this host's agent, recorded through the service's hooks. Anything else becomes the run's facts. */
    async turn({ hooks, store }, { runId, prompt, systemPrompt = TODAYS_PROMPT, tools = [], history = [], ...facts }) {
      const model = { provider: 'local', model: 'scripted' };
      const messages = [...history, userMessage(prompt)];
      hooks.beforeAgentRun({ runId, agentId: 'main', sessionKey: `agent:main:${runId}`, ...facts });
      hooks.llmInput({ runId, ...model, systemPrompt, tools, messages, prompt: userMessage(prompt) });
      for (;;) {
        // The scan of the workspace has to be over before a tool changes it.
        await store.current();
        const output = await host.model.complete({ model, systemPrompt, tools, messages: [...messages] });
        hooks.llmOutput({ runId, output });
        messages.push(output);
        const calls = requestedCalls(output);
        if (calls.length === 0) break;
        for (const call of calls) hooks.beforeToolCall({ runId, toolCallId: call.id, ...targetOf(call) });
        for (const call of calls) {
          const { toolName, args } = targetOf(call);
          const { result, isError } = host.act(facts.workspaceDir, { tool: toolName, args });
          messages.push(resultMessage(call, result, isError));
          hooks.afterToolCall({ runId, toolCallId: call.id, result: messages.at(-1), isError });
        }
        hooks.llmInput({ runId });
      }
      hooks.agentEnd({ runId, error: messages.at(-1).errorMessage });
      return store.getRun(runId);
    },
  };
  return host;
}

/** For `host.model.prices`: a dollar for a million tokens of any kind. */
export const flatPrices = async () => ({ input: 1, output: 1, cacheRead: 1, cacheWrite: 1 });
