import type { OpenClawPluginApi } from 'openclaw/plugin-sdk/plugin-entry';
import { PLUGIN_ID } from '../../src/client/product.ts';
import { MAX_PAUSE_MS } from '../../src/model/breakpoint.ts';
import { CODEX } from '../../src/model/codex.ts';
import { type HostEventName, type HostEvents, isEnding } from './capture/host-events.ts';
import { executorOfSession, isExecutorRun, live } from './live.ts';

interface Context {
  runId?: string;
  sessionKey?: string;
}

/** Longer than any pause at a breakpoint, which ends by itself. */
const TOOL_HOOK_LIMIT_MS = MAX_PAUSE_MS + 30_000;
const FORK_IS_OVER = { block: true, blockReason: 'The fork that made this call is over.' };

/** Hands the host's events to the live instance. Only a call of an executor run, or one held at a breakpoint, gets an answer. */
export function registerHooks(api: OpenClawPluginApi): void {
  const observe =
    <Name extends HostEventName>(name: Name) =>
    (event: HostEvents[Name], context: Context): undefined => {
      live.observer?.receive(name, event, context);
    };

  api.on('before_model_resolve', observe('before_model_resolve'));
  api.on('before_prompt_build', (event, context) => {
    live.holds?.runBegins(context);
    live.relay?.noteRegistry(context.runId ?? '');
    observe('before_prompt_build')(event, context);
  });
  api.on('before_agent_run', observe('before_agent_run'));
  api.on('model_call_ended', observe('model_call_ended'));
  api.on('agent_end', observe('agent_end'));
  api.on('llm_output', observe('llm_output'));
  api.on('subagent_spawned', observe('subagent_spawned'));

  api.on('llm_input', (event, context) => {
    live.executors.get(event.runId)?.sawInput(event);
    live.holds?.attemptBegan(event.runId, event);
    live.relay?.started(event.runId);
    observe('llm_input')(event, context);
  });
  api.on('before_message_write', (event, context) => {
    executorOfSession(context.sessionKey)?.sawWritten(event.message);
    observe('before_message_write')(event, context);
  });
  api.on('model_call_started', (event, context) => {
    live.holds?.modelCalled(event.runId);
    observe('model_call_started')(event, context);
  });
  api.on(
    'before_tool_call',
    (event, context) => {
      const runId = event.runId ?? context.runId ?? '';
      if (isExecutorRun(runId)) return live.executors.get(runId)?.gate.decide(event) ?? FORK_IS_OVER;
      observe('before_tool_call')(event, context);
      const held = live.observer?.records(runId) ? live.holds?.hold(runId, event, context) : undefined;
      if (!held) return live.supervisor?.beforeTool(runId);
      return Promise.all([held, live.supervisor?.beforeTool(runId)]).then(([answer]) => {
        const ending = live.holds?.endOfBlocked(runId, event, answer);
        if (ending) observe('after_tool_call')(ending, context);
        return answer;
      });
    },
    { timeoutMs: TOOL_HOOK_LIMIT_MS },
  );
  api.on('after_tool_call', (event, context) => {
    live.executors.get(event.runId ?? context.runId ?? '')?.gate.finished(event);
    observe('after_tool_call')(live.holds?.withPause(event.runId ?? context.runId ?? '', event) ?? event, context);
  });

  api.agent.events.registerAgentEventSubscription({
    id: `${PLUGIN_ID}-lifecycle`,
    streams: ['lifecycle'],
    handle({ data, runId, sessionKey, agentId }) {
      if (isEnding(data)) live.relay?.started(runId);
      live.observer?.receive('lifecycle', data, { runId, sessionKey, agentId });
    },
  });
  followCodex(api);
}

function followCodex(api: OpenClawPluginApi): void {
  // OpenClaw copies each event for a subscriber, which a gateway without Codex is spared.
  const followsTools = api.config.plugins?.entries?.[CODEX] !== undefined;
  api.agent.events.registerAgentEventSubscription({
    id: `${PLUGIN_ID}-codex`,
    streams: ['codex_app_server.lifecycle', 'codex_app_server.hook', ...(followsTools ? ['tool'] : [])],
    handle({ stream, data, runId, agentId }) {
      const { observer, holds, relay } = live;
      if (stream === 'tool') return observer?.toolProgressed(data, { runId, agentId });
      if (stream === 'codex_app_server.hook') return holds?.codex.relayChanged(runId, data);
      relay?.started(runId);
      if (data.phase === 'startup') {
        const needsHooks = observer?.records(runId) && (!followsTools || holds?.mayStop(runId));
        if (!needsHooks) relay?.skip(runId);
      } else if (data.phase === 'turn_starting') {
        holds?.codex.turnStarts(runId);
        observer?.codexTurnStarts(runId, String(data.threadId));
      }
    },
  });
}
