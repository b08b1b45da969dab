import { withoutMcpPrefix } from './claude-code.ts';
import { isRecord } from './json.ts';
import type { RequestedCall } from './message.ts';
import { TOOL_SEARCH_WRAPPER } from './openclaw-results.ts';
import { isScriptCall } from './openclaw-tools.ts';

/** `tool_search`: the model reached the tool through the `tool_call` wrapper. `code_mode`: the call is a script that calls tools. */
export type CallRoute = 'tool_search' | 'code_mode';

/** The tool that a call reaches. Policies, matching and diffs go by this, not by the wrapper. */
export interface CallTarget {
  toolName: string;
  args: unknown;
  via?: CallRoute;
}

export function targetOf(call: RequestedCall): CallTarget {
  const args = call.arguments;
  if (call.name === TOOL_SEARCH_WRAPPER && isRecord(args) && typeof args.id === 'string') {
    // A catalogue id is the bare name, or ends in it after a colon.
    return { toolName: args.id.slice(args.id.lastIndexOf(':') + 1), args: args.args ?? {}, via: 'tool_search' };
  }
  return { toolName: withoutMcpPrefix(call.name), args, ...(isScriptCall(call.name, args) && { via: 'code_mode' }) };
}

/** The same call, with other arguments for the tool that it reaches. */
export function withTargetArgs(call: RequestedCall, args: unknown): RequestedCall {
  const wrapped = targetOf(call).via === 'tool_search' && isRecord(call.arguments);
  return { ...call, arguments: wrapped ? { ...(call.arguments as object), args } : args };
}
