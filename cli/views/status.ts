import type { RunStatus } from '../generated/graphql.ts';
import { cyan, green, red, type Text, yellow } from '../output/text.ts';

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
