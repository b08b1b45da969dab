import type { TraceRequest } from '../client/otlp/protobuf.ts';
import { withForkTrees } from '../export/fork-tree.ts';
import { UserError } from '../model/errors.ts';
import { requireRun } from './runs.ts';
import type { AppContext } from './services.ts';

export interface TraceQuery {
  runId: string;
  /** With every finished run of its fork tree. */
  tree: boolean;
  content: boolean;
  /** Attributes of the resource, which come before the configured `service.name`. */
  resource?: Record<string, string>;
  /** The address by which the caller reached this service, for the links back. */
  serviceUrl: string;
}

/**
 * A stored run as OTLP requests, for the caller to send on. The service itself sends only to the receiver in its
 * config, so no caller can aim it at another address.
 */
export async function readTraces(
  context: AppContext,
  { runId, tree, content, resource, serviceUrl }: TraceQuery,
): Promise<AsyncIterable<TraceRequest & { runId: string }>> {
  const { store, settings } = context.services;
  const named = await requireRun(context, runId, 'id');
  if (named.status === 'running')
    throw new UserError('CONFLICT', 'id: that run is still going, and only a finished one has a trace', 'id');
  const runs = tree ? await withForkTrees(store.reader, [named]) : [named];
  // Loaded here, so that a service that sends no traces never loads OpenTelemetry.
  const { traceRequestsOf } = await import('../followers/otlp/requests.ts');
  const { serviceName = 'openclaw', viewerUrl = serviceUrl } = settings.otlp ?? {};
  const options = { content, viewerUrl, resource: { 'service.name': serviceName, ...resource } };
  async function* requests(): AsyncIterable<TraceRequest & { runId: string }> {
    for (const run of runs.filter(({ status }) => status !== 'running')) {
      for await (const request of traceRequestsOf(store, run, options, context.gone)) {
        yield { ...request, runId: run.runId };
      }
    }
  }
  return requests();
}
