import { Receiver } from '../../client/otlp/receiver.ts';
import { messageOf } from '../../model/errors.ts';
import type { Settings } from '../../settings.ts';
import type { Logger } from '../../util/logger.ts';
import { Follower, type FollowerStatus } from '../follower.ts';
import { TraceDestination, type TracedStore } from './destination.ts';

export interface TraceExport {
  status(): Promise<FollowerStatus & { lost?: string }>;
  close(): Promise<void>;
}

/**
 * Sends each run of an open store that ends from the first such start on. Close it before the store.
 * `serviceUrl` is asked at each run, for the links back. A bad option shows in the status, and stops nothing else.
 */
export async function startOtlp(
  store: TracedStore,
  otlp: NonNullable<Settings['otlp']>,
  serviceUrl: () => string,
  logger: Logger,
): Promise<TraceExport> {
  const { endpoint, headers, content, serviceName, viewerUrl } = otlp;
  try {
    const receiver = new Receiver({ endpoint, headers });
    const options = () => ({
      content,
      resource: { 'service.name': serviceName },
      viewerUrl: viewerUrl ?? serviceUrl(),
    });
    const destination = await TraceDestination.open({ store, receiver, options, logger });
    const follower = new Follower({ name: 'Sending traces', changes: store.changes, destination, logger });
    return {
      async status() {
        const status = await follower.status();
        return { ...status, error: destination.holdUp ?? status.error, lost: destination.lost };
      },
      close: () => follower.close(),
    };
  } catch (cause) {
    const error = messageOf(cause);
    logger.error(`No traces are sent: ${error}`);
    return { status: async () => ({ behind: 0, lagMs: 0, error }), close: async () => {} };
  }
}
