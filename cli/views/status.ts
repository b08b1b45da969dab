import type { RunStatus } from '../generated/graphql.ts';
import type { Terminal } from '../output/terminal.ts';
import { cyan, dim, green, red, type Text, yellow } from '../output/text.ts';

const STATUSES: Record<RunStatus, Text> = {
  RUNNING: cyan('● running'),
  COMPLETED: green('✓ completed'),
  FAILED: red('✗ failed'),
  ABORTED: yellow('■ aborted'),
  INTERRUPTED: yellow('! interrupted'),
};

export const statusLabel = (status: RunStatus): Text => STATUSES[status];

export const WARNING = yellow('warning: ');
export const WAITING = yellow('waiting: ');

/** Says once that the connection is lost, and once that it is back. */
export function connectionReporter(err: Terminal): (connected: boolean) => void {
  let wasConnected = true;
  return (connected) => {
    if (connected === wasConnected) return;
    wasConnected = connected;
    err.block(connected ? dim('Connected again.') : yellow('The connection was lost. Trying again ...'));
  };
}
