import type { Terminal } from '../output/terminal.ts';
import { dim, yellow } from '../output/text.ts';

/** Says once that the connection is lost, and once that it is back. */
export function connectionReporter(err: Terminal): (connected: boolean) => void {
  let wasConnected = true;
  return (connected) => {
    if (connected === wasConnected) return;
    wasConnected = connected;
    err.block(connected ? dim('Connected again.') : yellow('The connection was lost. Trying again ...'));
  };
}
