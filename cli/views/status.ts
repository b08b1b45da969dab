import type { Origin, RunStatus } from '../generated/graphql.ts';
import { words } from '../output/format.ts';
import { blue, cyan, dim, green, magenta, red, type Text, yellow } from '../output/text.ts';

const STATUSES: Record<RunStatus, Text> = {
  RUNNING: cyan('● running'),
  COMPLETED: green('✓ completed'),
  FAILED: red('✗ failed'),
  ABORTED: yellow('■ aborted'),
  INTERRUPTED: yellow('! interrupted'),
};

const ORIGIN_STYLES: Record<Origin, (text: Text) => Text> = {
  LIVE: green,
  INHERITED: dim,
  REPLAYED: blue,
  MOCKED: magenta,
  EDITED: magenta,
  FORBIDDEN: red,
};

export const statusLabel = (status: RunStatus): Text => STATUSES[status];

export const originLabel = (origin: Origin): Text => ORIGIN_STYLES[origin](words(origin));

export const WARNING = yellow('warning: ');
