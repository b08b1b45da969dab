import { answers, asks, call, iso, says, user } from './files.ts';

const envelope = { traceSchema: 'openclaw-trajectory', schemaVersion: 1, sessionId: 's1', sessionKey: 'agent:main:x' };
export const runtime = (type, data = {}, more = {}) => ({ source: 'runtime', type, data, runId: 'r1', ...more });
const TYPES = { user: 'user.message', assistant: 'assistant.message', toolResult: 'tool.result' };
export const written = (message) => ({ source: 'transcript', type: TYPES[message.role], data: { message } });

/** The events, a second apart. */
export const trajectory = (events) =>
  events.map((event, n) => ({
    ...envelope,
    ts: iso(n),
    seq: n + 1,
    sourceSeq: n + 1,
    ...(event.source === 'runtime' ? { provider: 'acme', modelId: 'large/2' } : { entryId: `e${n}` }),
    ...event,
  }));

export const TOOLS = [{ name: 'execute_sql', parameters: {} }];
export const opening = (request = {}, more = {}) => [
  runtime('session.started', { agentId: 'main', trigger: 'cron', messageChannel: 'slack' }, more),
  runtime('context.compiled', { systemPrompt: 'Be exact.', tools: TOOLS, prompt: 'q', messages: [], ...request }, more),
  runtime('prompt.submitted', { systemPrompt: 'Be exact.', prompt: 'q', messages: [], ...request }, more),
];
export const closing = (completed, status = 'success', more = {}) => [
  runtime('model.completed', completed, more),
  runtime('trace.artifacts', { usage: completed.usage, toolMetas: [{ toolName: 'execute_sql' }] }, more),
  runtime('session.ended', { status }, more),
];
export const USAGE = { input: 200, output: 20, cacheRead: 10, total: 230 };
export const DEPTH_MARK = { truncated: true, reason: 'trajectory-depth-limit', limitDepth: 6 };
export const ARGS = { filter: { year: 2026 } };
export const toolEvents = [
  runtime('tool.call', { toolCallId: 'call|1', name: 'execute_sql', args: ARGS }),
  runtime('tool.result', { toolCallId: 'call|1', name: 'execute_sql', success: true, result: answers('call|1', '42') }),
];

export function bundle(own = {}) {
  const request = asks([call('call|1', 'execute_sql', ARGS)], own);
  const snapshot = [user('q'), request, answers('call|1', '42'), says('It is 42.')];
  return trajectory([
    ...opening(),
    ...[written(user('q')), written(request)],
    { source: 'transcript', type: 'tool.call', data: { toolCallId: 'call|1', name: 'execute_sql', arguments: ARGS } },
    ...toolEvents,
    ...[written(answers('call|1', '42')), written(says('It is 42.', own))],
    ...closing({ usage: USAGE, messagesSnapshot: snapshot }),
  ]);
}
