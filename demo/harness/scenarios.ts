import type { ModelRequest, Reply, Script, ScriptedCall } from './model-protocol.ts';

/** What a step may look at: the request, and the tool results since the prompt. */
export interface Turn {
  request: ModelRequest;
  results: string[];
}

export type Step = Reply | ((turn: Turn) => Reply | Promise<Reply>);

/** The error by which OpenClaw recognises a full context window, and compacts. */
export const CONTEXT_OVERFLOW: Reply = {
  status: 400,
  error: "context_length_exceeded: This model's maximum context length was exceeded. prompt is too long",
};

/** A call to a tool that Tool Search keeps behind `tool_call`. */
export function viaToolSearch(name: string, args: Record<string, unknown>): ScriptedCall {
  return { name: 'tool_call', args: { id: name, args } };
}

/**
 * A script that keeps no state, so that a fork gets the answers that its source got. The latest user message that
 * contains a scenario's name picks it, and the number of answers since then picks the step. The last step repeats.
 */
export function playScenarios(scenarios: Record<string, Step[]>, otherwise: Step = { text: 'Done.' }): Script {
  const named = (text: string) => Object.keys(scenarios).find((name) => text.includes(name));
  return (request) => {
    const promptAt = request.messages.findLastIndex(({ role, text }) => role === 'user' && named(text));
    const steps = scenarios[named(request.messages[promptAt]?.text ?? '') ?? ''] ?? [];
    const since = request.messages.slice(promptAt + 1);
    const step = steps[since.filter(({ role }) => role === 'assistant').length] ?? steps.at(-1) ?? otherwise;
    const results = since.filter(({ role }) => role === 'tool').map(({ text }) => text);
    return typeof step === 'function' ? step({ request, results }) : step;
  };
}
