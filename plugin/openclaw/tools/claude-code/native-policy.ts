/** Holds a call to one of Claude Code's own tools to what OpenClaw holds it to in a real turn. */
import { runBeforeToolCallHook } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { CLAUDE_SHELL_TOOL } from '../../../../src/model/claude-code.ts';
import { defined, isRecord, type JsonObject } from '../../../../src/model/json.ts';
import type { RequestedCall } from '../../../../src/model/message.ts';
import { live } from '../../live.ts';
import { Executor, type RunLimits } from '../executor.ts';
import { ADMIT_NOTHING } from '../gate.ts';
import { assertAllowed, type Hearing } from '../isolation/command-judge.ts';
import { needsJudging } from '../isolation/exec-policy.ts';

/** The call as it may run. Throws with the words that the model gets, if a plugin, the policy or an approver stops it. */
export async function cleared(
  call: RequestedCall,
  limits: RunLimits,
  hearing: Omit<Hearing, 'command'>,
): Promise<RequestedCall> {
  const args = await afterHooks(call, limits, hearing);
  const { security, ask } = hearing.policy;
  if (security === 'deny' || (ask === 'off' && security !== 'full')) {
    throw new Error(`OpenClaw exec policy denied native tool use (security=${security}, ask=${ask}).`);
  }
  if (call.name === CLAUDE_SHELL_TOOL && needsJudging(hearing.policy)) {
    await assertAllowed({ ...hearing, command: String(args.command) });
  }
  return { ...call, arguments: args };
}

/** Plugins see the call as one to OpenClaw's tool of the same kind, and may rewrite it. */
async function afterHooks(
  call: RequestedCall,
  { config, agentId, workspaceDir, senderId, senderIsOwner, messageChannel, agentAccountId }: RunLimits,
  { cwd, sessionKey, signal }: Omit<Hearing, 'command'>,
): Promise<JsonObject> {
  const args = isRecord(call.arguments) ? call.arguments : {};
  const toolName = call.name === CLAUDE_SHELL_TOOL ? 'exec' : call.name.toLowerCase();
  const edits = call.name === 'Edit' ? [{ oldText: args.old_string, newText: args.new_string }] : undefined;
  const params = { ...args, ...defined({ path: args.file_path, edits }) };
  // The debugger's own hook lets only the calls of an executor through, and records none of them.
  const executor = new Executor({
    calls: [{ ...call, name: toolName, arguments: params }],
    rules: { ...ADMIT_NOTHING, refusal: () => undefined },
  });
  const { runId, sessionId } = executor;
  const requester = defined({
    channel: messageChannel,
    accountId: agentAccountId,
    senderId: senderId ?? undefined,
    senderIsOwner,
  });
  const ctx = { config, agentId, cwd, workspaceDir, sessionKey, sessionId, runId, requester };
  const toolCallId = executor.queue.next()[0]?.id;
  live.executors.set(runId, executor);
  const verdict = await runBeforeToolCallHook({ toolName, params, toolCallId, signal, ctx }).finally(() =>
    live.executors.delete(runId),
  );
  if (verdict.blocked) throw new Error(verdict.reason);
  const changed = isRecord(verdict.params) ? verdict.params : params;
  if (args.file_path === undefined) return changed;
  const [edit] = Array.isArray(changed.edits) ? changed.edits.filter(isRecord) : [];
  return { ...changed, file_path: changed.path, ...(edit && { old_string: edit.oldText, new_string: edit.newText }) };
}
