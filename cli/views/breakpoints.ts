import { formatSelector } from '../../src/client/selector-text.ts';
import { shortId } from '../../src/client/short-id.ts';
import type { BreakpointDetailsFragment, PauseDetailsFragment, PausedContextsQuery } from '../generated/graphql.ts';
import { localTime } from '../output/format.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, bold, cyan, dim, joined, yellow } from '../output/text.ts';
import { excerpt } from './run.ts';

const ARGS_SHOWN = 4000;

export function describeBreakpoint(breakpoint: BreakpointDetailsFragment): string {
  const { tool, args, modelCalls, agentId, sessionKey, scope, once, expiresAt } = breakpoint;
  const calls = [tool && formatSelector({ tool, args }), modelCalls && "a fork's model calls"];
  return [
    `before ${calls.filter(Boolean).join(' and ')}`,
    agentId && `of the agent ${agentId}`,
    sessionKey && `in the session ${sessionKey}`,
    scope !== 'ALL' && (scope === 'LIVE' ? 'in live runs' : 'in forks'),
    once && 'once',
    `until ${localTime(expiresAt)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function printPause(
  out: Terminal,
  { id, run, toolName, args, expiresAt, breakpoint }: PauseDetailsFragment,
): void {
  out.row(joined([yellow('‖ paused'), bold(shortId(run?.id ?? '')), dim(id), run?.promptPreview], '  '));
  const json = JSON.stringify(args, undefined, 2);
  out.block(
    toolName === null ? blue('→ model') : [cyan('→ ', toolName), ' ', excerpt(json.slice(0, ARGS_SHOWN), json.length)],
    '  ',
  );
  const fate = toolName !== null && breakpoint.onTimeout === 'BLOCK' ? 'is blocked' : 'goes on';
  out.block(dim(`Unless it is resumed, it ${fate} at ${localTime(expiresAt).slice(11)}.`), '  ');
}

export function printPausedContext(out: Terminal, { messages }: PausedContextsQuery['pauses']['nodes'][number]): void {
  out.line(dim(`The last ${messages.nodes.length} of ${messages.totalCount} messages:`));
  for (const { index, role, toolName, text } of messages.nodes) {
    out.row(dim(String(index).padStart(3)), '  ', joined([blue(role), cyan(toolName)], ' '));
    if (text) out.block(text, '     ');
  }
}
