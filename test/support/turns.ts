import type { CaptureHooks } from '../../src/recording/events.ts';

export interface ScriptedCall {
  tool: string;
  args?: object;
  result?: string;
  isError?: boolean;
  via?: 'tool_search';
}

/** One model call: what it said, and the tools that it asked for in parallel. */
export interface ScriptedStep {
  text?: string;
  calls?: ScriptedCall[];
  /** The calls finish last first. */
  reversed?: boolean;
  error?: string;
  usage?: object;
}

export const REPORT_STEPS: ScriptedStep[] = [
  {
    text: 'Looking it up.',
    calls: [
      { tool: 'execute_sql', args: { query: 'select sum(total) from orders' }, result: '[{"sum":0}]' },
      { tool: 'read_notes', args: { path: '/notes/q3.md' }, result: 'Q3 was busy.' },
    ],
    reversed: true,
  },
  { calls: [{ tool: 'save_report', args: { text: 'Revenue was 0' }, result: 'saved', via: 'tool_search' }] },
  { text: 'Revenue was 0.' },
];

export const userMessage = (text: string) => ({ role: 'user', content: [{ type: 'text', text }] });

export function assistantMessage({ text, calls = [], error, usage }: ScriptedStep, idPrefix = 'c') {
  const blocks = calls.map(({ tool, args = {}, via }, at) => ({
    type: 'toolCall',
    id: `${idPrefix}${at}`,
    ...(via ? { name: 'tool_call', arguments: { id: tool, args } } : { name: tool, arguments: args }),
  }));
  return {
    role: 'assistant',
    content: [...(text ? [{ type: 'text', text }] : []), ...blocks],
    stopReason: error ? 'error' : blocks.length > 0 ? 'toolUse' : 'stop',
    errorMessage: error,
    usage: usage ?? { input: 100, output: 10, cacheRead: 5, cacheWrite: 0, totalTokens: 115 },
  };
}

/** Sends a whole turn through the hooks. Anything else in `turn` becomes the run's facts. */
export function recordTurn(hooks: CaptureHooks, turn) {
  const { runId, steps = REPORT_STEPS, prompt = 'Report the revenue', history = [], end = {}, at, ...rest } = turn;
  const { systemPrompt = 'You are an analyst.', model = 'scripted', ...facts } = rest;
  hooks.beforeAgentRun({ runId, at, agentId: 'main', sessionKey: 'agent:main:test', trigger: 'user', ...facts });
  hooks.beforeModelResolve({ runId, provider: 'local', model });
  hooks.beforePromptBuild({ runId, messages: history, runtimeContext: { channel: 'test' } });
  const tools = ['execute_sql', 'read_notes', 'save_report'].map((name) => ({ name, parameters: { type: 'object' } }));
  const opening = { systemPrompt, tools, messages: [...history, userMessage(prompt)], prompt: userMessage(prompt) };
  for (const [n, step] of steps.entries()) {
    hooks.llmInput({ runId, ...(n === 0 && opening) });
    hooks.llmOutput({ runId, output: assistantMessage(step, `s${n}c`) });
    const calls = (step.calls ?? []).map((call, place) => ({ ...call, toolCallId: `s${n}c${place}` }));
    for (const { toolCallId, tool, args, via } of calls)
      hooks.beforeToolCall({ runId, toolCallId, toolName: tool, args, via });
    for (const { toolCallId, tool, result = 'ok', isError, via } of step.reversed ? calls.toReversed() : calls) {
      hooks.afterToolCall({ runId, toolCallId, toolName: via ? 'tool_call' : tool, result, isError, durationMs: 7 });
    }
  }
  if (end) hooks.agentEnd({ runId, error: steps.at(-1)?.error, ...end });
}
